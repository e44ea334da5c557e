/* libFuzzer target: the input is an HFile, read through every SQL function that takes one.
 * Seeds: test/hbase/fixtures. */
#include "hbloom.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const queries[] = {
    "SELECT * FROM hfile_info(?1)",
    "SELECT * FROM hfile_cells(?1)",
    "SELECT * FROM hfile_scan(?1, 2)",
    "SELECT * FROM hfile_scan(?1) WHERE row > 'r' AND row < 's' AND qualifier IN ('q5', 'q9')",
    "SELECT * FROM hfile_explain(?1, 'row2500', 'q5')",
    ("SELECT s.* FROM (SELECT DISTINCT row, qualifier FROM hfile_cells(?1) LIMIT 40) AS c"
     " CROSS JOIN hfile_scan(?1) AS s ON s.row = c.row AND s.qualifier = c.qualifier"),
    ("SELECT * FROM hfile_scan(?1, 'ALL')"
     " WHERE row IN (SELECT value FROM hfile_info(?1) WHERE name LIKE '%_row')"),
};

enum { QUERY_COUNT = sizeof queries / sizeof *queries };

static sqlite3_stmt *statements[QUERY_COUNT];
static int file = -1;

static void require(int condition) {
  if (!condition) abort();
}

static void start(void) {
  file = memfd_create("hfile", 0);
  require(file >= 0);
  sqlite3 *db;
  require(sqlite3_open(":memory:", &db) == SQLITE_OK);
  require(sqlite3_hbloom_init(db, NULL, NULL) == SQLITE_OK);
  for (int i = 0; i < QUERY_COUNT; i++) {
    require(sqlite3_prepare_v2(db, queries[i], -1, &statements[i], NULL) == SQLITE_OK);
    sqlite3_bind_text(statements[i], 1, sqlite3_mprintf("/dev/fd/%d", file), -1, sqlite3_free);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (file < 0) start();
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
  for (int i = 0; i < QUERY_COUNT; i++) {
    while (sqlite3_step(statements[i]) == SQLITE_ROW) {
    }
    /* Whatever the bytes, the outcome is rows or an ordinary error. */
    int rc = sqlite3_reset(statements[i]);
    require(rc == SQLITE_OK || rc == SQLITE_ERROR);
  }
  return 0;
}
