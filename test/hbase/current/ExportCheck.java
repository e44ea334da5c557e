import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.io.hfile.BlockType;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileBlock;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileReader;
import org.apache.hadoop.hbase.util.Bytes;

/** hbloom exports a file; HBase must read it, and would itself have built the same filter. */
final class ExportCheck {
  static void run() throws Exception {
    Random random = new Random(2);
    List<String> codecs = List.of("NONE", "GZ", "SNAPPY", "LZ4", "ZSTD");
    double[] errorRates = {0.01, 0.001, 0.07, 0.3, 0.000001};
    int[] chunkSizes = {131072, 600, 64, 1000, 4096};
    for (int i = 0; i < codecs.size(); i++) {
      for (BloomType bloom : BloomType.values()) {
        checkFile(random, codecs.get(i), bloom, errorRates[i], chunkSizes[i], 7 - i);
      }
    }
    checkEncodings();
  }

  /** Gives a family of table t random cells, with keys of both types. */
  static void fill(Sql sql, Random random, String family, int count) throws Exception {
    sql.run("BEGIN");
    for (int i = 0; i < count; i++) {
      sql.run("INSERT INTO t VALUES (?, ?, ?, ?, ?)", Sql.key(Cells.row(random)), family,
              Sql.key(Cells.qualifier(random)), 1 + random.nextInt(1000),
              Cells.bytes(random, i == 0 ? 400_000 : random.nextInt(20)));
    }
    sql.run("COMMIT");
  }

  private static void checkFile(Random random, String codec, BloomType bloom, double errorRate,
                                int chunkSize, int maxFold) throws Exception {
    String name = "export-" + codec + "-" + bloom;
    StoreFiles.useCodec(codec);
    // ROWCOL's files also get enough blocks for an index of two levels.
    boolean manyBlocks = bloom == BloomType.ROWCOL;
    try (Sql sql = new Sql(":memory:")) {
      sql.run("CREATE VIRTUAL TABLE t USING hbloom(versions=3, bloom=" + bloom +
              (bloom == BloomType.ROWPREFIX_FIXED_LENGTH
                   ? ", prefix_length=" + StoreFiles.PREFIX_LENGTH
                   : "") +
              ", error_rate=" + errorRate + ", bloom_block_size=" + chunkSize +
              ", max_fold=" + maxFold + ", block_size=1024)");
      fill(sql, random, "cf", 3000);
      if (manyBlocks) {
        sql.run("INSERT INTO t(row, value) SELECT hex(row) || printf('%.500c', 'w'), '' FROM t");
      }
      Path path = new Path(sql.one("SELECT file FROM hfile_export('t', ?, ?)",
                                   Local.path(name).toString(), "compression=" + codec));
      StoreFileReader ours = StoreFiles.open(path);
      List<Cell> cells = StoreFiles.read(ours);
      Check.sameLines(name, Cells.lines(cells),
                      sql.run("SELECT " + Sql.LINE + " FROM t" + Sql.HBASE_ORDER));
      checkIndex(name, ours.getHFileReader(), cells, manyBlocks ? 2 : 1);

      Configuration configuration = StoreFiles.smallBlocks();
      configuration.setFloat("io.storefile.bloom.error.rate", (float)errorRate);
      configuration.setInt("io.storefile.bloom.block.size", chunkSize);
      configuration.setInt("io.storefile.bloom.max.fold", maxFold);
      Path twin = Local.path(name + "-twin");
      StoreFiles.write(twin, configuration, new HFileContextBuilder(), bloom, cells);
      StoreFileReader theirs = StoreFiles.open(twin);
      Check.sameLines(name + " filter", filter(theirs), filter(ours));
      theirs.close(false);
      ours.close(false);
      if (bloom != BloomType.NONE) ReadCheck.checkVerdicts(sql, random, path, cells);
    }
  }

  private static void checkIndex(String name, HFile.Reader reader, List<Cell> cells, int levels)
      throws Exception {
    Check.equal(name + " index levels", reader.getTrailer().getNumDataIndexLevels(), levels);
    try (HFileScanner scanner = reader.getScanner(Local.configuration(), false, true)) {
      int found = 0;
      for (Cell cell : cells) {
        if (scanner.seekTo(cell) == 0) found++;
      }
      Check.equal(name + " cells found by seeking", found, cells.size());
    }
    Cell middle = reader.midKey().orElseThrow();
    double before = cells.stream()
                        .filter(cell -> CellComparator.getInstance().compare(cell, middle) < 0)
                        .count();
    Check.that(name + " splits near its middle", Math.abs(before / cells.size() - 0.5) < 0.25);
  }

  /** The filter's metadata, then the bits of each chunk. */
  private static List<String> filter(StoreFileReader file) throws Exception {
    HFile.Reader reader = file.getHFileReader();
    List<String> lines = new ArrayList<>();
    lines.add(file.getBloomFilterType() + " " + file.getGeneralBloomFilter());
    byte[] lastKey = reader.getHFileInfo().get(Bytes.toBytes("LAST_BLOOM_KEY"));
    if (lastKey != null) lines.add(Cells.hex(lastKey));
    for (long offset = 0; offset < reader.getTrailer().getLoadOnOpenDataOffset();) {
      HFileBlock block = reader.readBlock(offset, -1, false, true, false, false, null, null);
      if (block.getBlockType() == BlockType.BLOOM_CHUNK) {
        lines.add(Cells.hex(block.getBufferWithoutHeader().toBytes()));
      }
      offset += block.getOnDiskSizeWithHeader();
    }
    return lines;
  }

  private static void checkEncoding(Sql sql, String type, Object value, byte[] bytes)
      throws Exception {
    Check.equal(
        type + " " + value, Cells.hex(bytes) + "|1",
        sql.one("SELECT hex(hbase_encode(?1, ?2)), hbase_decode(?3, ?2) = ?1", value, type, bytes));
  }

  private static void checkEncodings() throws Exception {
    try (Sql sql = new Sql(":memory:")) {
      checkEncoding(sql, "long", Long.MIN_VALUE + 5, Bytes.toBytes(Long.MIN_VALUE + 5));
      checkEncoding(sql, "int", -70000, Bytes.toBytes(-70000));
      checkEncoding(sql, "short", -300, Bytes.toBytes((short)-300));
      checkEncoding(sql, "double", -0.1, Bytes.toBytes(-0.1));
      checkEncoding(sql, "float", 1.25, Bytes.toBytes(1.25f));
      checkEncoding(sql, "boolean", 1, Bytes.toBytes(true));
      checkEncoding(sql, "boolean", 0, Bytes.toBytes(false));
      checkEncoding(sql, "string", "\u4e16\ud83d\ude00", Bytes.toBytes("\u4e16\ud83d\ude00"));
    }
  }
}
