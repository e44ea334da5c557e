import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Bytes;

/** One write, as HBase's client and as SQL would make it. */
record Change(Kind kind, byte[] row, String family, byte[] qualifier, long ts, byte[] value) {
  enum Kind { PUT, DELETE_VERSION, DELETE_COLUMN, DELETE_FAMILY_VERSION, DELETE_FAMILY, DELETE_ROW }

  static final List<String> FAMILIES = List.of("a", "b");
  static final int LAST_TS = 12;

  /** Keys and timestamps come from small sets, so that changes often meet. */
  static Change random(Random random, int rows) {
    int choice = random.nextInt(24);
    int row = random.nextInt(rows);
    return new Change(choice < Kind.values().length ? Kind.values()[choice] : Kind.PUT,
                      row % 3 == 0 ? new byte[] {'r', (byte)0xFF, (byte)row}
                                   : Bytes.toBytes("r" + row),
                      FAMILIES.get(random.nextInt(2)), Cells.qualifier(random),
                      1 + random.nextInt(LAST_TS), Cells.bytes(random, 4));
  }

  Mutation mutation() {
    byte[] name = Bytes.toBytes(family);
    switch (kind) {
    case PUT:
      return new Put(row).addColumn(name, qualifier, ts, value);
    case DELETE_VERSION:
      return new Delete(row).addColumn(name, qualifier, ts);
    case DELETE_COLUMN:
      return new Delete(row).addColumns(name, qualifier, ts);
    case DELETE_FAMILY_VERSION:
      return new Delete(row).addFamilyVersion(name, ts);
    case DELETE_FAMILY:
      return new Delete(row).addFamily(name, ts);
    default:
      return new Delete(row, LAST_TS);
    }
  }

  static void apply(HRegion region, Mutation mutation) throws IOException {
    mutation.setDurability(Durability.SKIP_WAL);
    if (mutation instanceof Put put) {
      region.put(put);
    } else {
      region.delete((Delete)mutation);
    }
  }

  void apply(Sql sql) throws SQLException {
    Object key = Sql.key(row);
    Object column = Sql.key(qualifier);
    if (kind == Kind.PUT) {
      sql.run("INSERT INTO t VALUES (?, ?, ?, ?, ?)", key, family, column, ts, value);
    } else if (kind == Kind.DELETE_ROW) {
      sql.run("INSERT INTO t(t, row) VALUES ('delete-row', ?)", key);
    } else {
      boolean oneColumn = kind == Kind.DELETE_VERSION || kind == Kind.DELETE_COLUMN;
      sql.run("DELETE FROM t WHERE row = ?1 AND family = ?2" +
                  (oneColumn ? " AND qualifier = ?3" : "") +
                  (deletesVersion() ? " AND ts = ?4" : " AND ts <= ?4"),
              key, family, column, ts);
    }
  }

  boolean deletesVersion() {
    return kind == Kind.DELETE_VERSION || kind == Kind.DELETE_FAMILY_VERSION;
  }
}
