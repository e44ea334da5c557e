/* Usage: faults
 *        faults SCENARIO FAULT VARIANT STRIDE SEED
 *
 * The first form lists the scenarios. The second runs one again and again in the working directory,
 * with the fault striking at every STRIDEth chance, and prints how many times it struck. VARIANT,
 * from 0 to 11, chooses the storage, the journal mode and mmap.
 *
 * Each time, a statement must give its usual rows or the fault's own error, and leave the database
 * as it was before it or before its transaction. The same connection must then finish the work, and
 * leave no memory, descriptor, mapping or file behind. */
#include "fault_scenarios.h"
#include "intercept.h"
#include "snapshot.h"
#include "support.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATABASE "test.db"
#define FILES DATABASE "-hbloom"
#define OUTPUT "output"
#define CODE(rc) (1U << (rc))
#define CALL(kind) (1U << (kind))

typedef struct {
  const char *name;
  bool persistent;
  int error; /* the errno of a file call; 0 for a fault that strikes at an allocation */
  unsigned calls;
  unsigned codes;
} fault;

/* SQLite reports EIO as corruption, hence ESTALE. It falls back to read-only if it cannot open a
 * file for writing, and says CANTOPEN for any file that it cannot create. */
#define FILE_CODES (CODE(SQLITE_IOERR) | CODE(SQLITE_CANTOPEN) | CODE(SQLITE_READONLY))
#define GROWING_CALLS (CALL(CALL_CREATE) | CALL(CALL_WRITE) | CALL(CALL_MKDIR))

static const fault faults[] = {
    {"memory", false, 0, 0, CODE(SQLITE_NOMEM)},
    {"memory-persistent", true, 0, 0, CODE(SQLITE_NOMEM)},
    {"interrupt", false, 0, 0, CODE(SQLITE_INTERRUPT)},
    {"io", false, ESTALE, ALL_CALLS, FILE_CODES},
    {"io-persistent", true, ESTALE, ALL_CALLS, FILE_CODES},
    {"full", true, ENOSPC, GROWING_CALLS, CODE(SQLITE_FULL) | CODE(SQLITE_CANTOPEN)},
};

static const scenario *work;
static const fault *chosen;
static int variant;
static sqlite3 *db;

static sqlite3_mem_methods allocator;
static bool counting;
static long allocations, nth;

static bool allocation_fails(void) {
  if (!counting || ++allocations < nth || (allocations > nth && !chosen->persistent)) return false;
  if (chosen->codes != CODE(SQLITE_INTERRUPT)) return true;
  sqlite3_interrupt(db);
  return false;
}

static void *faulty_malloc(int size) {
  return allocation_fails() ? NULL : allocator.xMalloc(size);
}

static void *faulty_realloc(void *memory, int size) {
  return allocation_fails() ? NULL : allocator.xRealloc(memory, size);
}

static void install_allocator(void) {
  REQUIRE(sqlite3_config(SQLITE_CONFIG_GETMALLOC, &allocator) == SQLITE_OK);
  sqlite3_mem_methods faulty = allocator;
  faulty.xMalloc = faulty_malloc;
  faulty.xRealloc = faulty_realloc;
  REQUIRE(sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty) == SQLITE_OK);
  REQUIRE(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1) == SQLITE_OK);
  REQUIRE(sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0) == SQLITE_OK);
}

static void start_fault(void) {
  allocations = 0;
  counting = !chosen->error;
  intercept_fail((call_fault){nth, chosen->persistent, chosen->error, chosen->calls});
}

/* Returns whether it struck. */
static bool stop_fault(void) {
  counting = false;
  return intercept_stop_failing() + allocations >= nth;
}

static uint64_t mix(uint64_t digest, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
  return digest * 31 + size + 1;
}

/* Runs a statement, and adds its rows to the digest. The fault spares our reading of them. */
static int digest_rows(const char *sql, uint64_t *digest) {
  sqlite3_stmt *statement;
  int rc = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
  if (rc != SQLITE_OK) return rc;
  while (sqlite3_step(statement) == SQLITE_ROW) {
    bool was_counting = counting;
    counting = false;
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
      *digest += (uint64_t)sqlite3_column_type(statement, i);
      const void *bytes = sqlite3_column_blob(statement, i);
      *digest = mix(*digest, bytes, (size_t)sqlite3_column_bytes(statement, i));
    }
    counting = was_counting;
  }
  return sqlite3_finalize(statement);
}

static void add_to_digest(const char *sql, uint64_t *digest) {
  if (digest_rows(sql, digest) != SQLITE_OK) die("%s\n  in %s", sqlite3_errmsg(db), sql);
}

static const char *const tables[] = {"t", "u"};

static bool has_table(const char *name) {
  return query_number(db, "SELECT count(*) FROM sqlite_schema WHERE name = %Q", name);
}

/* Timestamps that came from the clock are left out. */
static uint64_t digest_database(void) {
  uint64_t digest = 0;
  add_to_digest("SELECT name FROM sqlite_schema UNION ALL SELECT x FROM plain", &digest);
  for (size_t i = 0; i < COUNT(tables); i++) {
    if (!has_table(tables[i])) continue;
    char sql[200];
    sqlite3_snprintf(
        sizeof sql, sql,
        "SELECT row, family, qualifier, min(ts, 1e6), value FROM %s"
        " UNION ALL SELECT family, cells, run, compression, 0 FROM hbloom_segments(%Q)",
        tables[i], tables[i]);
    add_to_digest(sql, &digest);
  }
  return digest;
}

static uint64_t digest_output(void) {
  uint64_t digest = 0;
  for (size_t i = 0; i < COUNT(work->read_output) && work->read_output[i]; i++)
    add_to_digest(work->read_output[i], &digest);
  return digest;
}

/* What happens with no fault. */
static struct {
  uint64_t rows[STEP_LIMIT];
  uint64_t before[STEP_LIMIT + 1];
  size_t transaction_start[STEP_LIMIT]; /* the step's own number outside a transaction */
  size_t steps;
  int64_t output_files;
  uint64_t output;
} usual;

static void connect_to_copy(const snapshot *original) {
  snapshot_restore(original);
  db = open_database(DATABASE);
  if (!(work->flags & COLD)) run_sql(db, "SELECT * FROM t LIMIT 0");
}

static void learn_usual_outcome(const snapshot *original) {
  connect_to_copy(original);
  size_t step = 0;
  for (; work->steps[step]; step++) {
    usual.before[step] = digest_database();
    usual.transaction_start[step] =
        sqlite3_get_autocommit(db) ? step : usual.transaction_start[step - 1];
    add_to_digest(work->steps[step], &usual.rows[step]);
  }
  usual.steps = step;
  usual.before[step] = digest_database();
  usual.output_files = count_files_under(OUTPUT);
  usual.output = digest_output();
  close_database(db);
}

static int run_step(size_t step) {
  uint64_t rows = 0;
  int rc = digest_rows(work->steps[step], &rows);
  if (rc == SQLITE_OK && rows != usual.rows[step]) die("wrong rows from %s", work->steps[step]);
  return rc;
}

static void check_error(size_t step, int rc) {
  int extended = sqlite3_extended_errcode(db);
  if (extended == SQLITE_IOERR_NOMEM) rc = SQLITE_NOMEM;
  if (chosen->codes & CODE(rc)) return;
  /* SQLite grows the WAL's index by writing to it, and has one code for any failure of that. */
  if (extended == SQLITE_IOERR_SHMSIZE && chosen->error) return;
  const char *message = sqlite3_errmsg(db);
  if (work->flags & FOREIGN_FILES && chosen->error && strstr(message, strerror(chosen->error)))
    return;
  /* SQLite loses the code of an interrupt that comes while it declares or renames a table. */
  bool code_lost = strstr(message, "vtable constructor failed") || strstr(message, "interrupted") ||
                   strstr(work->steps[step], "DROP TABLE");
  if (rc == SQLITE_ERROR && chosen->codes == CODE(SQLITE_INTERRUPT) && code_lost) return;
  die("error %d, %s\n  in %s", extended, sqlite3_errmsg(db), work->steps[step]);
}

/* Returns the step from which to go on after one has failed. */
static size_t check_undone(size_t step) {
  bool in_transaction = !sqlite3_get_autocommit(db);
  size_t resume = in_transaction ? step : usual.transaction_start[step];
  uint64_t state = digest_database();
  int64_t files = count_files_under(OUTPUT);
  if (files && chosen->persistent && chosen->calls == ALL_CALLS) {
    remove_under(OUTPUT); /* nothing could be removed */
  } else if (files) {
    if (files != usual.output_files) die("%lld files of the output are left", (long long)files);
    return step + 1;
  }
  if (state == usual.before[resume]) return resume;
  /* As with an ordinary table, a commit can take effect and then fail to let go of its files. */
  bool commits = step + 1 == usual.steps || usual.transaction_start[step + 1] == step + 1;
  bool may_stand = (chosen->error && commits) || work->flags & SIDE_EFFECTS;
  if (may_stand && state == usual.before[step + 1]) return step + 1;
  die("half applied%s: %s", in_transaction ? " in its transaction" : "", work->steps[step]);
}

/* A new connection's first commit sweeps up what a fault left. */
static void check_stored_result(void) {
  db = open_database(DATABASE);
  if (digest_database() != usual.before[usual.steps]) die("a new connection sees other contents");
  int64_t named = 0;
  bool swept = false;
  for (size_t i = 0; i < COUNT(tables); i++) {
    if (!has_table(tables[i])) continue;
    run_sql(db, "INSERT INTO %s(%s) VALUES ('integrity-check')", tables[i], tables[i]);
    named += query_number(db, "SELECT count(file) FROM hbloom_segments(%Q)", tables[i]);
    swept = true;
  }
  if (!swept) run_sql(db, "CREATE VIRTUAL TABLE sweeper USING hbloom");
  if (count_files(FILES) != named) die("stray files are left");
  close_database(db);
}

static int count_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  REQUIRE(maps);
  int count = 0;
  for (char line[1024]; fgets(line, sizeof line, maps);)
    count += strstr(line, FILES) != NULL;
  fclose(maps);
  return count;
}

/* Returns whether the fault struck. */
static bool run_trial(const snapshot *original) {
  int64_t memory = sqlite3_memory_used();
  int64_t descriptors = count_files("/proc/self/fd");
  connect_to_copy(original);
  start_fault();
  size_t step = 0;
  int rc = SQLITE_OK;
  while (step < usual.steps && (rc = run_step(step)) == SQLITE_OK)
    step++;
  bool struck = stop_fault();
  if (rc != SQLITE_OK) {
    check_error(step, rc);
    step = check_undone(step);
  }
  for (; step < usual.steps; step++)
    if (run_step(step) != SQLITE_OK)
      die("afterwards, %s\n  in %s", sqlite3_errmsg(db), work->steps[step]);
  if (digest_database() != usual.before[usual.steps]) die("the contents end up wrong");
  if (digest_output() != usual.output) die("the output is wrong");
  close_database(db);
  check_stored_result();
  if (sqlite3_memory_used() != memory) die("%lld bytes leak", sqlite3_memory_used() - memory);
  if (count_files("/proc/self/fd") != descriptors) die("a descriptor leaks");
  if (count_mappings()) die("a mapping leaks");
  return struck;
}

static void spoil_files(void) {
  glob_t found;
  REQUIRE(glob(FILES "/*", 0, NULL, &found) == 0);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    FILE *file = fopen(found.gl_pathv[i], "r+b");
    REQUIRE(file && fputs("damage", file) >= 0 && fclose(file) == 0);
    if (work->flags & LOSE_FILES) REQUIRE(unlink(found.gl_pathv[i]) == 0);
  }
  globfree(&found);
}

static snapshot *make_original(void) {
  static const char *const storages[] = {"both", "files", "database"};
  bool heals = work->flags & (LOSE_FILES | DAMAGE_FILES);
  db = open_database(DATABASE);
  run_sql(db, "SELECT hbloom_config('mmap', %d); PRAGMA journal_mode = %s", variant / 2 % 2,
          variant % 2 ? "WAL" : "DELETE");
  run_sql(db, common_database, storages[heals ? 0 : variant % 3]);
  if (work->preparation) run_sql(db, "%s", work->preparation);
  close_database(db);
  REQUIRE(mkdir(OUTPUT, 0700) == 0);
  if (heals) spoil_files();
  return snapshot_take();
}

int main(int argc, char **argv) {
  for (const scenario *s = scenarios; s->name; s++) {
    if (argc == 1) puts(s->name);
    if (argc > 1 && strcmp(argv[1], s->name) == 0) work = s;
  }
  if (argc == 1) return 0;
  REQUIRE(argc == 6);
  for (size_t i = 0; i < COUNT(faults); i++)
    if (strcmp(argv[2], faults[i].name) == 0) chosen = &faults[i];
  variant = (int)strtol(argv[3], NULL, 10);
  long stride = strtol(argv[4], NULL, 10);
  REQUIRE(work && chosen && stride > 0);

  install_allocator();
  intercept_fail((call_fault){0});
  snapshot *original = make_original();
  learn_usual_outcome(original);
  long strikes = 0;
  for (nth = 1 + strtol(argv[5], NULL, 10) % stride;; nth += stride, strikes++) {
    set_situation("%s, %s at %ld, variant %d", work->name, chosen->name, nth, variant);
    if (!run_trial(original)) break;
  }
  snapshot_free(original);
  printf("%ld\n", strikes);
  return 0;
}
