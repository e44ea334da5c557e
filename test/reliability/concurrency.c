/* Usage: concurrency MODULE JOURNAL_MODE STORAGE SEED PROCESSES ROUNDS
 *
 * In each process, threads with their own connections write, compact, read and back up one table
 * until its writers have made ROUNDS transactions each. Prints the numbers of transactions and of
 * audits. */
#include "ledger.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATABASE "shared.db"
#define WRITERS 2
#define PAUSE_US 1000
#define MOST_TRANSACTIONS_MISSED 20

static const char *module;
static bool wal;
static long rounds;
static _Atomic int writers_left = WRITERS;

/* Shared by the processes. */
static struct { _Atomic int64_t transactions, audits; } * totals;

/* Relaxed, lest the counting order the threads and hide a race from the sanitizer. */
static int64_t add(_Atomic int64_t *total, int64_t amount) {
  return atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

static void wait_for_commits(uint64_t count) {
  int64_t until = add(&totals->transactions, 0) + (int64_t)count;
  while (writers_left && add(&totals->transactions, 0) < until)
    usleep(PAUSE_US);
}

/* SQLite's own handler soon sleeps for a tenth of a second at a time. */
static int retry_soon(void *unused, int attempts) {
  (void)unused;
  usleep(PAUSE_US);
  return attempts < 1000000;
}

static sqlite3 *connect_to(const char *path) {
  sqlite3 *db = open_database_loading(path, module);
  sqlite3_busy_handler(db, retry_soon, NULL);
  run_sql(db, "PRAGMA synchronous = OFF");
  return db;
}

/* Only a segment of several mirror parts sets hbloom's own thread to work. */
static void write_large_segment(void) {
  sqlite3 *db = connect_to(":memory:");
  run_sql(db, "CREATE VIRTUAL TABLE t USING hbloom;"
              "INSERT INTO t(row, value) VALUES ('a', zeroblob(6000000)), ('b', zeroblob(1000000));"
              "INSERT INTO t(t) VALUES ('flush'); INSERT INTO t(t) VALUES ('integrity-check')");
  close_database(db);
}

static void *write_rounds(void *context) {
  ledger *l = context;
  write_large_segment();
  sqlite3 *db = connect_to(DATABASE);
  for (long round = 0; round < rounds; round++) {
    int64_t transactions = ledger_commit(db, l, ledger_random_action(l));
    add(&totals->transactions, 1);
    REQUIRE(ledger_audit(db) >= transactions);
    add(&totals->audits, 1);
  }
  close_database(db);
  writers_left--;
  return NULL;
}

/* Keeps one connection, and changes the process's settings under the others. */
static void *read_latest(void *context) {
  ledger *l = context;
  sqlite3 *db = connect_to(DATABASE);
  for (int64_t seen = 0; writers_left; wait_for_commits(1)) {
    int64_t transactions = ledger_audit(db);
    REQUIRE(transactions >= seen);
    seen = transactions;
    add(&totals->audits, 1);
    run_sql(db, "SELECT hbloom_config('mmap', %d), hbloom_config('cache_size', %d)",
            (int)random_below(&l->random, 2), (int)random_below(&l->random, 20000));
  }
  close_database(db);
  return NULL;
}

/* Outside WAL mode a reader holds the writers up, so its snapshot cannot age. */
static void let_writers_pass(ledger *l) {
  if (wal) wait_for_commits(random_below(&l->random, MOST_TRANSACTIONS_MISSED));
}

static void audit_backup(sqlite3 *db, ledger *l, int64_t transactions) {
  char path[64];
  snprintf(path, sizeof path, "backup-%d-%" PRIu64, (int)getpid(), l->random);
  run_sql(db, "SELECT hbloom_backup(%Q)", path);
  sqlite3 *copy = connect_to(path);
  REQUIRE(ledger_audit(copy) == transactions);
  close_database(copy);
}

/* Takes a snapshot on a new connection, and first touches the table once that is old. */
static void *read_late(void *context) {
  ledger *l = context;
  for (; writers_left; wait_for_commits(1)) {
    sqlite3 *db = connect_to(DATABASE);
    int64_t transactions = query_number(db, "BEGIN; SELECT transactions FROM progress");
    let_writers_pass(l);
    if (random_below(&l->random, 8) == 0) audit_backup(db, l, transactions);
    REQUIRE(ledger_audit(db) == transactions);
    let_writers_pass(l);
    REQUIRE(ledger_audit(db) == transactions);
    add(&totals->audits, 2);
    close_database(db);
  }
  return NULL;
}

static void run_threads(ledger *l) {
  static void *(*const roles[])(void *) = {write_rounds, write_rounds, read_latest, read_late,
                                           read_late};
  pthread_t threads[COUNT(roles)];
  ledger ledgers[COUNT(roles)];
  for (size_t i = 0; i < COUNT(roles); i++) {
    ledgers[i] = (ledger){l->storage, random_below(&l->random, UINT32_MAX)};
    REQUIRE(pthread_create(&threads[i], NULL, roles[i], &ledgers[i]) == 0);
  }
  for (size_t i = 0; i < COUNT(roles); i++)
    REQUIRE(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 7);
  module = argv[1];
  wal = strcmp(argv[2], "wal") == 0;
  ledger l = {argv[3], strtoull(argv[4], NULL, 10)};
  long processes = strtol(argv[5], NULL, 10);
  rounds = strtol(argv[6], NULL, 10);
  totals = mmap(NULL, sizeof *totals, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
  REQUIRE(totals != MAP_FAILED);
  ledger_create(DATABASE, argv[2]);
  for (long i = 0; i < processes; i++) {
    l.random += UINT32_MAX;
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child > 0) continue;
    run_threads(&l);
    return 0;
  }
  bool all_passed = true;
  for (int status; wait(&status) > 0;)
    all_passed &= status == 0;
  REQUIRE(all_passed);
  int64_t transactions = processes * WRITERS * rounds;
  ledger_recover(DATABASE, &l, transactions, transactions);
  printf("%" PRId64 " %" PRId64 "\n", transactions, add(&totals->audits, 0));
  return 0;
}
