/* The main table: every engine on the standard shape, and hbloom's ratios to the alternatives. */
#include "measure.h"
#include "report.h"
#include "settings.h"

#include <math.h>
#include <stdlib.h>

static const engine all_engines[] = {
    {"hbloom", ENGINE_HBLOOM, .options = NULL},
    {"rowcol", ENGINE_HBLOOM, .options = "bloom=ROWCOL"},
    {"rowprefix", ENGINE_HBLOOM, .options = "bloom=ROWPREFIX, prefix_length=12"},
    {"none", ENGINE_HBLOOM, .options = "bloom=NONE"},
    {"files", ENGINE_HBLOOM, .options = "bloom=ROWCOL, storage=files"},
    {"zstd", ENGINE_HBLOOM, .options = "bloom=ROWCOL, storage=files, compression=ZSTD"},
    {"floor", .kind = ENGINE_FLOOR},
    {"cached", ENGINE_BTREE, .setup = EVERYTHING_CACHED},
    {"btree", .kind = ENGINE_BTREE},
#ifdef HAVE_ROCKSDB
    {"rocksdb", .kind = ENGINE_ROCKSDB},
#endif
};

static const char *const reads[] = {"hit", "miss", "column-miss", "row", "in", "scan"};
enum { READS = COUNT(reads), LOAD = READS, SLOWEST, DISK, HEAP, LINES };

typedef struct {
  engine stores[MOST_ENGINES];
  size_t count;
  const char *labels[LINES]; /* NULL where the line was not measured */
  double figures[LINES][MOST_ENGINES];
} results;

static double figure(const results *all, int line, const char *name) {
  for (size_t i = 0; all->labels[line] && i < all->count; i++) {
    if (strcmp(all->stores[i].name, name) == 0) return all->figures[line][i];
  }
  return NAN;
}

static void load_column(results *all, size_t column, dataset *data) {
  engine *store = &all->stores[column];
  const engine *previous = column ? store - 1 : NULL;
  if (settings.share_btree && store->kind == ENGINE_BTREE && previous &&
      previous->kind == ENGINE_BTREE)
    run_program((const char *[]){"cp", previous->database, store->database, NULL}, "/dev/null");
  load_figures loaded = load(store, data, TRANSACTION_CELLS, NULL);
  bool stores_data = store->kind != ENGINE_FLOOR;
  all->figures[LOAD][column] = loaded.ns_per_cell;
  all->figures[SLOWEST][column] = loaded.slowest_transaction_ms;
  all->figures[DISK][column] = stores_data ? loaded.disk_bytes_per_cell : NAN;
  all->figures[HEAP][column] = stores_data ? loaded.heap_mb : NAN;
}

/* A system may drop the pages of files left idle, so the B-trees' long loads come first, and every
 * store is warmed again at the end. */
static void load_all(results *all, dataset *data) {
  for (size_t i = 0; i < COUNT(all_engines); i++) {
    if (!listed(settings.engines, all_engines[i].name)) continue;
    engine *store = &all->stores[all->count++];
    *store = all_engines[i];
    if (!store->options) store->options = settings.table_options;
    engine_place(store, "main", data);
  }
  for (size_t i = 0; i < all->count; i++)
    if (all->stores[i].kind != ENGINE_HBLOOM) load_column(all, i, data);
  for (size_t i = all->count; i-- > 0;)
    if (all->stores[i].kind == ENGINE_HBLOOM) load_column(all, i, data);
  for (size_t i = 0; i < all->count; i++)
    scan_all(&all->stores[i], data);
  all->labels[LOAD] = "scattered load, per cell";
  all->labels[SLOWEST] = "slowest transaction of the load, ms";
  all->labels[DISK] = "disk, bytes per cell";
  all->labels[HEAP] = "peak heap, MB";
}

static void print_ratio(const results *all, int line, const char *name) {
  double own = figure(all, line, name);
  if (isnan(own)) return;
  char *label = text("%s (%s)", all->labels[line], name);
  print_row(label,
            (double[]){figure(all, line, "cached") / own, figure(all, line, "rocksdb") / own,
                       figure(all, line, "floor") / own},
            3);
  free(label);
}

static void print_ratios(const results *all) {
  print_heading("Each alternative's figure divided by hbloom's: above 1, hbloom is better");
  print_columns((const char *[]){"", "cached", "rocksdb", "floor"}, 4, 1);
  for (int line = 0; line <= DISK; line++) {
    print_ratio(all, line, "rowcol");
    if (line == LOAD || line == DISK) print_ratio(all, line, "files");
  }
  print_ratio(all, DISK, "zstd");
}

static void draw(const results *all, size_t cells) {
  static const char *const names[CHART_SERIES] = {"rowcol", "cached", "rocksdb", "floor"};
  static const char *const series[CHART_SERIES] = {"hbloom", "cached B-tree", "RocksDB",
                                                   "SQL alone"};
  chart_group groups[LINES];
  size_t count = 0;
  for (int line = 0; line <= LOAD; line++) {
    if (!all->labels[line]) continue;
    groups[count].label = all->labels[line];
    for (int i = 0; i < CHART_SERIES; i++)
      groups[count].ns[i] = figure(all, line, names[i]);
    count++;
  }
  char *title = text("Nanoseconds at %zu cells, bloom=ROWCOL; shorter is faster", cells);
  write_chart(settings.chart, title, series, groups, count);
  free(title);
}

void section_main(void) {
  CHECK_NAMES(settings.engines, all_engines);
  dataset *data = dataset_new((data_shape){0}, settings.cells);
  results all = {0};
  load_all(&all, data);
  for (int line = 0; line < READS; line++) {
    if (!listed(settings.operations, reads[line])) continue;
    const operation *op = operation_named(reads[line]);
    time_operation(op, all.stores, all.count, data, all.figures[line]);
    all.labels[line] = op->label;
  }

  print_heading("%zu cells, in nanoseconds unless stated", data->cells);
  const char *names[MOST_ENGINES + 1] = {""};
  for (size_t i = 0; i < all.count; i++)
    names[i + 1] = all.stores[i].name;
  print_columns(names, all.count + 1, 1);
  for (int line = 0; line < LINES; line++) {
    if (all.labels[line]) print_row(all.labels[line], all.figures[line], all.count);
  }
  if (listed(settings.engines, "rowcol") && all.count > 1) print_ratios(&all);
  if (settings.chart) draw(&all, data->cells);

  for (size_t i = 0; i < all.count; i++)
    engine_discard(&all.stores[i]);
  dataset_free(data);
}
