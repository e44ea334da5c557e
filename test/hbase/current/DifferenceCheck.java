import java.util.List;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;

/** The shortest histories on which HBase departs from its own rules, and so from hbloom. */
final class DifferenceCheck {
  private static final byte[] ROW = Bytes.toBytes("row");

  static void run() throws Exception {
    overwriteAndVersionDelete();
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
    return hbase.scan(new Scan().readAllVersions()).stream().map(line -> line.split("\\|")[3]).toList();
  }

  private static void overwriteAndVersionDelete() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("overwrite", 0, 2, true)) {
      List<String> ours = playOnBoth(hbase, put("q", 2), put("q", 1), put("q", 3),
                                     change(Change.Kind.DELETE_VERSION, "q", 2), put("q", 3));
      Check.that("hbloom keeps a pushed-out version out", ours.equals(List.of("3")));
      Check.that("HBase brings it back", timestamps(hbase).equals(List.of("3", "1")));
    }
  }

  private static void emptyQualifier() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("empty", 0, 2, true)) {
      List<String> ours = playOnBoth(hbase, put("", 1), put("", 2),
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

  private static void columnGet() throws Exception {
    try (EmbeddedRegion hbase = HistoryCheck.newRegion("get", 2, 2, false);
         Sql sql = new Sql(":memory:")) {
      for (List<Change> file : List.of(List.of(put("q", 6)),
                                       List.of(put("", 9), change(Change.Kind.DELETE_FAMILY, "", 8)))) {
        for (Change change : file) {
          Change.apply(hbase.region, change.mutation());
        }
        hbase.region.flush(true);
      }
      Check.that("HBase's Scan hides the deleted cell", timestamps(hbase).equals(List.of("9")));
      Check.that("hfile_scan hides it",
                 sql.run("SELECT ts FROM hfile_scan(?) WHERE row = 'row' AND qualifier = 'q'",
                         hbase.directory()).isEmpty());
      Get get = new Get(ROW).addColumn(Bytes.toBytes("a"), Bytes.toBytes("q")).readVersions(2);
      Check.that("HBase's Get of its column returns it", !hbase.region.get(get).isEmpty());
    }
  }
}
