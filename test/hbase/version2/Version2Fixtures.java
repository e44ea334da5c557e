import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HexFormat;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.Compression;
import org.apache.hadoop.hbase.io.hfile.HFileDataBlockEncoderImpl;
import org.apache.hadoop.hbase.regionserver.StoreFile;
import org.apache.hadoop.hbase.regionserver.metrics.SchemaMetrics;

/** Has HBase 0.94 write the cells of v3.txt, without their tags, as version 2 files. */
public final class Version2Fixtures {
  private static KeyValue parse(String line) {
    String[] fields = line.split("\\|", -1);
    HexFormat hex = HexFormat.of();
    KeyValue.Type type = KeyValue.Type.valueOf(fields[5]);
    KeyValue cell =
        new KeyValue(hex.parseHex(fields[0]), hex.parseHex(fields[1]), hex.parseHex(fields[2]),
                     Long.parseLong(fields[3]), type, hex.parseHex(fields[4]));
    cell.setMemstoreTS(Long.parseLong(fields[6]));
    return cell;
  }

  public static void main(String[] arguments) throws Exception {
    System.setProperty("java.version", "1.6.0"); // the only form that it can parse
    for (String kind : new String[] {"0-NONE-NONE-ROW", "1-GZ-FAST_DIFF-ROWCOL"}) {
      String[] parts = kind.split("-");
      Configuration configuration = new Configuration();
      // The minor version is 1 with checksums and 0 without.
      configuration.setBoolean("hbase.regionserver.checksum.verify", parts[0].equals("1"));
      configuration.setFloat("hfile.block.cache.size", 0);
      configuration.setInt("hfile.index.block.max.size", 1024);
      SchemaMetrics.configureGlobally(configuration);
      FileSystem files = FileSystem.getLocal(configuration).getRawFileSystem();
      StoreFile.Writer writer =
          new StoreFile.WriterBuilder(configuration, new CacheConfig(configuration), files, 256)
              .withFilePath(new Path(arguments[0], "v2/" + kind))
              .withCompression(Compression.Algorithm.valueOf(parts[1]))
              .withDataBlockEncoder(
                  new HFileDataBlockEncoderImpl(DataBlockEncoding.valueOf(parts[2])))
              .withBloomType(StoreFile.BloomType.valueOf(parts[3]))
              .build();
      for (String line : Files.readAllLines(Paths.get(arguments[0], "v3.txt"))) {
        // This HBase has no such marker.
        if (!line.contains("DeleteFamilyVersion")) writer.append(parse(line));
      }
      writer.appendMetadata(1, false);
      writer.close();
    }
  }
}
