#include "support.h"

#include "hbloom.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOCK_WAIT_MS 300000

static _Thread_local char situation[256];

void set_situation(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(situation, sizeof situation, format, arguments);
  va_end(arguments);
}

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: ", situation);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(1);
}

static sqlite3 *open_plain(const char *path) {
  sqlite3 *db;
  if (sqlite3_open(path, &db) != SQLITE_OK) die("cannot open %s: %s", path, sqlite3_errmsg(db));
  sqlite3_busy_timeout(db, LOCK_WAIT_MS);
  return db;
}

sqlite3 *open_database(const char *path) {
  sqlite3 *db = open_plain(path);
  char *error = NULL;
  if (sqlite3_hbloom_init(db, &error, NULL) != SQLITE_OK) die("cannot load hbloom: %s", error);
  return db;
}

sqlite3 *open_database_loading(const char *path, const char *module) {
  sqlite3 *db = open_plain(path);
  char *error = NULL;
  sqlite3_enable_load_extension(db, 1);
  if (sqlite3_load_extension(db, module, NULL, &error) != SQLITE_OK)
    die("cannot load %s: %s", module, error);
  return db;
}

void close_database(sqlite3 *db) {
  if (sqlite3_close(db) != SQLITE_OK) die("cannot close: %s", sqlite3_errmsg(db));
}

static int keep_number(void *number, int count, char **values, char **names) {
  (void)count, (void)names;
  *(int64_t *)number = values[0] ? strtoll(values[0], NULL, 10) : 0;
  return SQLITE_OK;
}

static int execute(sqlite3 *db, bool must_succeed, int64_t *number, const char *format,
                   va_list arguments) {
  char *sql = sqlite3_vmprintf(format, arguments);
  int rc = sql ? sqlite3_exec(db, sql, number ? keep_number : NULL, number, NULL) : SQLITE_NOMEM;
  if (rc != SQLITE_OK && must_succeed) die("%s\n  in %s", sqlite3_errmsg(db), sql);
  sqlite3_free(sql);
  return rc;
}

int try_sql(sqlite3 *db, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int rc = execute(db, false, NULL, format, arguments);
  va_end(arguments);
  return rc;
}

void run_sql(sqlite3 *db, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  execute(db, true, NULL, format, arguments);
  va_end(arguments);
}

int64_t query_number(sqlite3 *db, const char *format, ...) {
  int64_t number = 0;
  va_list arguments;
  va_start(arguments, format);
  execute(db, true, &number, format, arguments);
  va_end(arguments);
  return number;
}

int64_t count_files(const char *directory) {
  DIR *listing = opendir(directory);
  if (!listing) return 0;
  int64_t count = 0;
  for (const struct dirent *entry; (entry = readdir(listing));)
    count += entry->d_name[0] != '.';
  closedir(listing);
  return count;
}

uint64_t random_below(uint64_t *state, uint64_t bound) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (*state >> 32) % bound;
}
