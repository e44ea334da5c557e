import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.util.ChecksumType;

/** HBase writes a file of every kind; hbloom must read its cells and give its filter's verdicts. */
final class ReadCheck {
  private static final int CELLS = 2000;
  private static final int PROBES = 300;

  static void run() throws Exception {
    Random random = new Random(1);
    try (Sql sql = new Sql(":memory:")) {
      for (String codec : List.of("NONE", "GZ", "SNAPPY", "LZ4", "ZSTD_BARE", "ZSTD")) {
        for (DataBlockEncoding encoding : DataBlockEncoding.values()) {
          for (BloomType bloom : BloomType.values()) {
            checkFile(sql, random, codec, encoding, bloom);
          }
        }
      }
      checkOtherHashes(sql, random);
    }
  }

  private static void checkFile(Sql sql, Random random, String codec, DataBlockEncoding encoding,
                                BloomType bloom) throws Exception {
    Path path = Local.path(codec + "-" + encoding + "-" + bloom);
    // The filter type also picks the tags and block size, so each codec and encoding meets them
    // all.
    boolean tags = bloom != BloomType.ROW;
    boolean largeBlocks = bloom == BloomType.NONE;
    List<Cell> cells = Cells.random(random, CELLS, tags);
    // More than one frame of any codec, after every other row.
    cells.add(new KeyValue(new byte[] {-1, -1, -1}, Cells.FAMILY, null, 1,
                           Cells.bytes(random, largeBlocks ? 600_000 : 200)));
    StoreFiles.write(path, StoreFiles.smallBlocks(),
                     new HFileContextBuilder()
                         .withCompression(StoreFiles.useCodec(codec))
                         .withDataBlockEncoding(encoding)
                         .withBlockSize(largeBlocks ? 65536 : 512)
                         .withChecksumType(ChecksumType.values()[random.nextInt(3)])
                         .withIncludesTags(tags)
                         .withCompressTags(tags && bloom != BloomType.ROWCOL),
                     bloom, cells);

    String name = path.getName();
    Check.sameLines(name, cells.stream().map(Cells::rawLine).toList(),
                    sql.run("SELECT " + Cells.RAW_LINE + " FROM hfile_cells(?)", path.toString()));
    if (!largeBlocks) {
      Check.that(name + " has three index levels and several filter chunks",
                 info(sql, path, "index_levels") >= 3 && info(sql, path, "bloom_chunks") >= 3);
      checkVerdicts(sql, random, path, cells);
    }
    checkLookups(sql, random, path, cells);
  }

  private static long info(Sql sql, Path path, String name) throws Exception {
    return Long.parseLong(
        sql.one("SELECT value FROM hfile_info(?) WHERE name = ?", path.toString(), name));
  }

  private static byte[] someRow(Random random, List<Cell> cells) {
    return random.nextBoolean() ? Cells.row(random)
                                : CellUtil.cloneRow(cells.get(random.nextInt(cells.size())));
  }

  static void checkVerdicts(Sql sql, Random random, Path path, List<Cell> cells) throws Exception {
    StoreFileReader reader = StoreFiles.open(path);
    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    for (int i = 0; i < PROBES; i++) {
      byte[] row = someRow(random, cells);
      byte[] qualifier = Cells.qualifier(random);
      expected.add(StoreFiles.passesFilter(reader, row, qualifier) ? "maybe" : "absent");
      actual.add(
          sql.one("SELECT bloom FROM hfile_explain(?, ?, ?)", path.toString(), row, qualifier));
    }
    reader.close(false);
    Check.sameLines(path.getName() + " verdicts", expected, actual);
    Check.that(path.getName() + " gives both verdicts",
               expected.contains("maybe") && expected.contains("absent"));
  }

  /** What the index and filter find for a row is what a whole scan has for it. */
  private static void checkLookups(Sql sql, Random random, Path path, List<Cell> cells)
      throws Exception {
    String scan = "SELECT " + Sql.LINE + " FROM hfile_scan(?, 'ALL')";
    List<String> all = sql.run(scan, path.toString());
    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    for (int i = 0; i < PROBES / 3; i++) {
      byte[] row = someRow(random, cells);
      byte[] qualifier = Cells.qualifier(random);
      String prefix = Cells.hex(row) + "|" + Cells.hex(Cells.FAMILY) + "|";
      String column = prefix + Cells.hex(qualifier) + "|";
      all.stream().filter(line -> line.startsWith(prefix)).forEach(expected::add);
      all.stream().filter(line -> line.startsWith(column)).forEach(expected::add);
      actual.addAll(sql.run(scan + " WHERE row = ?", path.toString(), Sql.key(row)));
      actual.addAll(sql.run(scan + " WHERE row = ? AND qualifier = ?", path.toString(),
                            Sql.key(row), Sql.key(qualifier)));
    }
    Check.that(path.getName() + " lookups find cells", !expected.isEmpty());
    Check.sameLines(path.getName() + " lookups", expected, actual);
  }

  private static void checkOtherHashes(Sql sql, Random random) throws Exception {
    for (String hash : List.of("jenkins", "murmur3")) {
      Configuration configuration = StoreFiles.smallBlocks();
      configuration.set("hbase.hash.type", hash);
      List<Cell> cells = Cells.random(random, CELLS, false);
      Path path = Local.path(hash);
      StoreFiles.write(path, configuration, new HFileContextBuilder(), BloomType.ROW, cells);
      checkLookups(sql, random, path, cells);
    }
  }
}
