/* Loading stores and timing operations on them. Every answer is checked. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "engine.h"
#include "operations.h"

enum { MOST_ENGINES = 12, TRANSACTION_CELLS = 10000 };

/* A figure that was not measured is NAN. */
typedef struct {
  double ns_per_cell, slowest_transaction_ms, disk_bytes_per_cell, heap_mb;
} load_figures;

/* Gives the store a directory, which is emptied unless --reuse was given. It stays closed. */
void engine_place(engine *store, const char *group, const dataset *data);
void engine_open(engine *store);
void engine_close(engine *store);
/* Closes the store and, unless --reuse was given, removes its files. */
void engine_discard(engine *store);

/* Nanoseconds for the whole batch. */
double run_batch(engine *store, const batch *work);

/* Reads the whole store once, which checks it and warms its caches. */
void scan_all(engine *store, dataset *data);

/* Loads a placed store unless it already has files, closes it, and leaves it open and warm.
 * `after_each` is SQL to run after each transaction, or NULL. */
load_figures load(engine *store, dataset *data, size_t transaction_cells, const char *after_each);

/* Nanoseconds per unit for each store. The stores take turns, round by round, on the same requests.
 * Reads give the median round, after one that warms up; writes give the mean, so that a flush or a
 * checkpoint in any round counts. */
void time_operation(const operation *op, engine *stores, size_t count, dataset *data, double *ns);

#endif
