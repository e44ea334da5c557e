import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.hfile.BlockCache;
import org.apache.hadoop.hbase.regionserver.ChunkCreator;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.regionserver.MemStoreLAB;
import org.apache.hadoop.hbase.regionserver.RegionScanner;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.wal.WALFactory;

/** One region of a new table, called directly: no server and no network. */
final class EmbeddedRegion implements AutoCloseable {
  final HRegion region;
  private final WALFactory logs;

  /** {@code cache} may be null. */
  EmbeddedRegion(String name, List<ColumnFamilyDescriptor> families, BlockCache cache)
      throws IOException {
    ChunkCreator.initialize(MemStoreLAB.CHUNK_SIZE_DEFAULT, false, 0, 0, 0, null,
                            MemStoreLAB.INDEX_CHUNK_SIZE_PERCENTAGE_DEFAULT);
    Configuration configuration = Local.configuration();
    TableDescriptor table = TableDescriptorBuilder.newBuilder(TableName.valueOf(name))
                                .setColumnFamilies(families)
                                .build();
    RegionInfo info = RegionInfoBuilder.newBuilder(table.getTableName()).build();
    logs = new WALFactory(configuration, name);
    region = HRegion.createHRegion(info, CommonFSUtils.getRootDir(configuration), configuration,
                                   table, logs.getWAL(info), false);
    region.setBlockCache(cache);
    region.initialize();
  }

  String directory() {
    return region.getRegionFileSystem().getRegionDir().toUri().getPath();
  }

  List<String> scan(Scan scan) throws IOException {
    List<String> lines = new ArrayList<>();
    try (RegionScanner scanner = region.getScanner(scan)) {
      for (boolean more = true; more;) {
        List<Cell> row = new ArrayList<>();
        more = scanner.next(row);
        lines.addAll(Cells.lines(row));
      }
    }
    return lines;
  }

  @Override
  public void close() throws IOException {
    region.close();
    logs.close();
  }
}
