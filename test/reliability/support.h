/* What the reliability programs share. They link the engine, and stop at the first surprise. */
#ifndef RELIABILITY_SUPPORT_H
#define RELIABILITY_SUPPORT_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Says what is under test, for the message of a failure. */
__attribute__((format(printf, 1, 2))) void set_situation(const char *format, ...);

/* Prints the situation and the message, and exits with status 1. */
__attribute__((format(printf, 1, 2), noreturn)) void die(const char *format, ...);

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : die("%s:%d: %s", __FILE__, __LINE__, #condition))

/* Opens a database with hbloom in it, which waits for locks. */
sqlite3 *open_database(const char *path);

/* The same with the loadable module at `module` in place of the linked engine. */
sqlite3 *open_database_loading(const char *path, const char *module);

void close_database(sqlite3 *db);

/* These take sqlite3_mprintf's formats. Only try_sql survives an error. */
int try_sql(sqlite3 *db, const char *format, ...);
void run_sql(sqlite3 *db, const char *format, ...);
int64_t query_number(sqlite3 *db, const char *format, ...);

/* The number of files in a directory; 0 if it is missing. */
int64_t count_files(const char *directory);

/* A number below `bound`, from a sequence that `state` seeds. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
