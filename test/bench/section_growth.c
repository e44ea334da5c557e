/* How hbloom's costs grow with ten times the data. */
#include "measure.h"
#include "report.h"
#include "settings.h"

enum { OPENINGS = 21 };

static double time_opening_us(engine *store, dataset *data) {
  double samples[OPENINGS];
  batch work = {0};
  for (int i = 0; i < OPENINGS; i++) {
    engine_close(store);
    operation_build(operation_named("hit"), &work, data, 1);
    double start = now_ns();
    engine_open(store);
    run_batch(store, &work);
    samples[i] = (now_ns() - start) / 1e3;
  }
  batch_free(&work);
  return median(samples, OPENINGS);
}

static void print_growth(const char *label, const double *figures) {
  print_row(label, (double[]){figures[0], figures[1], figures[1] / figures[0]}, 3);
}

void section_growth(void) {
  size_t sizes[] = {settings.cells / 10, settings.cells};
  double loading[2], hit[2], opening[2];
  for (int i = 0; i < 2; i++) {
    dataset *data = dataset_new((data_shape){0}, sizes[i]);
    engine store = {"rowcol", ENGINE_HBLOOM, .options = "bloom=ROWCOL"};
    engine_place(&store, "growth", data);
    loading[i] = load(&store, data, TRANSACTION_CELLS, NULL).ns_per_cell;
    time_operation(operation_named("hit"), &store, 1, data, &hit[i]);
    opening[i] = time_opening_us(&store, data);
    engine_discard(&store);
    dataset_free(data);
  }
  print_heading("From %zu to %zu cells, bloom=ROWCOL", sizes[0], sizes[1]);
  print_columns((const char *[]){"", "smaller", "larger", "growth"}, 4, 1);
  print_growth("open and first lookup, µs", opening);
  print_growth("cell hit, ns", hit);
  print_growth("scattered load, ns per cell", loading);
}
