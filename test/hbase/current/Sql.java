import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.sqlite.SQLiteConfig;

/** A SQLite connection with hbloom loaded. */
final class Sql implements AutoCloseable {
  /** Selects what {@link Cells#line} gives for a cell. */
  static final String LINE = "hex(row), hex(family), hex(qualifier), ts, hex(value)";

  static final String HBASE_ORDER =
      " ORDER BY CAST(row AS BLOB), CAST(family AS BLOB), CAST(qualifier AS BLOB), ts DESC";

  final Connection connection;

  Sql(String path) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.enableLoadExtension(true);
    connection = config.createConnection("jdbc:sqlite:" + path);
    run("SELECT load_extension(?)", System.getProperty("hbloom.extension"));
    run("PRAGMA synchronous = OFF");
  }

  /** The value by which SQL knows a key. */
  static Object key(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    boolean intact = Arrays.equals(bytes, text.getBytes(StandardCharsets.UTF_8));
    return intact && text.chars().allMatch(c -> c > 0 && c < 0xFFFE) ? text : bytes;
  }

  /** Returns each row as its columns joined by bars. */
  List<String> run(String sql, Object... parameters) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      if (!statement.execute()) return lines;
      try (ResultSet rows = statement.getResultSet()) {
        while (rows.next()) {
          StringJoiner line = new StringJoiner("|");
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            line.add(rows.getString(i));
          }
          lines.add(line.toString());
        }
      }
    }
    return lines;
  }

  String one(String sql, Object... parameters) throws SQLException {
    return run(sql, parameters).get(0);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
