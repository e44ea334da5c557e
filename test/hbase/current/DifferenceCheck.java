import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/** The shortest histories on which HBase departs from its own rules, and so from hbloom. */
final class DifferenceCheck {
  private static final byte[] ROW = Bytes.toBytes("row");

  static void run() throws Exception {
    overwriteAndVersionDelete();
    twoKindsOfDelete();
    emptyQualifier();
    columnGet();
  }

  private static Change change(Change.Kind kind, String qualifier, long ts) {
    return new Change(kind, ROW, "a", Bytes.toBytes(qualifier), ts, ROW);
  }

  private static Change put(String qualifier, long ts) {
    return change(Change.Kind.PUT, qualifier, ts);
  }

  /** Returns the timestamps that the hbloom table is left with. */
  private static List<String> playOnBoth(EmbeddedRegion hbase, Change... history) throws Exception {
    try (Sql sql = new Sql(":memory:")) {
      sql.run("CREATE VIRTUAL TABLE t USING hbloom(family a, versions=2)");
      for (Change change : history) {
        Change.apply(hbase.region, change.mutation());
        change.apply(sql);
      }
      return sql.run("SELECT ts FROM t");
    }
  }

  private static List<String> timestamps(EmbeddedRegion hbase) throws Exception {
    return hbase.scan(new Scan().readAllVersions())
        .stream()
        .map(line -> line.split("\\|")[3])
        .toList();
  }

  private static void overwriteAndVersionDelete() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("overwrite", 0, 2, true)) {
      List<String> ours = playOnBoth(hbase, put("q", 2), put("q", 1), put("q", 3),
                                     change(Change.Kind.DELETE_VERSION, "q", 2), put("q", 3));
      Check.that("hbloom keeps a pushed-out version out", ours.equals(List.of("3")));
      Check.that("HBase brings it back", timestamps(hbase).equals(List.of("3", "1")));
    }
  }

  private static void twoKindsOfDelete() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("deletes", 0, 2, true)) {
      List<String> ours =
          playOnBoth(hbase, put("q", 10), change(Change.Kind.DELETE_FAMILY_VERSION, "", 10),
                     put("q", 7), put("q", 12), change(Change.Kind.DELETE_FAMILY, "", 5));
      Check.that("hbloom does not count a deleted version", ours.equals(List.of("12", "7")));
      Check.that("HBase lets it push out a live one", timestamps(hbase).equals(List.of("12")));
    }
  }

  private static void emptyQualifier() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("empty", 0, 2, true)) {
      List<String> ours = playOnBoth(hbase, put("", 1), put("", 2),
                                     change(Change.Kind.DELETE_FAMILY_VERSION, "", 3),
                                     change(Change.Kind.DELETE_VERSION, "", 2));
      Check.that("hbloom deletes under the empty qualifier", ours.equals(List.of("1")));
      boolean threw = false;
      try {
        timestamps(hbase);
      } catch (NullPointerException error) {
        threw = true;
      }
      Check.that("HBase cannot scan that row", threw);
    }
  }

  /** Whether the fault shows depends on where blocks end, so many rows get the same history. */
  private static void columnGet() throws Exception {
    byte[] family = Bytes.toBytes("a");
    byte[] qualifier = Bytes.toBytes("q");
    List<byte[]> rows = IntStream.range(0, 100).mapToObj(i -> Bytes.toBytes("row" + i)).toList();
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("get", 1, 2, false);
         Sql sql = new Sql(":memory:")) {
      for (byte[] row : rows) {
        Change.apply(hbase.region, new Put(row).addColumn(family, qualifier, 6, row));
      }
      hbase.region.flush(true);
      for (byte[] row : rows) {
        Change.apply(hbase.region, new Delete(row).addFamily(family, 8));
        Change.apply(hbase.region, new Put(row).addColumn(family, new byte[0], 9, row));
      }
      hbase.region.flush(true);
      Check.sameLines("a Scan hides the deleted cells", hbase.scan(new Scan()),
                      sql.run("SELECT " + Sql.LINE + " FROM hfile_scan(?)", hbase.directory()));
      Check.that("hfile_scan of their column hides them",
                 sql.run("SELECT ts FROM hfile_scan(?) WHERE qualifier = 'q'", hbase.directory())
                     .isEmpty());
      boolean returned = false;
      for (byte[] row : rows) {
        returned |= !hbase.region.get(new Get(row).addColumn(family, qualifier)).isEmpty();
      }
      Check.that("HBase's Get of their column returns some", returned);
    }
  }
}
