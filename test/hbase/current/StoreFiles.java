import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValueUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;

/** Writes and reads single files with the classes that a region server uses. */
final class StoreFiles {
  static final int PREFIX_LENGTH = 5;

  /** Small index blocks and filter chunks, so that a small file has many of each. */
  static Configuration smallBlocks() {
    Configuration configuration = Local.configuration();
    configuration.setInt("hfile.index.block.max.size", 256);
    configuration.setInt("hfile.index.block.min.entries", 2);
    configuration.setInt("io.storefile.bloom.block.size", 64);
    configuration.setInt("io.storefile.bloom.max.fold", 3);
    configuration.setInt("RowPrefixBloomFilter.prefix_length", PREFIX_LENGTH);
    return configuration;
  }

  /** Takes one of HBase's names, or ZSTD_BARE. It holds for the whole process. */
  static Compression.Algorithm useCodec(String name) {
    Configuration configuration = Local.configuration();
    if (name.equals("ZSTD_BARE")) {
      configuration.set("hbase.io.compress.zstd.codec", BareZstdCodec.class.getName());
    }
    Compression.Algorithm codec = Compression.Algorithm.valueOf(name.replace("_BARE", ""));
    if (codec != Compression.Algorithm.NONE) codec.reload(configuration);
    return codec;
  }

  static void write(Path path, Configuration configuration, HFileContextBuilder format,
                    BloomType bloom, Iterable<Cell> cells) throws IOException {
    StoreFileWriter writer =
        new StoreFileWriter.Builder(configuration, CacheConfig.DISABLED, Local.FILES)
            .withFilePath(path)
            .withBloomType(bloom)
            .withFileContext(format.build())
            .build();
    for (Cell cell : cells) {
      writer.append(cell);
    }
    writer.appendMetadata(1, false);
    writer.close();
  }

  static StoreFileReader open(Path path) throws IOException {
    StoreFileInfo info =
        new StoreFileInfo(Local.configuration(), Local.FILES, 0, path, 0, null, null, true);
    HStoreFile file = new HStoreFile(info, BloomType.ROW, CacheConfig.DISABLED);
    file.initReader();
    return file.getReader();
  }

  static List<Cell> read(StoreFileReader reader) throws IOException {
    List<Cell> cells = new ArrayList<>();
    try (HFileScanner scanner =
             reader.getHFileReader().getScanner(Local.configuration(), false, true)) {
      for (boolean more = scanner.seekTo(); more; more = scanner.next()) {
        cells.add(KeyValueUtil.copyToNewKeyValue(scanner.getCell()));
      }
    }
    return cells;
  }

  /** Whether a region server would open the file for a Get of the column. */
  static boolean passesFilter(StoreFileReader reader, byte[] row, byte[] qualifier)
      throws ReflectiveOperationException {
    Scan get = new Scan(new Get(row).addColumn(Cells.FAMILY, qualifier));
    Method passes =
        StoreFileReader.class.getDeclaredMethod("passesBloomFilter", Scan.class, SortedSet.class);
    passes.setAccessible(true);
    return (Boolean)passes.invoke(reader, get, get.getFamilyMap().get(Cells.FAMILY));
  }
}
