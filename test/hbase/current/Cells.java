import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellComparator;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.PrivateCellUtil;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.util.Bytes;

/** Makes random cells, and writes cells as lines that SQL can produce too. */
final class Cells {
  static final byte[] FAMILY = Bytes.toBytes("cf");

  /** Selects what {@link #rawLine} gives. */
  static final String RAW_LINE = Sql.LINE + ", type, seq, hex(tags)";

  private static final KeyValue.Type[] MARKERS = {KeyValue.Type.Delete, KeyValue.Type.DeleteColumn,
                                                  KeyValue.Type.DeleteFamily,
                                                  KeyValue.Type.DeleteFamilyVersion};

  static String hex(byte[] bytes) {
    return HexFormat.of().withUpperCase().formatHex(bytes);
  }

  static String line(Cell cell) {
    return String.join("|", hex(CellUtil.cloneRow(cell)), hex(CellUtil.cloneFamily(cell)),
                       hex(CellUtil.cloneQualifier(cell)), Long.toString(cell.getTimestamp()),
                       hex(CellUtil.cloneValue(cell)));
  }

  static String rawLine(Cell cell) {
    return String.join("|", line(cell), cell.getType().name(), Long.toString(cell.getSequenceId()),
                       hex(PrivateCellUtil.cloneTags(cell)));
  }

  static List<String> lines(List<Cell> cells) {
    return cells == null ? List.of() : cells.stream().map(Cells::line).toList();
  }

  static byte[] bytes(Random random, int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Text with shared prefixes, non-ASCII text, arbitrary bytes, or now and then a long key. */
  static byte[] row(Random random) {
    int choice = random.nextInt(20);
    if (choice == 0) return Bytes.toBytes("long".repeat(70) + random.nextInt(1000));
    if (choice < 3) return Bytes.toBytes("\u00e9\u4e16" + random.nextInt(1000));
    if (choice < 5) return Bytes.toBytes((long)random.nextInt(1000));
    if (choice < 10) return bytes(random, 1 + random.nextInt(9));
    return Bytes.toBytes("row" + random.nextInt(5000));
  }

  static byte[] qualifier(Random random) {
    int choice = random.nextInt(12);
    if (choice == 0) return new byte[0];
    return choice < 4 ? new byte[] {(byte)0xF0, (byte)(choice * 127)} : Bytes.toBytes("q" + choice);
  }

  private static long timestamp(Random random) {
    int choice = random.nextInt(8);
    if (choice == 0) return random.nextInt(300);
    return choice == 1 ? random.nextLong() >>> 1 : 1_700_000_000_000L + random.nextInt(3);
  }

  /** Draws on more tags than a block's dictionary holds. */
  private static List<Tag> tags(Random random) {
    List<Tag> tags = new ArrayList<>();
    for (int count = random.nextInt(4); count > 0; count--) {
      tags.add(new ArrayBackedTag((byte)70, "t" + random.nextInt(200)));
    }
    return tags;
  }

  /** Sorted Puts and markers of every type, with sequence ids. */
  static List<Cell> random(Random random, int count, boolean withTags) throws IOException {
    TreeSet<Cell> cells = new TreeSet<>(CellComparator.getInstance());
    byte[] row = row(random);
    while (cells.size() < count) {
      if (random.nextInt(4) == 0) row = row(random);
      KeyValue.Type type = random.nextInt(6) > 0 ? KeyValue.Type.Put : MARKERS[random.nextInt(4)];
      boolean wholeFamily = type.name().startsWith("DeleteFamily");
      byte[] value = type != KeyValue.Type.Put ? new byte[0]
                     : random.nextBoolean()    ? Bytes.toBytes("same")
                                               : bytes(random, random.nextInt(12));
      KeyValue cell = new KeyValue(row, FAMILY, wholeFamily ? new byte[0] : qualifier(random),
                                   timestamp(random), type, value, withTags ? tags(random) : null);
      cell.setSequenceId(random.nextInt(1 << random.nextInt(30)));
      cells.add(cell);
    }
    return new ArrayList<>(cells);
  }
}
