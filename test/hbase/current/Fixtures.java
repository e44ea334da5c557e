import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.MetaCellComparator;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.crypto.Encryption;
import org.apache.hadoop.hbase.io.crypto.KeyProvider;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HStore;
import org.apache.hadoop.hbase.regionserver.HStoreFile;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.ChecksumType;

/** Has HBase write the files that the Tcl tests and the fuzzer use, into the given directory. */
public final class Fixtures {
  private static File directory;

  /** Gives the same all-zero key under any name. */
  public static final class ZeroKeys implements KeyProvider {
    @Override
    public void init(String parameters) {
    }

    @Override
    public java.security.Key getKey(String name) {
      return new SecretKeySpec(new byte[16], "AES");
    }

    @Override
    public java.security.Key[] getKeys(String[] names) {
      return new java.security.Key[] {getKey("")};
    }
  }

  private static Path path(String name) {
    return new Path(directory.getPath(), name);
  }

  private static void save(String name, List<String> lines) throws IOException {
    Files.write(new File(directory, name).toPath(), lines);
  }

  /** The same cells in each file. Those without checksums let a fuzzer reach the decoders. */
  private static void writeFormats() throws IOException {
    List<Cell> cells = Cells.random(new Random(4), 100, true);
    Configuration configuration = StoreFiles.smallBlocks();
    configuration.setInt("hfile.index.block.max.size", 100);
    for (String kind : List.of("NONE-NONE-ROW-CRC32C", "GZ-PREFIX-ROWCOL-CRC32",
                               "SNAPPY-DIFF-ROWPREFIX_FIXED_LENGTH-NULL", "LZ4-FAST_DIFF-ROW-NULL",
                               "ZSTD-ROW_INDEX_V1-ROWCOL-NULL", "ZSTD_BARE-NONE-NONE-CRC32C",
                               "NONE-PREFIX-ROW-NULL", "NONE-DIFF-ROWCOL-NULL",
                               "NONE-FAST_DIFF-ROWCOL-NULL", "NONE-ROW_INDEX_V1-ROW-NULL")) {
      String[] parts = kind.split("-");
      StoreFiles.write(path("v3/" + kind), configuration,
                       new HFileContextBuilder()
                           .withCompression(StoreFiles.useCodec(parts[0]))
                           .withDataBlockEncoding(DataBlockEncoding.valueOf(parts[1]))
                           .withChecksumType(ChecksumType.valueOf(parts[3]))
                           .withBlockSize(256)
                           .withIncludesTags(true)
                           .withCompressTags(!parts[1].equals("PREFIX")),
                       BloomType.valueOf(parts[2]), cells);
    }
    save("v3.txt", cells.stream().map(Cells::rawLine).toList());
  }

  private static void writeRefused() throws IOException {
    Configuration configuration = Local.configuration();
    configuration.set("hbase.crypto.keyprovider", ZeroKeys.class.getName());
    byte[] row = Bytes.toBytes("t,,1");
    List<Cell> plain = List.of(new KeyValue(row, Cells.FAMILY, row, 1, row));
    Encryption.Context encryption = Encryption.newContext(configuration)
                                        .setCipher(Encryption.getCipher(configuration, "AES"))
                                        .setKey(new byte[16]);
    StoreFiles.write(path("refused/encrypted"), configuration,
                     new HFileContextBuilder().withEncryptionContext(encryption), BloomType.NONE,
                     plain);
    StoreFiles.write(
        path("refused/meta"), configuration,
        new HFileContextBuilder().withCellComparator(MetaCellComparator.META_COMPARATOR),
        BloomType.NONE, plain);
    StoreFiles.write(
        path("refused/mob"), configuration, new HFileContextBuilder().withIncludesTags(true),
        BloomType.NONE,
        List.of(new KeyValue(row, Cells.FAMILY, row, 1, row,
                             List.of(new ArrayBackedTag(TagType.MOB_REFERENCE_TAG_TYPE, "")))));
  }

  /** Each family has the output of a major compaction, one of its inputs, and two later flushes. */
  private static void writeRegion() throws IOException {
    List<ColumnFamilyDescriptor> families = new ArrayList<>();
    for (String family : Change.FAMILIES) {
      families.add(ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family))
                       .setMaxVersions(100)
                       .setBloomFilterType(family.equals("a") ? BloomType.ROW : BloomType.ROWCOL)
                       .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                       .setBlocksize(512)
                       .build());
    }
    Random random = new Random(5);
    try (EmbeddedRegion hbase = new EmbeddedRegion("fixture", families, null)) {
      for (int flush = 0; flush < 4; flush++) {
        for (int i = 0; i < 120; i++) {
          Mutation mutation = Change.random(random, 20).mutation();
          if (mutation instanceof Put && i % 10 == 0) mutation.setTTL(1L << 45);
          Change.apply(hbase.region, mutation);
        }
        hbase.region.flush(true);
        if (flush == 0) copyStoreFiles(hbase);
        if (flush == 1) hbase.region.compact(true);
      }
      copyStoreFiles(hbase);
      save("region.txt", hbase.scan(new Scan().readAllVersions()));
    }
  }

  private static void copyStoreFiles(EmbeddedRegion hbase) throws IOException {
    for (HStore store : hbase.region.getStores()) {
      for (HStoreFile file : store.getStorefiles()) {
        FileUtils.copyFileToDirectory(new File(file.getPath().toUri().getPath()),
                                      new File(directory, "region/" + store.getColumnFamilyName()));
      }
    }
  }

  public static void main(String[] arguments) throws IOException {
    directory = new File(arguments[0]);
    writeFormats();
    writeRefused();
    writeRegion();
    System.exit(0);
  }
}
