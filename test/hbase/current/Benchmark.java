import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.io.hfile.LruBlockCache;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.util.Bytes;

/** HBase and hbloom side by side on the same cells. Each pair must agree on what it read. */
final class Benchmark {
  private static final int ROWS = 100_000;
  private static final int COLUMNS = 10;
  private static final int REQUESTS = 50_000;
  private static final int ROUNDS = 7;
  private static final int WARM_UP_ROUNDS = 4;

  /** The median round's time for each unit of work, and a sum over what a round read. */
  private record Timing(double nanoseconds, long checksum) {
  }

  private static Timing time(int units, Callable<Long> round) throws Exception {
    double[] times = new double[ROUNDS];
    long checksum = 0;
    for (int i = -WARM_UP_ROUNDS; i < ROUNDS; i++) {
      long start = System.nanoTime();
      checksum = round.call();
      if (i >= 0) times[i] = (System.nanoTime() - start) / (double)units;
    }
    Arrays.sort(times);
    return new Timing(times[ROUNDS / 2], checksum);
  }

  private static void report(String name, Timing hbase, Timing hbloom) {
    if (hbase.checksum != hbloom.checksum) {
      throw new IllegalStateException(name + ": " + hbase + " but " + hbloom);
    }
    System.out.printf("| %s | %.0f | %.0f | %.1fx |%n", name, hbase.nanoseconds, hbloom.nanoseconds,
                      hbase.nanoseconds / hbloom.nanoseconds);
  }

  /** Only even numbers are stored. */
  private static String row(int number) {
    return String.format("user%016d", number);
  }

  private static String qualifier(int number) {
    return "field" + number;
  }

  /** Values are 32 hexadecimal digits, which compress by about half. */
  private static List<Cell> cells() {
    Random random = new Random(1);
    List<Cell> cells = new ArrayList<>();
    for (int number = 0; number < ROWS; number++) {
      byte[] row = Bytes.toBytes(row(2 * number));
      for (int column = 0; column < COLUMNS; column++) {
        cells.add(new KeyValue(row, Cells.FAMILY, Bytes.toBytes(qualifier(column)),
                               1_700_000_000_000L + number,
                               Bytes.toBytes(Cells.hex(Cells.bytes(random, 16)))));
      }
    }
    return cells;
  }

  private static Path writeFile(List<Cell> cells, String codec, DataBlockEncoding encoding)
      throws Exception {
    Path path = Local.path(codec + "-" + encoding);
    StoreFiles.write(path, Local.configuration(),
                     new HFileContextBuilder()
                         .withCompression(StoreFiles.useCodec(codec))
                         .withDataBlockEncoding(encoding),
                     BloomType.ROW, cells);
    return path;
  }

  /** With {@code copy}, takes each cell's fields as a program would. */
  private static long scanWithHBase(Configuration configuration, Path path, boolean copy)
      throws Exception {
    long sum = 0;
    try (HFile.Reader reader =
             HFile.createReader(Local.FILES, path, CacheConfig.DISABLED, true, configuration);
         HFileScanner scanner = reader.getScanner(configuration, false, false)) {
      for (boolean more = scanner.seekTo(); more; more = scanner.next()) {
        Cell cell = scanner.getCell();
        sum += cell.getTimestamp();
        if (copy) {
          sum += CellUtil.cloneRow(cell).length + CellUtil.cloneQualifier(cell).length +
                 CellUtil.cloneValue(cell).length;
        }
      }
    }
    return sum;
  }

  private static void scans(List<Cell> cells) throws Exception {
    Configuration configuration = Local.configuration();
    for (String kind : List.of("NONE NONE", "SNAPPY FAST_DIFF", "GZ NONE")) {
      String[] parts = kind.split(" ");
      Path path = writeFile(cells, parts[0], DataBlockEncoding.valueOf(parts[1]));
      for (boolean copy : new boolean[] {false, true}) {
        String query = "SELECT " + (copy ? "row, qualifier, ts, value" : "sum(ts)") +
                       " FROM hfile_cells('" + path.toString().replace("'", "''") + "')";
        report("Scan, " + parts[0] + ", " + parts[1] + (copy ? ", four fields" : ", sum of ts"),
               time(cells.size(), () -> scanWithHBase(configuration, path, copy)),
               timeSql(cells.size(), ":memory:", "", query, List.of("")));
      }
    }
  }

  /** Through client.c, so that no cost of JDBC's counts as hbloom's. */
  private static Timing timeSql(int units, String database, String setup, String query,
                                List<String> requests) throws Exception {
    File file = new File(Local.path("requests").toString());
    Files.write(file.toPath(), requests);
    Process process =
        new ProcessBuilder("test/hbase/client", System.getProperty("hbloom.extension"), database,
                           setup, query, file.getPath(), Integer.toString(ROUNDS))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String[] output = Bytes.toString(process.getInputStream().readAllBytes()).strip().split(" ");
    if (process.waitFor() != 0) throw new IllegalStateException("the client failed");
    return new Timing(Double.parseDouble(output[0]) / units, Long.parseLong(output[1]));
  }

  private static Timing lookUpWithHBase(EmbeddedRegion hbase, List<String> requests)
      throws Exception {
    List<byte[][]> keys =
        requests.stream().map(line -> Bytes.toByteArrays(line.split(" "))).toList();
    return time(keys.size(), () -> {
      long bytes = 0;
      for (byte[][] key : keys) {
        byte[] value = hbase.region.get(new Get(key[0]).addColumn(Cells.FAMILY, key[1])).value();
        if (value != null) bytes += value.length;
      }
      return bytes;
    });
  }

  /** Both sides have their default options, and are compacted to one file that is all in memory. */
  private static void lookups(List<Cell> cells) throws Exception {
    String database = Local.path("benchmark.db").toString();
    try (Sql sql = new Sql(database)) {
      sql.run("PRAGMA journal_mode = WAL");
      sql.run("CREATE VIRTUAL TABLE t USING hbloom");
      sql.run("INSERT INTO t SELECT * FROM hfile_scan(?)",
              writeFile(cells, "LZ4", DataBlockEncoding.NONE).toString());
      sql.run("INSERT INTO t(t) VALUES ('compact')");
    }
    LruBlockCache cache = new LruBlockCache(1 << 30, 65536);
    try (EmbeddedRegion hbase = new EmbeddedRegion(
             "benchmark", List.of(ColumnFamilyDescriptorBuilder.of(Cells.FAMILY)), cache)) {
      for (int first = 0; first < cells.size(); first += COLUMNS) {
        Put put = new Put(CellUtil.cloneRow(cells.get(first)));
        for (Cell cell : cells.subList(first, first + COLUMNS)) {
          put.add(cell);
        }
        Change.apply(hbase.region, put);
        if (first % 200_000 == 0) hbase.region.flush(true);
      }
      hbase.region.flush(true);
      hbase.region.compact(true);
      for (String outcome : List.of("hit", "miss")) {
        int parity = outcome.equals("hit") ? 0 : 1;
        Random random = new Random(2);
        List<String> requests = new ArrayList<>();
        while (requests.size() < REQUESTS) {
          requests.add(row(2 * random.nextInt(ROWS) + parity) + " " +
                       qualifier(random.nextInt(COLUMNS)));
        }
        Timing gets = lookUpWithHBase(hbase, requests);
        for (String mode : List.of("transaction", "autocommit")) {
          report("Get, " + outcome + ", " + mode, gets,
                 timeSql(REQUESTS, database, mode.equals("transaction") ? "BEGIN" : "",
                         "SELECT value FROM t WHERE row = ? AND qualifier = ?", requests));
        }
      }
    }
  }

  public static void main(String[] names) {
    int status = 0;
    try {
      List<Cell> cells = cells();
      System.out.println("| Nanoseconds per Get or cell | HBase | hbloom | Ratio |\n|-|-|-|-|");
      if (names.length == 0 || List.of(names).contains("gets")) lookups(cells);
      if (names.length == 0 || List.of(names).contains("scans")) scans(cells);
    } catch (Exception error) {
      error.printStackTrace();
      status = 1;
    }
    System.exit(status);
  }
}
