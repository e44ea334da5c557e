/* Times a query through SQLite's C API, for Benchmark.java.
 *
 * Usage: client EXTENSION DATABASE SETUP QUERY REQUESTS ROUNDS
 * A round runs QUERY once for each line of the file REQUESTS, whose words are its parameters.
 * Prints the median round's nanoseconds, and a round's sum of integers and sizes of other values.
 */
#include "../bench/support.h"

#include <sqlite3.h>
#include <stdlib.h>

typedef struct {
  char words[2][32];
  int count;
} request;

static request *read_requests(const char *path, size_t *count) {
  FILE *file = fopen(path, "r");
  if (!file) die("cannot open %s", path);
  request *requests = NULL;
  for (char line[128]; fgets(line, sizeof line, file);) {
    requests = resize(requests, *count + 1, sizeof *requests);
    request *next = &requests[(*count)++];
    next->count = sscanf(line, "%31s %31s", next->words[0], next->words[1]);
  }
  close_file(file);
  if (!requests) die("%s has no requests", path);
  return requests;
}

static long long run(sqlite3_stmt *query, const request *parameters) {
  for (int i = 0; i < parameters->count; i++) {
    sqlite3_bind_text(query, i + 1, parameters->words[i], -1, SQLITE_STATIC);
  }
  int columns = sqlite3_column_count(query);
  long long sum = 0;
  while (sqlite3_step(query) == SQLITE_ROW) {
    for (int i = 0; i < columns; i++) {
      sqlite3_value *value = sqlite3_column_value(query, i);
      if (sqlite3_value_type(value) == SQLITE_INTEGER) {
        sum += sqlite3_value_int64(value);
      } else if (sqlite3_value_blob(value)) {
        sum += sqlite3_value_bytes(value);
      }
    }
  }
  if (sqlite3_reset(query)) die("%s", sqlite3_errmsg(sqlite3_db_handle(query)));
  return sum;
}

int main(int argc, char **argv) {
  if (argc != 7) die("usage: client EXTENSION DATABASE SETUP QUERY REQUESTS ROUNDS");
  size_t count = 0;
  request *requests = read_requests(argv[5], &count);
  size_t rounds = strtoul(argv[6], NULL, 10);
  sqlite3 *db;
  sqlite3_stmt *query;
  if (sqlite3_open_v2(argv[2], &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
      sqlite3_enable_load_extension(db, 1) || sqlite3_load_extension(db, argv[1], NULL, NULL) ||
      sqlite3_exec(db, argv[3], NULL, NULL, NULL) ||
      sqlite3_prepare_v2(db, argv[4], -1, &query, NULL)) {
    die("%s", sqlite3_errmsg(db));
  }
  double *times = resize(NULL, rounds, sizeof *times);
  long long sum = 0;
  for (size_t round = 0; round < rounds; round++) {
    sum = 0;
    double start = now_ns();
    for (size_t i = 0; i < count; i++) {
      sum += run(query, &requests[i]);
    }
    times[round] = now_ns() - start;
  }
  printf("%f %lld\n", median(times, rounds), sum);
  free(times);
  free(requests);
  sqlite3_finalize(query);
  return sqlite3_close(db);
}
