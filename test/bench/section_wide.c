/* Other shapes of data and work: hbloom beside the cached B-tree. */
#include "clients.h"
#include "report.h"
#include "settings.h"

#include <math.h>
#include <stdlib.h>

enum { BTREE, HBLOOM, PAIR };
enum { LOAD_TRANSACTIONS = 10, MOST_VALUE_BYTES = 1 << 30 };

typedef struct wide_case wide_case;
typedef void case_runner(const wide_case *self, engine *pair, dataset *data);

struct wide_case {
  const char *name;
  case_runner *run;
  const char *operations; /* run in the order of the table in operations.c */
  data_shape shape;
  const char *options, *setup;
};

static void print_pair(const wide_case *self, const char *what, const double *ns) {
  char *label = text("%-14s | %-38s", self->name, what);
  print_row(label, (double[]){ns[BTREE], ns[HBLOOM], ns[BTREE] / ns[HBLOOM]}, 3);
  free(label);
}

static void load_pair(const wide_case *self, engine *pair, dataset *data) {
  size_t transaction = MAX(data->cells / LOAD_TRANSACTIONS, TRANSACTION_CELLS);
  double ns[PAIR];
  for (int i = 0; i < PAIR; i++)
    ns[i] = load(&pair[i], data, transaction, NULL).ns_per_cell;
  print_pair(self, "load, per cell", ns);
}

static void time_operations(const wide_case *self, engine *pair, dataset *data) {
  for (const operation *op = operations; op < operations + operation_count; op++) {
    if (!listed(self->operations, op->name) || !listed(settings.operations, op->name)) continue;
    double ns[PAIR];
    time_operation(op, pair, PAIR, data, ns);
    print_pair(self, op->label, ns);
    for (int i = 0; op->writes && i < PAIR; i++)
      scan_all(&pair[i], data);
  }
}

static void run_plain(const wide_case *self, engine *pair, dataset *data) {
  load_pair(self, pair, data);
  time_operations(self, pair, data);
}

static void run_purged(const wide_case *self, engine *pair, dataset *data) {
  load_pair(self, pair, data);
  batch work = {0};
  build_purge(&work, data);
  double ns[PAIR];
  for (int i = 0; i < PAIR; i++) {
    ns[i] = run_batch(&pair[i], &work) / (double)work.units;
    scan_all(&pair[i], data);
  }
  batch_free(&work);
  print_pair(self, "DELETE nine rows in ten, per row", ns);
  time_operations(self, pair, data);
}

static void run_import(const wide_case *self, engine *pair, dataset *data) {
  double ns[PAIR];
  for (int i = 0; i < PAIR; i++)
    ns[i] = time_shell_import(&pair[i], data);
  print_pair(self, "`.import`, per cell", ns);
}

static void run_python(const wide_case *self, engine *pair, dataset *data) {
  double loading[PAIR], lookup[PAIR];
  for (int i = 0; i < PAIR; i++)
    time_python(&pair[i], data, &loading[i], &lookup[i]);
  print_pair(self, "executemany, per cell", loading);
  print_pair(self, "cell hit", lookup);
}

/* An ordinary table has no counterpart. */
static void run_export(const wide_case *self, engine *pair, dataset *data) {
  load(&pair[HBLOOM], data, TRANSACTION_CELLS, NULL);
  double ns[PAIR] = {[BTREE] = NAN, [HBLOOM] = time_hfile_export(&pair[HBLOOM], data)};
  print_pair(self, "`hfile_export`, per cell", ns);
}

#define READS "hit,miss,row,scan"
#define ALL_READS READS ",column-miss,in,range,range-desc,page,scan-desc,count"
#define WRITES "update,delete,autocommit,mixed,alternate,alternate-two"
/* Gives hbloom room for all its blocks, as the B-tree has for its pages. */
#define LARGE_CACHE "SELECT hbloom_config('cache_size', 8000000000);"

static const wide_case cases[] = {
    {"standard", run_plain, .operations = ALL_READS},
    {"writes", run_plain, .operations = WRITES},
    {"unihan", run_plain, READS, .shape = {.keys = KEYS_UNIHAN}},
    {"urls", run_plain, READS, .shape = {.keys = KEYS_URL}},
    {"uuids", run_plain, READS, .shape = {.keys = KEYS_UUID}},
    {"integers", run_plain, READS, .shape = {.keys = KEYS_INTEGER, .sorted = true},
     .options = "row_type=INTEGER"},
    {"one-column", run_plain, READS, .shape = {.columns = 1}},
    {"5000-columns", run_plain, "hit,miss,column-miss,long-row,scan", .shape = {.columns = 5000}},
    {"4kb-values", run_plain, READS, .shape = {.value_size = LARGEST_VALUE}},
    {"zipfian", run_plain, "hit,row", .shape = {.zipfian = true}},
    {"sorted", run_plain, READS, .shape = {.sorted = true}},
    {"after-deletes", run_purged, .operations = "hit,any,row,range,scan,count"},
    {"100-versions", run_plain, "latest,as-of,history,scan",
     .shape = {.layout = LAYOUT_VERSIONS, .columns = 100}, .options = "versions=ALL"},
    {"mmap-off", run_plain, READS, .setup = LARGE_CACHE "SELECT hbloom_config('mmap', 'off')"},
    {"lz4", run_plain, READS, .options = "compression=LZ4", .setup = LARGE_CACHE},
    {"zstd", run_plain, READS, .options = "compression=ZSTD", .setup = LARGE_CACHE},
    {"view-10", run_plain, "row,in,scan", .shape = {.layout = LAYOUT_VIEW}},
    {"view-20-of-200", run_plain, "row,in,scan", .shape = {.layout = LAYOUT_VIEW, .columns = 200}},
    {"shell", .run = run_import},
    {"python", .run = run_python},
    {"export", .run = run_export},
};

static void run_case(const wide_case *self) {
  size_t cells = MIN(settings.wide_cells, MOST_VALUE_BYTES / MAX(self->shape.value_size, 1));
  dataset *data = dataset_new(self->shape, cells);
  const char *own = self->options ? self->options : "", *extra = settings.table_options;
  char *options = text("%s%s%s", own, *own && *extra ? ", " : "", extra);
  engine pair[PAIR] = {
      [BTREE] = {"cached", ENGINE_BTREE, .setup = EVERYTHING_CACHED},
      [HBLOOM] = {"hbloom", ENGINE_HBLOOM, options, .setup = self->setup},
  };
  for (int i = 0; i < PAIR; i++)
    engine_place(&pair[i], self->name, data);
  self->run(self, pair, data);
  for (int i = 0; i < PAIR; i++)
    engine_discard(&pair[i]);
  free(options);
  dataset_free(data);
}

void section_wide(void) {
  CHECK_NAMES(settings.cases, cases);
  print_heading("Other workloads at up to %zu cells, in nanoseconds", settings.wide_cells);
  print_columns((const char *[]){"case", "operation", "cached", "hbloom", "times faster"}, 5, 2);
  for (size_t i = 0; i < COUNT(cases); i++) {
    if (!listed(settings.cases, cases[i].name)) continue;
    /* hbloom_config is for the process, so no case may run in another's. */
    if (in_child_process()) {
      run_case(&cases[i]);
      finish(0);
    }
  }
}
