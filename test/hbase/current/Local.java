import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.fs.HFileSystem;

/** HBase's settings for the local file system, and the directory in which the checks work. */
final class Local {
  static final FileSystem FILES = open();

  static Path path(String name) {
    return new Path(System.getProperty("hbloom.work"), name);
  }

  static Configuration configuration() {
    Configuration configuration = HBaseConfiguration.create();
    configuration.set("hbase.rootdir", "file://" + path("hbase"));
    configuration.set("hbase.tmp.dir", path("tmp").toString());
    configuration.set("hadoop.tmp.dir", path("tmp").toString());
    configuration.set("hbase.wal.provider", "filesystem");
    configuration.setBoolean("hbase.unsafe.stream.capability.enforce", false);
    // Hadoop's own codecs for these two need its native library.
    String codecs = "org.apache.hadoop.hbase.io.compress.";
    configuration.set("hbase.io.compress.snappy.codec", codecs + "xerial.SnappyCodec");
    configuration.set("hbase.io.compress.zstd.codec", codecs + "zstd.ZstdCodec");
    return configuration;
  }

  /** As on a region server, HBase verifies its own checksums and Hadoop keeps none. */
  private static FileSystem open() {
    try {
      return new HFileSystem(configuration(), true);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
