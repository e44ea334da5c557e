/* What the filters buy when 16 segments all span the whole key range. */
#include "measure.h"
#include "report.h"
#include "settings.h"

#include <stdlib.h>

enum { SEGMENTS = 16, TYPES = 3, COLD_READS = 100, COLD_ROUNDS = 3 };

#define UNMERGED ", auto_compact=off, flush_size='256MB'"

static double blocks_per_read(const operation *op, engine *store, dataset *data) {
  batch work = {0};
  operation_build(op, &work, data, settings.reads / 10);
  sql_execute(store, "INSERT INTO t(t) VALUES ('reset-stats')");
  run_batch(store, &work);
  double blocks =
      sql_number(store, "SELECT value FROM hbloom_stats('t') WHERE name = 'blocks_read'");
  blocks /= (double)work.units;
  batch_free(&work);
  return blocks;
}

/* The first few reads of a new connection whose files are not in the page cache. */
static double cold_us(const operation *op, engine *store, dataset *data) {
  double samples[COLD_ROUNDS];
  batch work = {0};
  for (int round = 0; round < COLD_ROUNDS; round++) {
    engine_close(store);
    evict_directory(store->directory);
    engine_open(store);
    operation_build(op, &work, data, COLD_READS * op->cost);
    samples[round] = run_batch(store, &work) / (double)work.units / 1e3;
  }
  batch_free(&work);
  return median(samples, COLD_ROUNDS);
}

static void print_figures(const operation *op, const char *unit, const double *figures) {
  char *label = text("%s, %s", op->label, unit);
  print_row(label, figures, TYPES);
  free(label);
}

void section_filters(void) {
  engine stores[TYPES] = {
      {"none", ENGINE_HBLOOM, .options = "bloom=NONE" UNMERGED},
      {"row", ENGINE_HBLOOM, .options = "bloom=ROW" UNMERGED},
      {"rowcol", ENGINE_HBLOOM, .options = "bloom=ROWCOL" UNMERGED},
  };
  dataset *data = dataset_new((data_shape){0}, settings.cells);
  double figures[TYPES];
  for (int i = 0; i < TYPES; i++) {
    engine_place(&stores[i], "filters", data);
    load(&stores[i], data, (data->cells + SEGMENTS - 1) / SEGMENTS,
         "INSERT INTO t(t) VALUES ('flush')");
    figures[i] = sql_number(&stores[i], "SELECT count(*) FROM hbloom_segments('t')");
  }
  print_heading("%zu cells in %d overlapping flushes", data->cells, SEGMENTS);
  print_columns((const char *[]){"", "NONE", "ROW", "ROWCOL"}, TYPES + 1, 1);
  print_row("segments", figures, TYPES);
  for (const operation *op = operations; op < operations + operation_count; op++) {
    if (!listed("hit,miss,column-miss,row", op->name)) continue;
    if (!listed(settings.operations, op->name)) continue;
    time_operation(op, stores, TYPES, data, figures);
    print_figures(op, "warm, ns", figures);
    for (int i = 0; i < TYPES; i++)
      figures[i] = blocks_per_read(op, &stores[i], data);
    print_figures(op, "blocks read", figures);
    for (int i = 0; i < TYPES; i++) {
      figures[i] = cold_us(op, &stores[i], data);
      scan_all(&stores[i], data);
    }
    print_figures(op, "cold, µs", figures);
  }
  for (int i = 0; i < TYPES; i++)
    engine_discard(&stores[i]);
  dataset_free(data);
}
