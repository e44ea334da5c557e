import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.TagType;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.Pair;

/** Random histories of puts, deletes, flushes and compactions, given to a real region. */
final class HistoryCheck {
  private static final int HISTORIES = 12;
  private static final int ROUNDS = 8;
  private static final int CHANGES_PER_ROUND = 400;
  private static final int ROWS = 12;

  static EmbeddedRegion newRegion(String name, int seed, int versions, boolean newBehavior)
      throws IOException {
    List<ColumnFamilyDescriptor> families = new ArrayList<>();
    for (String family : Change.FAMILIES) {
      families.add(ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(family))
                       .setMaxVersions(versions)
                       .setNewVersionBehavior(newBehavior)
                       .setBloomFilterType(BloomType.values()[seed % 4])
                       .setConfiguration("RowPrefixBloomFilter.prefix_length", "2")
                       .setDataBlockEncoding(DataBlockEncoding.values()[seed % 5])
                       .setBlocksize(256)
                       .build());
    }
    return new EmbeddedRegion(name, families, null);
  }

  /** Under HBase's default rules, hfile_scan of a region's directory is the region's Scan. */
  static void compareFiles() throws Exception {
    for (int seed = 0; seed < HISTORIES; seed++) {
      Random random = new Random(seed);
      String name = "files" + seed;
      int versions = 1 + seed % 3 * 2;
      try (EmbeddedRegion hbase = newRegion(name, seed, versions, false);
           Sql sql = new Sql(":memory:")) {
        for (int round = 0; round < ROUNDS; round++) {
          for (int i = 0; i < CHANGES_PER_ROUND; i++) {
            Change.apply(hbase.region, Change.random(random, ROWS * 10).mutation());
          }
          hbase.region.flush(true);
          if (round % 3 == 1) bulkLoad(hbase.region, random);
          if (random.nextInt(3) == 0) hbase.region.compact(random.nextBoolean());
          compareReads(name + " round " + round, hbase, sql, random, 1 + random.nextInt(versions));
        }
      }
    }
  }

  /** Its cells carry no sequence ids, yet must win over earlier ones with the same keys. */
  private static void bulkLoad(HRegion region, Random random) throws IOException {
    byte[] family = Bytes.toBytes("a");
    List<Cell> cells = new ArrayList<>();
    for (int row = 10; row < 100; row++) {
      // Timestamps are near 1970, so the short TTL has run out and the long one has not.
      Tag ttl =
          new ArrayBackedTag(TagType.TTL_TAG_TYPE, Bytes.toBytes(row % 3 == 0 ? 1 : 1L << 45));
      cells.add(new KeyValue(Bytes.toBytes("r" + row), family, Bytes.toBytes("q5"), Change.LAST_TS,
                             Cells.bytes(random, 4), List.of(ttl)));
    }
    Path path = Local.path("load" + Cells.hex(Cells.bytes(random, 8)));
    StoreFiles.write(path, Local.configuration(), new HFileContextBuilder().withIncludesTags(true),
                     BloomType.ROW, cells);
    region.bulkLoadHFiles(List.of(Pair.newPair(family, path.toString())), true, null);
  }

  private static void compareReads(String name, EmbeddedRegion hbase, Sql sql, Random random,
                                   int versions) throws Exception {
    String select = "SELECT " + Sql.LINE + " FROM hfile_scan(?, " + versions + ")";
    String directory = hbase.directory();
    List<String> all = hbase.scan(new Scan().readVersions(versions));
    Check.that(name + " has cells", !all.isEmpty());
    Check.sameLines(name + " scan", all, sql.run(select, directory));

    List<String> expected = new ArrayList<>();
    List<String> actual = new ArrayList<>();
    for (int i = 0; i < 60; i++) {
      Change at = Change.random(random, ROWS * 12);
      List<String> row =
          Cells.lines(hbase.region.get(new Get(at.row()).readVersions(versions)).listCells());
      expected.addAll(row);
      actual.addAll(sql.run(select + " WHERE row = ?", directory, Sql.key(at.row())));
      // A Get of one column can return deleted cells: see DifferenceCheck.
      String column = String.join("|", Cells.hex(at.row()), Cells.hex(Bytes.toBytes(at.family())),
                                  Cells.hex(at.qualifier()), "");
      row.stream().filter(line -> line.startsWith(column)).forEach(expected::add);
      actual.addAll(sql.run(select + " WHERE row = ? AND family = ? AND qualifier = ?", directory,
                            Sql.key(at.row()), at.family(), Sql.key(at.qualifier())));
    }
    Check.sameLines(name + " gets", expected, actual);
  }

  /**
   * Whether a change stays clear of the faults in HBase that {@link DifferenceCheck} shows. With a
   * limit on versions, a history has either deletes of single versions or else overwrites and the
   * other deletes.
   */
  private static boolean isComparable(Change change, boolean limited, boolean versionDeletes,
                                      Set<String> written) {
    if (change.qualifier().length == 0) return false;
    if (!limited) return true;
    if (change.kind() != Change.Kind.PUT) return change.deletesVersion() == versionDeletes;
    String cell = Cells.hex(change.row()) + change.family() + Cells.hex(change.qualifier());
    return !versionDeletes || written.add(cell + "@" + change.ts());
  }

  /** Under NEW_VERSION_BEHAVIOR, a region and an hbloom table end up with the same cells. */
  static void compareTables() throws Exception {
    for (int seed = 0; seed < HISTORIES; seed++) {
      Random random = new Random(seed);
      String name = "tables" + seed;
      int versions = new int[] {1, 2, 3, Integer.MAX_VALUE}[seed / 3];
      Set<String> written = new HashSet<>();
      try (EmbeddedRegion hbase = newRegion(name, seed, versions, true);
           Sql sql = new Sql(Local.path(name + ".db").toString())) {
        sql.run("CREATE VIRTUAL TABLE t USING hbloom(family a(bloom=ROW), family b(bloom=ROWCOL),"
                + " auto_compact=off, versions=" + versions + ")");
        for (int round = 0; round < ROUNDS; round++) {
          for (int i = 0; i < CHANGES_PER_ROUND; i++) {
            Change change = Change.random(random, ROWS);
            if (!isComparable(change, versions < Integer.MAX_VALUE, seed % 2 == 0, written))
              continue;
            Change.apply(hbase.region, change.mutation());
            change.apply(sql);
          }
          if (random.nextInt(4) > 0) {
            hbase.region.flush(true);
            sql.run("INSERT INTO t(t) VALUES ('flush')");
          }
          if (random.nextInt(3) == 0) {
            hbase.region.compact(random.nextBoolean());
            sql.run("INSERT INTO t(t) VALUES ('compact')");
          }
          List<String> expected = hbase.scan(new Scan().readAllVersions());
          Check.that(name + " has cells", !expected.isEmpty());
          Check.sameLines(name + " round " + round, expected,
                          sql.run("SELECT " + Sql.LINE + " FROM t" + Sql.HBASE_ORDER));
        }
      }
    }
  }
}
