/* What the targets share: a small table with every kind of entry, and a workload to run on it. */
#ifndef FUZZ_SUBJECT_H
#define FUZZ_SUBJECT_H

#include "coding.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts with SQLite's latest message, which libFuzzer reports as a finding. */
_Noreturn void report_finding(sqlite3 *db);

static inline void require(sqlite3 *db, bool condition) {
  if (!condition) report_finding(db);
}

void execute(sqlite3 *db, const char *sql);

/* A connection with hbloom loaded. Random ids repeat from run to run, so that inputs do too. */
sqlite3 *open_database(const char *path);

/* Makes table t, with the families `cf` and `other`, segments, a merge under way and a log. */
void create_table(sqlite3 *db, const char *options);

/* A new connection to a copy in memory of one such table's database, and its end: no memory may
 * remain in use. */
sqlite3 *open_copy(void);
void close_copy(sqlite3 *db);

/* Writes cells with numbers from `first` on into t. */
void add_cells(sqlite3 *db, int first);

/* Runs a statement that takes a number and a blob, in that order. */
void store_blob(sqlite3 *db, const char *sql, int64_t number, hb_slice blob);

/* Sets `blob` to the first row's second column, and returns its first. */
int64_t fetch_blob(sqlite3 *db, const char *sql, hb_buffer *blob);

/* Reads t in every way, then writes to it. Each statement must work or give an error that
 * `is_allowed` accepts. */
void exercise(sqlite3 *db, bool (*is_allowed)(int rc));

bool is_corruption(int rc);

/* Adds an input to the folder that HBLOOM_FUZZ_SEEDS names, if it names one. Seeds are made at
 * start-up, so that they follow the format. */
void add_seed(hb_slice input);

#endif
