/* Usage: lifecycle MODULE CASE
 *
 * What a host may do around hbloom: fork, close at any moment, DROP beside a writer, and unload. */
#include "intercept.h"
#include "ledger.h"
#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATABASE "parent.db"
#define HANG_SECONDS 120

static const char *module;
static ledger work = {"files", 1};

static void in_child(void (*run)(sqlite3 *db), sqlite3 *db) {
  pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(HANG_SECONDS);
    run(db);
    _exit(0);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static sqlite3 *open_filled(const char *path) {
  ledger_create(path, "wal");
  sqlite3 *db = open_database_loading(path, module);
  run_sql(db, "PRAGMA synchronous = OFF");
  ledger_commit(db, &work, LEDGER_SPILL);
  ledger_commit(db, &work, LEDGER_COMPACT);
  return db;
}

/* Segments of several mirror parts, which take every path that the writer has. */
static void write_large_table(sqlite3 *db) {
  run_sql(db, "CREATE VIRTUAL TABLE large USING hbloom;"
              "INSERT INTO large(row, value) SELECT row, randomblob(50000) FROM twin;"
              "INSERT INTO large(large) VALUES ('compact'), ('integrity-check')");
}

static void work_alone(sqlite3 *inherited) {
  (void)inherited;
  sqlite3 *db = open_filled("child.db");
  write_large_table(db);
  ledger_audit(db);
  close_database(db);
}

/* SQLite forbids using a connection in a child, yet runtimes close theirs on the way out. */
static void fork_in_transaction(void) {
  sqlite3 *db = open_filled(DATABASE);
  write_large_table(db);
  run_sql(db, "BEGIN; INSERT INTO t(t) VALUES ('compact')");
  in_child(work_alone, db);
  in_child(close_database, db);
  run_sql(db, "COMMIT");
  close_database(db);
  sqlite3 *again = open_database(DATABASE);
  REQUIRE(ledger_audit(again) == 2);
  close_database(again);
}

static _Atomic bool stopping;

static void *hold_lock_mostly(void *unused) {
  for (; !stopping; usleep(100)) {
    hb_process_lock();
    usleep(1000);
    hb_process_unlock();
  }
  return unused;
}

static void take_lock(sqlite3 *unused) {
  (void)unused;
  hb_process_lock();
}

static void fork_beside_thread(void) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, hold_lock_mostly, NULL) == 0);
  for (int i = 0; i < 20; i++)
    in_child(take_lock, NULL);
  stopping = true;
  REQUIRE(pthread_join(thread, NULL) == 0);
}

/* Connections share mappings and cached blocks, whichever of them opened the file. */
static void close_under_readers(void) {
  sqlite3 *first = open_filled(DATABASE);
  for (int mapped = 0; mapped <= 1; mapped++) {
    run_sql(first, "SELECT hbloom_config('mmap', %d)", mapped);
    int64_t cells = query_number(first, "SELECT count(*) FROM t");
    sqlite3 *second = open_database_loading(DATABASE, module);
    sqlite3_stmt *scan;
    REQUIRE(sqlite3_prepare_v2(second, "SELECT * FROM t", -1, &scan, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_step(scan) == SQLITE_ROW);
    close_database(first);
    REQUIRE(sqlite3_close_v2(second) == SQLITE_OK);
    while (sqlite3_step(scan) == SQLITE_ROW)
      cells--;
    REQUIRE(sqlite3_finalize(scan) == SQLITE_OK && cells == 1);
    first = open_database_loading(DATABASE, module);
  }
  run_sql(first, "BEGIN; INSERT INTO t(t) VALUES ('compact'); DROP TABLE t");
  close_database(first);
  ledger_recover(DATABASE, &work, 2, 2);
}

static call_kind removal_before;

/* A connection that has dropped the last table removes the directory after it has unlocked. */
static int remove_directory_once(const intercepted_call *call) {
  if (call->kind != removal_before || !strstr(call->path, "-hbloom")) return CALL_PROCEED;
  REQUIRE(rmdir(DATABASE "-hbloom") == 0);
  intercept_hook = NULL;
  return CALL_PROCEED;
}

static void lose_directory(void) {
  static const call_kind moments[] = {CALL_OPEN, CALL_CREATE};
  sqlite3 *db = open_filled(DATABASE);
  for (size_t i = 0; i < COUNT(moments); i++) {
    ledger_commit(db, &work, LEDGER_DROP);
    removal_before = moments[i];
    intercept_hook = remove_directory_once;
    ledger_commit(db, &work, LEDGER_FLUSH);
    REQUIRE(!intercept_hook);
    ledger_audit(db);
  }
  close_database(db);
}

static bool is_mapped(const char *part_of_path) {
  FILE *maps = fopen("/proc/self/maps", "r");
  REQUIRE(maps);
  bool found = false;
  for (char line[4096]; fgets(line, sizeof line, maps);)
    found |= strstr(line, part_of_path) != NULL;
  REQUIRE(fclose(maps) == 0);
  return found;
}

static void do_nothing(sqlite3 *unused) {
  (void)unused;
}

static void unload(void) {
  int64_t descriptors = count_files("/proc/self/fd");
  for (int mapped = 0; mapped <= 1; mapped++) {
    sqlite3 *db = open_filled(mapped ? "mapped.db" : "read.db");
    run_sql(db, "SELECT hbloom_config('mmap', %d)", mapped);
    write_large_table(db);
    ledger_audit(db);
    REQUIRE(is_mapped("/hbloom.so") && is_mapped(".seg") == mapped);
    close_database(db);
    REQUIRE(!is_mapped("/hbloom.so") && !is_mapped(".seg"));
    REQUIRE(count_files("/proc/self/fd") == descriptors && sqlite3_memory_used() == 0);
    /* A handler left behind for fork would now lead nowhere. */
    in_child(do_nothing, NULL);
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } cases[] = {{"fork-in-transaction", fork_in_transaction},
               {"fork-beside-thread", fork_beside_thread},
               {"close", close_under_readers},
               {"lose-directory", lose_directory},
               {"unload", unload}};
  REQUIRE(argc == 3);
  module = argv[1];
  set_situation("%s", argv[2]);
  for (size_t i = 0; i < COUNT(cases); i++) {
    if (strcmp(argv[2], cases[i].name) != 0) continue;
    cases[i].run();
    return 0;
  }
  die("no such case");
}
