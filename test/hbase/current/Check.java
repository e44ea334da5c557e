import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private interface Body {
    void run() throws Exception;
  }

  private static Map<String, Body> checks() {
    Map<String, Body> checks = new LinkedHashMap<>();
    checks.put("read", ReadCheck::run);
    checks.put("export", ExportCheck::run);
    checks.put("scan", HistoryCheck::compareFiles);
    checks.put("history", HistoryCheck::compareTables);
    checks.put("differences", DifferenceCheck::run);
    checks.put("bulk-load", BulkLoadCheck::run);
    return checks;
  }

  public static void main(String[] names) {
    Map<String, Body> checks = checks();
    for (String name : names.length > 0 ? List.of(names) : checks.keySet()) {
      try {
        Objects.requireNonNull(checks.get(name), "no such check").run();
      } catch (Exception | LinkageError error) {
        error.printStackTrace();
        that(name + ": " + error, false);
      }
    }
    System.out.println(passed + " passed, " + failed + " failed");
    System.exit(failed > 0 ? 1 : 0);
  }
}
