/* The stores under test, behind one interface. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "batch.h"

#include <sqlite3.h>

typedef enum { ENGINE_HBLOOM, ENGINE_BTREE, ENGINE_FLOOR, ENGINE_ROCKSDB } engine_kind;

typedef struct engine engine;

typedef struct {
  /* Creates the store if it is not there. */
  void (*open)(engine *store);
  void (*begin)(engine *store);
  answer (*run)(engine *store, const batch *work, const request *asked);
  void (*commit)(engine *store);
  /* Finishes any background work first. */
  void (*close)(engine *store);
} engine_driver;

struct engine {
  const char *name;
  engine_kind kind;
  const char *options; /* hbloom's table options */
  const char *setup;   /* SQL for each new connection */

  const engine_driver *driver;
  data_shape shape;
  char *directory, *database;
  void *state;
};

extern const engine_driver sql_driver, rocksdb_driver;

#define EVERYTHING_CACHED "PRAGMA cache_size=-8000000; PRAGMA mmap_size=17179869184;"

/* For stores that are reached through SQL. */
void sql_execute(engine *store, const char *sql);
double sql_number(engine *store, const char *sql);

/* Both results are released with sqlite3_free. */
char *schema_sql(const engine *store);
char *request_sql(const engine *store, request_kind kind);

/* The module `floor`, whose every query yields `floor_rows` copies of one cell. */
extern const sqlite3_module floor_module;
extern uint64_t floor_rows;

#endif
