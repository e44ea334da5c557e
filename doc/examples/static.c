/* hbloom linked into a program. After `make install`:
 *
 *   cc static.c $(pkg-config --cflags --libs hbloom) && ./a.out example.db */
#include <hbloom.h>
#include <stdio.h>

static const char script[] =
    "CREATE VIRTUAL TABLE IF NOT EXISTS users USING hbloom(bloom=ROWCOL);"
    "INSERT INTO users(row, qualifier, value) VALUES ('u1', 'city', 'Oslo'), ('u2', 'age', 41);"
    "INSERT INTO users(users) VALUES ('flush');"
    "SELECT value FROM users WHERE row = 'u1' AND qualifier = 'city';";

static int print_value(void *context, int count, char **values, char **names) {
  (void)context, (void)count, (void)names;
  return puts(values[0]) == EOF;
}

int main(int argc, char **argv) {
  sqlite3_auto_extension((void (*)(void))sqlite3_hbloom_init);

  sqlite3 *db;
  int rc = sqlite3_open(argc > 1 ? argv[1] : ":memory:", &db);
  if (rc == SQLITE_OK) rc = sqlite3_exec(db, script, print_value, NULL, NULL);
  if (rc != SQLITE_OK) fprintf(stderr, "%s\n", sqlite3_errmsg(db));
  sqlite3_close(db);
  return rc != SQLITE_OK;
}
