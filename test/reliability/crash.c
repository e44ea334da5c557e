/* Usage: crash JOURNAL_MODE SYNCHRONOUS STORAGE SEED ONE_IN [UNSYNCED]
 *
 * Runs a history in the working directory and records the disk before each call that changes it.
 * Then recovers from each of those states, as a dead process and as a power cut would leave it.
 * ONE_IN thins out the states between SQLite's own page writes. Syncs of the paths that match
 * UNSYNCED are ignored, to show that the check can fail. Prints the numbers of states and of
 * recoveries. */
#include "disk.h"
#include "intercept.h"
#include "ledger.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DATABASE "crash.db"
#define BACKUP "backup.db"
#define STOP_LIMIT 4000

typedef struct {
  const disk_state *disk;
  int64_t acknowledged;
  call_kind next_call;
  bool page_write;
  bool backed_up;
} stop;

static stop stops[STOP_LIMIT];
static size_t stop_count;
static int64_t acknowledged;
static bool backed_up;
static const char *unsynced = "";

static void add_stop(call_kind next_call, bool page_write) {
  REQUIRE(stop_count < STOP_LIMIT);
  stops[stop_count++] = (stop){disk_observe(), acknowledged, next_call, page_write, backed_up};
}

static bool path_matches(int fd, const char *pattern) {
  char link[32];
  char path[4096] = {0};
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  return readlink(link, path, sizeof path - 1) > 0 && fnmatch(pattern, path, 0) == 0;
}

static int record(const intercepted_call *call) {
  static const unsigned changes = 1U << CALL_CREATE | 1U << CALL_WRITE | 1U << CALL_TRUNCATE |
                                  1U << CALL_SYNC | 1U << CALL_RENAME | 1U << CALL_UNLINK |
                                  1U << CALL_MKDIR | 1U << CALL_RMDIR;
  if (!(changes >> call->kind & 1)) return CALL_PROCEED;
  add_stop(call->kind, call->kind == CALL_WRITE && !path_matches(call->fd, "*-hbloom/*"));
  if (call->kind != CALL_SYNC) return CALL_PROCEED;
  if (!path_matches(call->fd, unsynced)) disk_sync(call->fd);
  return CALL_SKIP;
}

static void remove_segment_files(void) {
  glob_t files;
  REQUIRE(glob(DATABASE "-hbloom/*", 0, NULL, &files) == 0);
  for (size_t i = 0; i < files.gl_pathc; i++)
    REQUIRE(unlink(files.gl_pathv[i]) == 0);
  globfree(&files);
}

static void run_session(const char *journal_mode, const char *synchronous, ledger *l,
                        const ledger_action *actions, size_t count) {
  sqlite3 *db = open_database(DATABASE);
  run_sql(db, "PRAGMA journal_mode = %s; PRAGMA synchronous = %s; PRAGMA temp_store = MEMORY",
          journal_mode, synchronous);
  ledger_audit(db);
  for (size_t i = 0; i < count; i++) {
    acknowledged = ledger_commit(db, l, actions[i]);
    add_stop(CALL_CLOSE, false);
  }
  close_database(db);
}

static void run_history(const char *journal_mode, const char *synchronous, ledger *l) {
  static const ledger_action first[] = {LEDGER_PUT,    LEDGER_FLUSH, LEDGER_SPILL,   LEDGER_DELETE,
                                        LEDGER_UNDONE, LEDGER_MERGE, LEDGER_COMPACT, LEDGER_FLUSH};
  static const ledger_action second[] = {LEDGER_TO_FILES, LEDGER_TO_OWN,   LEDGER_DROP,
                                         LEDGER_SPILL,    LEDGER_TRUNCATE, LEDGER_FLUSH};
  ledger_create(DATABASE, journal_mode);
  disk_start();
  intercept_hook = record;
  run_session(journal_mode, synchronous, l, first, COUNT(first));
  /* The next session's audit heals them. */
  if (strcmp(l->storage, "both") == 0) remove_segment_files();
  run_session(journal_mode, synchronous, l, second, COUNT(second));
  sqlite3 *db = open_database(DATABASE);
  run_sql(db, "SELECT hbloom_backup(%Q)", BACKUP);
  backed_up = true;
  close_database(db);
  add_stop(CALL_CLOSE, false);
  intercept_fail((call_fault){0});
}

/* A backup is whole, or else unfinished and an empty database. */
static void audit_backup(const stop *s) {
  if (!s->backed_up && access(BACKUP, F_OK) != 0) return;
  sqlite3 *db = open_database(BACKUP);
  if (s->backed_up || query_number(db, "SELECT count(*) FROM sqlite_schema"))
    REQUIRE(ledger_audit(db) == s->acknowledged);
  close_database(db);
}

/* How many of the last acknowledged transactions SQLite allows a power cut to take. */
static int64_t losable(const char *journal_mode, const char *synchronous) {
  if (strcmp(synchronous, "normal") == 0) return INT64_MAX;
  return strcmp(journal_mode, "delete") == 0 && strcmp(synchronous, "full") == 0;
}

int main(int argc, char **argv) {
  static const char *const outcome_names[] = {"the process died", "unsynced changes were lost",
                                              "some unsynced changes were lost"};
  REQUIRE(argc >= 6);
  ledger l = {argv[3], strtoull(argv[4], NULL, 10)};
  uint64_t one_in = strtoull(argv[5], NULL, 10);
  if (argc > 6) unsynced = argv[6];
  set_situation("the history");
  run_history(argv[1], argv[2], &l);

  int outcomes = strcmp(argv[2], "off") == 0 ? 1 : DISK_OUTCOMES;
  size_t recoveries = 0;
  for (int outcome = 0; outcome < outcomes; outcome++) {
    const stop *previous = NULL;
    for (const stop *s = stops; s < stops + stop_count; s++) {
      if (s->page_write && random_below(&l.random, one_in)) continue;
      if (previous && previous->acknowledged == s->acknowledged &&
          previous->backed_up == s->backed_up &&
          disk_same_outcome(previous->disk, s->disk, outcome))
        continue;
      previous = s;
      set_situation("stop %d, before a %s, when %s", (int)(s - stops), call_names[s->next_call],
                    outcome_names[outcome]);
      disk_restore(s->disk, outcome, &l.random, DATABASE);
      int64_t lost = outcome == DISK_KEEPS_ALL ? 0 : losable(argv[1], argv[2]);
      ledger_recover(DATABASE, &l, s->acknowledged - lost, s->acknowledged + 1);
      audit_backup(s);
      recoveries++;
    }
  }
  printf("%zu %zu\n", stop_count, recoveries);
  return 0;
}
