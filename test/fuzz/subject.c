#include "subject.h"

#include "hbloom.h"

#include <stdio.h>
#include <stdlib.h>

void report_finding(sqlite3 *db) {
  (void)fprintf(stderr, "unexpected: %d, %s\n", sqlite3_extended_errcode(db), sqlite3_errmsg(db));
  abort();
}

void execute(sqlite3 *db, const char *sql) {
  require(db, sql && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
}

sqlite3 *open_database(const char *path) {
  sqlite3 *db;
  int rc = sqlite3_open(path, &db);
  require(db, rc == SQLITE_OK && sqlite3_hbloom_init(db, NULL, NULL) == SQLITE_OK);
  sqlite3_extended_result_codes(db, 1);
  static int generation;
  sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, generation++ ? 2 : 1, NULL);
  return db;
}

void add_cells(sqlite3 *db, int first) {
  char *sql = sqlite3_mprintf(
      "WITH n(i) AS (VALUES (%d) UNION ALL SELECT i + 1 FROM n LIMIT 8)"
      " INSERT INTO t SELECT 'r' || (i %% 5), 'cf', 'q' || (i %% 2), 1000 + i,"
      "  CASE i %% 5 WHEN 0 THEN i WHEN 1 THEN i * 0.5 WHEN 2 THEN 'text' WHEN 3 THEN x'00ff' END"
      "  FROM n;"
      "WITH n(i) AS (VALUES (%d) UNION ALL SELECT i + 1 FROM n LIMIT 20)"
      " INSERT INTO t SELECT 'wide', 'cf', 'qualifier' || (i / 2), i, i FROM n;"
      "INSERT INTO t VALUES (x'ff00', 'cf', x'01', 5, 1), ('042', 'cf', printf('%%70s', 'q'), 6, "
      "2),"
      " ('r1', 'other', '', 7, 3), ('gone', 'cf', '', 8, 4);"
      "DELETE FROM t WHERE row = 'r1' AND family = 'cf' AND version = 1;"
      "INSERT INTO t(t, row) VALUES ('delete-row', 'gone')",
      first, first);
  execute(db, sql);
  sqlite3_free(sql);
}

void create_table(sqlite3 *db, const char *options) {
  char *sql = sqlite3_mprintf("PRAGMA page_size = 1024;"
                              "CREATE VIRTUAL TABLE t USING hbloom(family cf(versions=3),"
                              " family other, auto_compact=off, bloom_block_size=64, %s)",
                              options);
  execute(db, sql);
  sqlite3_free(sql);
  for (int first = 0; first < 9; first += 3) {
    add_cells(db, first);
    execute(db, "INSERT INTO t(t) VALUES ('flush')");
  }
  execute(db, "INSERT INTO t(t, value) VALUES ('merge', 0.00001)");
  add_cells(db, 12);
}

static sqlite3_int64 memory_before;

sqlite3 *open_copy(void) {
  static unsigned char *original;
  static sqlite3_int64 size;
  if (!original) {
    sqlite3 *db = open_database(":memory:");
    create_table(db, "block_size=64, bloom=ROWCOL");
    original = sqlite3_serialize(db, "main", &size, 0);
    require(db, original && sqlite3_close(db) == SQLITE_OK);
  }
  memory_before = sqlite3_memory_used();
  sqlite3 *db = open_database(":memory:");
  unsigned char *copy = sqlite3_malloc64((sqlite3_uint64)size);
  require(db, copy);
  memcpy(copy, original, (size_t)size);
  unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
  require(db, sqlite3_deserialize(db, "main", copy, size, size, flags) == SQLITE_OK);
  return db;
}

void close_copy(sqlite3 *db) {
  require(db, sqlite3_close(db) == SQLITE_OK);
  require(NULL, sqlite3_memory_used() == memory_before);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *sql) {
  sqlite3_stmt *statement;
  require(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
  return statement;
}

void store_blob(sqlite3 *db, const char *sql, int64_t number, hb_slice blob) {
  sqlite3_stmt *statement = prepare(db, sql);
  sqlite3_bind_int64(statement, 1, number);
  sqlite3_bind_blob64(statement, 2, blob.data, blob.size, SQLITE_STATIC);
  require(db, sqlite3_step(statement) == SQLITE_DONE);
  sqlite3_finalize(statement);
}

int64_t fetch_blob(sqlite3 *db, const char *sql, hb_buffer *blob) {
  sqlite3_stmt *statement = prepare(db, sql);
  require(db, sqlite3_step(statement) == SQLITE_ROW);
  int64_t number = sqlite3_column_int64(statement, 0);
  hb_slice bytes = {sqlite3_column_blob(statement, 1), (size_t)sqlite3_column_bytes(statement, 1)};
  require(db, hb_buffer_set(blob, bytes) == SQLITE_OK);
  sqlite3_finalize(statement);
  return number;
}

static const char *const workload[] = {
    "SELECT *, version, next_ts FROM t",
    "SELECT * FROM t ORDER BY row DESC, family DESC, qualifier DESC, ts",
    "SELECT * FROM t WHERE row > 'r1' AND row < 'x' AND qualifier > 'q0' ORDER BY row DESC",
    "SELECT * FROM t WHERE row >= 'wi' AND row < 'wj' AND ts > 4",
    "SELECT * FROM t WHERE qualifier IN ('q1', 'qualifier4', 'qualifier9') AND version = 1",
    "SELECT * FROM t WHERE row IN ('r1', 'r3', 'gone', 'wide', 'absent')",
    ("SELECT * FROM t WHERE row = 'wide' AND qualifier IN ('a', 'qualifier3', 'qualifier8')"
     " ORDER BY qualifier DESC"),
    "SELECT b.* FROM (SELECT * FROM t LIMIT 40) AS a CROSS JOIN t AS b USING (row, qualifier)",
    "SELECT * FROM t WHERE ts <= 20",
    "SELECT * FROM t WHERE row = 'wide' AND qualifier = 'qualifier3' AND ts <= 90",
    "SELECT * FROM t WHERE row = CAST(42 AS INTEGER)",
    "SELECT * FROM hbloom_segments('t')",
    "SELECT * FROM hbloom_explain('t', '7', 'q1')",
    "INSERT INTO t(t) VALUES ('integrity-check')",
    "UPDATE OR REPLACE t SET qualifier = 'moved' WHERE qualifier = 'q0'",
    "DELETE FROM t WHERE qualifier = 'qualifier3'",
    "INSERT INTO t(t) VALUES ('flush')",
    "INSERT INTO t(t, value) VALUES ('merge', 0.001)",
    "INSERT INTO t(t) VALUES ('compact')",
    "SELECT * FROM t",
};

void exercise(sqlite3 *db, bool (*is_allowed)(int rc)) {
  for (size_t i = 0; i < HB_COUNT(workload); i++) {
    int rc = sqlite3_exec(db, workload[i], NULL, NULL, NULL);
    require(db, rc == SQLITE_OK || is_allowed(rc));
  }
}

bool is_corruption(int rc) {
  return rc == SQLITE_CORRUPT_VTAB;
}

void add_seed(hb_slice input) {
  static int count;
  const char *folder = getenv("HBLOOM_FUZZ_SEEDS");
  if (!folder) return;
  char path[4096];
  sqlite3_snprintf(sizeof path, path, "%s/seed-%d", folder, count++);
  FILE *file = fopen(path, "wb");
  require(NULL, file && fwrite(input.data, 1, input.size, file) == input.size && !fclose(file));
}
