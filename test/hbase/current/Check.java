import java.util.List;
import java.util.Objects;

/** Runs the named checks against HBase, or all of them, and counts their cases. */
final class Check {
  private static int passed;
  private static int failed;

  static void that(String name, boolean holds) {
    if (holds) {
      passed++;
    } else {
      failed++;
      System.out.println("FAIL " + name);
    }
  }

  static void equal(String name, Object expected, Object actual) {
    that(name + ": HBase has " + expected + ", hbloom " + actual, Objects.equals(expected, actual));
  }

  /** Reports the first difference only. */
  static void sameLines(String name, List<String> expected, List<String> actual) {
    int at = 0;
    while (at < expected.size() && at < actual.size() && expected.get(at).equals(actual.get(at))) {
      at++;
    }
    equal(name + ", line " + at, at < expected.size() ? expected.get(at) : "no more",
          at < actual.size() ? actual.get(at) : "no more");
  }

  private static void run(String name) throws Exception {
    switch (name) {
    case "read" -> ReadCheck.run();
    case "export" -> ExportCheck.run();
    case "scan" -> HistoryCheck.compareFiles();
    case "history" -> HistoryCheck.compareTables();
    case "differences" -> DifferenceCheck.run();
    case "bulk-load" -> BulkLoadCheck.run();
    default -> throw new IllegalArgumentException("no check is named " + name);
    }
  }

  public static void main(String[] names) {
    for (String name : names.length > 0 ? List.of(names)
                                        : List.of("read", "export", "scan", "history", "differences", "bulk-load")) {
        try {
          run(name);
        } catch (Exception | LinkageError error) {
          error.printStackTrace();
          that(name + ": " + error, false);
        }
      }
      System.out.println(passed + " passed, " + failed + " failed");
      System.exit(failed > 0 ? 1 : 0);
    }
  }
