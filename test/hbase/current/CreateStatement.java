import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;

/** Reads the HBase shell's {@code create}, as far as hbloom_hbase_ddl uses it. */
final class CreateStatement {
  private static final Pattern TOKEN = Pattern.compile("'(?:[^'\\\\]|\\\\.)*'|=>|\\w+|\\S");

  final TableDescriptorBuilder table;
  final List<byte[]> splits = new ArrayList<>();
  private final Deque<String> tokens = new ArrayDeque<>();

  CreateStatement(String text) {
    TOKEN.matcher(text).results().forEach(token -> tokens.add(token.group()));
    expect("create");
    table = TableDescriptorBuilder.newBuilder(TableName.valueOf(value()));
    while (accept(",")) {
      if (accept("SPLITS")) {
        expect("=>", "[");
        do {
          splits.add(Bytes.toBytesBinary(value()));
        } while (accept(","));
        expect("]");
      } else {
        table.setColumnFamily(family());
      }
    }
    if (!tokens.isEmpty()) throw new IllegalArgumentException("unexpected " + tokens);
  }

  private ColumnFamilyDescriptor family() {
    expect("{", "NAME", "=>");
    var family = ColumnFamilyDescriptorBuilder.newBuilder(Bytes.toBytes(value()));
    while (accept(",")) {
      String key = tokens.remove();
      expect("=>");
      if (key.equals("CONFIGURATION")) {
        pairs(family::setConfiguration);
      } else if (ColumnFamilyDescriptorBuilder.getDefaultValues().containsKey(key)) {
        family.setValue(key, value());
      } else {
        throw new IllegalArgumentException("HBase has no family attribute " + key);
      }
    }
    expect("}");
    return family.build();
  }

  private void pairs(BiConsumer<String, String> consumer) {
    expect("{");
    do {
      String key = value();
      expect("=>");
      consumer.accept(key, value());
    } while (accept(","));
    expect("}");
  }

  /** A number, or a string by Ruby's rules for single quotes. */
  private String value() {
    String token = tokens.remove();
    if (!token.startsWith("'")) return Integer.valueOf(token).toString();
    return token.substring(1, token.length() - 1).replaceAll("\\\\(['\\\\])", "$1");
  }

  private boolean accept(String token) {
    return token.equals(tokens.peek()) && tokens.remove() != null;
  }

  private void expect(String... expected) {
    for (String token : expected) {
      if (!accept(token)) throw new IllegalArgumentException("expected " + token + " at " + tokens);
    }
  }
}
