#include "measure.h"
#include "settings.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_SCAN_ROUNDS = 3, SMALL_TABLE = 1000000 };

void engine_place(engine *store, const char *group, const dataset *data) {
  store->driver = &sql_driver;
#ifdef HAVE_ROCKSDB
  if (store->kind == ENGINE_ROCKSDB) store->driver = &rocksdb_driver;
#endif
  store->shape = data->shape;
  store->directory = text("%s/%s-%zu-%s", settings.directory, group, data->cells, store->name);
  store->database = text("%s/bench.db", store->directory);
  if (!settings.reuse) remove_directory(store->directory);
  make_directory(store->directory);
}

void engine_open(engine *store) {
  store->driver->open(store);
}

void engine_close(engine *store) {
  store->driver->close(store);
  store->state = NULL;
}

void engine_discard(engine *store) {
  if (store->state) engine_close(store);
  if (!settings.reuse) remove_directory(store->directory);
  free(store->directory);
  free(store->database);
}

double run_batch(engine *store, const batch *work) {
  double start = now_ns();
  if (!work->autocommit) store->driver->begin(store);
  for (size_t i = 0; i < work->request_count; i++) {
    const request *asked = &work->requests[i];
    answer got = store->driver->run(store, work, asked);
    if (got.rows != asked->expected.rows ||
        (got.digest != asked->expected.digest && store->kind != ENGINE_FLOOR)) {
      die("%s gave a wrong answer (%zu rows for %zu) to request %zu: %.200s", store->directory,
          (size_t)got.rows, (size_t)asked->expected.rows, i, request_sql(store, asked->kind));
    }
  }
  if (!work->autocommit) store->driver->commit(store);
  return now_ns() - start;
}

void scan_all(engine *store, dataset *data) {
  batch work = {0};
  operation_build(operation_named("scan"), &work, data, 1);
  run_batch(store, &work);
  batch_free(&work);
}

load_figures load(engine *store, dataset *data, size_t transaction_cells, const char *after_each) {
  load_figures figures = {NAN, NAN, NAN, NAN};
  batch work = {0};
  build_load(&work, data, 0, transaction_cells);
  /* SQLite's allocator knows its exact peak; resident memory also shows what bypasses it. */
  double resident_before = anonymous_bytes(true), resident_peak = resident_before;
  sqlite3_int64 allocated_before = sqlite3_memory_used();
  sqlite3_memory_highwater(true);

  bool fresh = directory_bytes(store->directory) == 0;
  if (fresh) {
    fprintf(stderr, "loading %s\n", store->directory);
    engine_open(store);
    double total = 0, slowest = 0;
    for (size_t first = 0; first < data->cells; first += transaction_cells) {
      build_load(&work, data, first, transaction_cells);
      double ns = run_batch(store, &work);
      if (after_each) sql_execute(store, after_each);
      total += ns;
      slowest = fmax(slowest, ns);
      resident_peak = fmax(resident_peak, anonymous_bytes(false));
    }
    engine_close(store);
    figures.ns_per_cell = total / (double)data->cells;
    figures.slowest_transaction_ms = slowest / 1e6;
    /* Or this store's write-back would slow the next one's load. */
    sync();
  }
  figures.disk_bytes_per_cell = directory_bytes(store->directory) / (double)data->cells;
  engine_open(store);
  scan_all(store, data);
  resident_peak = fmax(resident_peak, anonymous_bytes(false));
  double allocated = (double)(sqlite3_memory_highwater(false) - allocated_before);
  if (fresh) figures.heap_mb = fmax(allocated, resident_peak - resident_before) / (1 << 20);
  batch_free(&work);
  return figures;
}

void time_operation(const operation *op, engine *stores, size_t count, dataset *data, double *ns) {
  bool whole_table = op->cost == 0, long_scan = whole_table && data->cells > SMALL_TABLE;
  size_t rounds = long_scan ? MIN(settings.rounds, MOST_SCAN_ROUNDS) : settings.rounds;
  size_t warm_up = !op->writes && !whole_table;
  double *samples = resize(NULL, count * rounds, sizeof *samples), totals[MOST_ENGINES] = {0};
  batch work = {0};
  for (size_t round = 0; round < warm_up + rounds; round++) {
    if (round == 0 || !whole_table) operation_build(op, &work, data, settings.reads);
    for (size_t turn = 0; turn < count; turn++) {
      size_t i = (turn + round) % count;
      double sample = run_batch(&stores[i], &work) / (double)work.units;
      if (round < warm_up) continue;
      samples[i * rounds + round - warm_up] = sample;
      totals[i] += sample;
    }
  }
  for (size_t i = 0; i < count; i++)
    ns[i] = op->writes ? totals[i] / (double)rounds : median(&samples[i * rounds], rounds);
  batch_free(&work);
  free(samples);
}
