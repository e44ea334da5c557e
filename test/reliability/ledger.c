#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>

#define ROWS 400
#define SPILLED_ROWS 120

void ledger_create(const char *path, const char *journal_mode) {
  sqlite3 *db = open_database(path);
  run_sql(db,
          "PRAGMA synchronous = OFF; PRAGMA journal_mode = %s;"
          "CREATE TABLE twin(row TEXT PRIMARY KEY, value) WITHOUT ROWID;"
          "CREATE TABLE progress AS SELECT 0 AS transactions",
          journal_mode);
  close_database(db);
}

static bool has_table(sqlite3 *db) {
  return query_number(db, "SELECT count(*) FROM sqlite_schema WHERE name = 't'");
}

static void put(sqlite3 *db, ledger *l, int count) {
  int first = (int)random_below(&l->random, ROWS);
  for (int twin = 0; twin <= 1; twin++) {
    run_sql(db,
            "WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < %d)"
            "REPLACE INTO %s(row, value) SELECT printf('%%03d', (%d + i * 7) %% %d),"
            "  printf('row %%d of transaction %%d', i, transactions) FROM s, progress",
            count, twin ? "twin" : "t", first, ROWS);
  }
}

static void command(sqlite3 *db, const char *name) {
  run_sql(db, "INSERT INTO t(t) VALUES (%Q)", name);
}

static void act(sqlite3 *db, ledger *l, ledger_action action) {
  int digit = (int)random_below(&l->random, 10);
  put(db, l, action == LEDGER_SPILL ? SPILLED_ROWS : 5);
  switch (action) {
  case LEDGER_PUT:
  case LEDGER_SPILL:
    break;
  case LEDGER_DELETE:
    run_sql(db, "DELETE FROM t WHERE row GLOB '*%d'; DELETE FROM twin WHERE row GLOB '*%d'", digit,
            digit);
    break;
  case LEDGER_FLUSH:
    command(db, "flush");
    break;
  case LEDGER_MERGE:
    command(db, "merge");
    break;
  case LEDGER_COMPACT:
    command(db, "compact");
    break;
  case LEDGER_UNDONE:
    run_sql(db, "SAVEPOINT undone");
    put(db, l, SPILLED_ROWS);
    command(db, "compact");
    run_sql(db, "ROLLBACK TO undone");
    break;
  case LEDGER_TO_FILES:
  case LEDGER_TO_OWN:
    run_sql(db, "INSERT INTO t(t, value) VALUES ('alter', 'storage=%q')",
            action == LEDGER_TO_OWN ? l->storage : "files");
    break;
  case LEDGER_TRUNCATE:
    command(db, "truncate");
    run_sql(db, "DELETE FROM twin");
    break;
  case LEDGER_DROP:
    run_sql(db, "DROP TABLE t; DELETE FROM twin");
    break;
  }
}

int64_t ledger_commit(sqlite3 *db, ledger *l, ledger_action action) {
  run_sql(db, "BEGIN IMMEDIATE");
  if (!has_table(db)) {
    run_sql(db, "CREATE VIRTUAL TABLE t USING hbloom(storage=%s, flush_size=4096, block_size=1024)",
            l->storage);
  }
  act(db, l, action);
  int64_t transactions = query_number(
      db, "UPDATE progress SET transactions = transactions + 1 RETURNING transactions");
  run_sql(db, "COMMIT");
  return transactions;
}

ledger_action ledger_random_action(ledger *l) {
  static const ledger_action usual[] = {LEDGER_PUT,   LEDGER_PUT,     LEDGER_PUT,   LEDGER_SPILL,
                                        LEDGER_SPILL, LEDGER_DELETE,  LEDGER_FLUSH, LEDGER_MERGE,
                                        LEDGER_FLUSH, LEDGER_COMPACT, LEDGER_UNDONE};
  if (random_below(&l->random, 30) == 0)
    return random_below(&l->random, 2) ? LEDGER_DROP : LEDGER_TRUNCATE;
  return usual[random_below(&l->random, COUNT(usual))];
}

int64_t ledger_audit(sqlite3 *db) {
  run_sql(db, "SAVEPOINT audit");
  int64_t transactions = query_number(db, "SELECT transactions FROM progress");
  int64_t expected = query_number(db, "SELECT count(*) FROM twin");
  int64_t scanned = 0;
  int64_t found = 0;
  if (has_table(db)) {
    scanned = query_number(db, "SELECT count(*) FROM t");
    found = query_number(db, "SELECT count(*) FROM twin CROSS JOIN t USING (row, value)");
  }
  if (scanned != expected || found != expected) {
    die("transaction %" PRId64 " left %" PRId64 " cells, but a scan has %" PRId64
        " and lookups find %" PRId64,
        transactions, expected, scanned, found);
  }
  run_sql(db, "RELEASE audit");
  return transactions;
}

int64_t ledger_recover(const char *path, ledger *l, int64_t least, int64_t most) {
  sqlite3 *db = open_database(path);
  run_sql(db, "PRAGMA synchronous = OFF");
  int64_t transactions = ledger_audit(db);
  if (transactions < least || transactions > most)
    die("%" PRId64 " transactions, not %" PRId64 " to %" PRId64, transactions, least, most);
  REQUIRE(query_number(db, "SELECT min(integrity_check = 'ok') FROM pragma_integrity_check"));
  transactions = ledger_commit(db, l, LEDGER_PUT);
  command(db, "integrity-check");
  char directory[256];
  snprintf(directory, sizeof directory, "%s-hbloom", path);
  int64_t named = query_number(db, "SELECT count(file) FROM hbloom_segments('t')");
  int64_t files = count_files(directory);
  if (files != named) die("%" PRId64 " files for %" PRId64 " segments", files, named);
  close_database(db);
  return transactions;
}
