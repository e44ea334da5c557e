#include "operations.h"

#include <assert.h>

enum { RANGE_ROWS = 10 };
enum { WITH_ROW = 1, WITH_QUALIFIER = 2, WITH_KEYS = WITH_ROW | WITH_QUALIFIER };

static uint64_t hash_datum(uint64_t hash, datum value) {
  return hash_column(hash, value.data, value.size);
}

static void expect_cell(request *asked, dataset *data, size_t cell, int keys) {
  if (data->deleted[cell]) return;
  uint64_t hash = 0;
  if (keys & WITH_ROW) hash = hash_datum(0, dataset_row(data, dataset_row_of(data, cell), false));
  if (keys & WITH_QUALIFIER) hash = hash_datum(hash, dataset_qualifier(data, cell, false));
  answer_add(&asked->expected, hash_datum(hash, dataset_value(data, cell)));
}

static void expect_view_row(request *asked, dataset *data, size_t row) {
  uint64_t hash = hash_datum(0, dataset_row(data, row, false));
  size_t step = MAX(data->shape.columns / VIEW_COLUMNS_READ, 1);
  for (size_t column = 0; column < data->shape.columns; column += step) {
    hash = hash_datum(hash, dataset_value(data, dataset_first_cell(data, row) + column));
  }
  answer_add(&asked->expected, hash);
}

static void expect_rows(request *asked, dataset *data, size_t first, size_t end, int keys) {
  if (data->shape.layout == LAYOUT_VIEW) {
    for (size_t row = first; row < end; row++)
      expect_view_row(asked, data, row);
    return;
  }
  for (size_t cell = dataset_first_cell(data, first); cell < dataset_first_cell(data, end); cell++)
    expect_cell(asked, data, cell, keys);
}

static request *add_for_row(batch *work, dataset *data, request_kind kind, size_t row) {
  request *asked = batch_add(work, kind);
  batch_bind(work, dataset_row(data, row, false));
  work->units++;
  return asked;
}

static request *add_for_cell(batch *work, dataset *data, request_kind kind, size_t cell) {
  request *asked = add_for_row(work, data, kind, dataset_row_of(data, cell));
  batch_bind(work, dataset_qualifier(data, cell, false));
  return asked;
}

static size_t draw_row(dataset *data) {
  return dataset_row_of(data, dataset_draw_live_cell(data));
}

static request *add_get(batch *work, dataset *data, size_t cell) {
  request *asked = add_for_cell(work, data, GET, cell);
  expect_cell(asked, data, cell, 0);
  return asked;
}

static void add_hit(batch *work, dataset *data) {
  add_get(work, data, dataset_draw_live_cell(data));
}

static void add_absent(batch *work, dataset *data, bool row_absent) {
  size_t cell = dataset_draw(data, data->cells);
  batch_add(work, GET);
  batch_bind(work, dataset_row(data, dataset_row_of(data, cell), row_absent));
  batch_bind(work, dataset_qualifier(data, cell, !row_absent));
  work->units++;
}

static void add_miss(batch *work, dataset *data) {
  add_absent(work, data, true);
}

static void add_column_miss(batch *work, dataset *data) {
  add_absent(work, data, false);
}

static void add_any_cell(batch *work, dataset *data) {
  add_get(work, data, dataset_draw(data, data->cells));
}

static void add_row(batch *work, dataset *data) {
  size_t row = draw_row(data);
  expect_rows(add_for_row(work, data, GET_ROW, row), data, row, row + 1, WITH_QUALIFIER);
}

/* One column of 500 distinct rows. A table with fewer rows has each named more than once. */
static void add_list(batch *work, dataset *data) {
  size_t rows = data->rows;
  assert(rows > 0);
  request *asked = batch_add(work, GET_MANY);
  size_t start = dataset_draw(data, rows), column = dataset_draw(data, data->shape.columns);
  for (size_t i = 0; i < KEYS_PER_LIST; i++) {
    /* Scattered twice, so that the rows of a list were not loaded together. */
    size_t row = scatter(scatter((start + i) % rows, rows), rows);
    batch_bind(work, dataset_row(data, row, false));
    if (i >= rows) continue;
    if (data->shape.layout == LAYOUT_VIEW) {
      expect_view_row(asked, data, row);
    } else {
      expect_cell(asked, data, dataset_first_cell(data, row) + column, WITH_ROW);
    }
  }
  if (data->shape.layout != LAYOUT_VIEW) batch_bind(work, dataset_qualifier(data, column, false));
  work->units += MIN(KEYS_PER_LIST, rows);
}

static void add_latest(batch *work, dataset *data) {
  size_t row = draw_row(data);
  request *asked = add_for_row(work, data, GET_LATEST, row);
  expect_cell(asked, data, dataset_first_cell(data, row + 1) - 1, 0);
}

static void add_as_of(batch *work, dataset *data) {
  size_t cell = dataset_draw_live_cell(data);
  request *asked = add_for_row(work, data, GET, dataset_row_of(data, cell));
  batch_bind(work, dataset_qualifier(data, cell, true));
  expect_cell(asked, data, cell, 0);
}

static void add_span(batch *work, dataset *data, request_kind kind, size_t rows) {
  size_t first = dataset_draw(data, data->rows), end = MIN(first + rows, data->rows);
  request *asked = add_for_row(work, data, kind, first);
  if (kind != PAGE) batch_bind(work, dataset_row(data, end - 1, false));
  expect_rows(asked, data, first, end, WITH_KEYS);
}

static void add_range(batch *work, dataset *data) {
  add_span(work, data, RANGE, RANGE_ROWS);
}

static void add_range_descending(batch *work, dataset *data) {
  add_span(work, data, RANGE_DESCENDING, RANGE_ROWS);
}

static void add_page(batch *work, dataset *data) {
  add_span(work, data, PAGE, PAGE_CELLS / data->shape.columns);
}

static void add_scan(batch *work, dataset *data) {
  request *asked = batch_add(work, SCAN);
  expect_rows(asked, data, 0, data->rows, WITH_KEYS);
  work->units += asked->expected.rows;
}

static void add_scan_descending(batch *work, dataset *data) {
  add_scan(work, data);
  work->requests[work->request_count - 1].kind = SCAN_DESCENDING;
}

static void add_count(batch *work, dataset *data) {
  int64_t live = 0;
  for (size_t cell = 0; cell < data->cells; cell++)
    live += !data->deleted[cell];
  answer_add(&batch_add(work, COUNT_CELLS)->expected, hash_column(0, &live, sizeof live));
  work->units += live;
}

static void add_write(batch *work, dataset *data, request_kind kind, size_t cell) {
  add_for_cell(work, data, kind, cell)->expected.rows = 1;
  batch_bind(work, dataset_value(data, cell));
}

static size_t add_rewrite(batch *work, dataset *data, request_kind kind) {
  size_t cell = dataset_draw_live_cell(data);
  data->rewrites[cell]++;
  add_write(work, data, kind, cell);
  return cell;
}

static void add_put(batch *work, dataset *data) {
  add_rewrite(work, data, PUT);
}

static void add_update(batch *work, dataset *data) {
  add_rewrite(work, data, UPDATE);
}

/* A small table would run out of cells, so a cell that is already gone is put back instead. */
static void add_delete(batch *work, dataset *data) {
  size_t cell = dataset_draw(data, data->cells);
  if (data->deleted[cell]) {
    add_write(work, data, PUT, cell);
  } else {
    add_for_cell(work, data, DELETE, cell)->expected.rows = 1;
  }
  data->deleted[cell] = !data->deleted[cell];
}

/* A write, then a read: half the time of the cell just written. */
static void add_alternation(batch *work, dataset *data) {
  size_t written = add_rewrite(work, data, PUT);
  add_get(work, data, dataset_draw(data, 2) ? written : dataset_draw_live_cell(data));
  work->units--;
}

static void add_alternation_on_two(batch *work, dataset *data) {
  add_alternation(work, data);
  work->requests[work->request_count - 1].second_connection = true;
}

const operation operations[] = {
    {"hit", "cell hit", add_hit, .cost = 1},
    {"miss", "cell miss, absent row", add_miss, .cost = 1},
    {"column-miss", "cell miss, absent column", add_column_miss, .cost = 1},
    {"any", "any cell ever written", add_any_cell, .cost = 1},
    {"row", "whole row", add_row, .cost = 2},
    {"long-row", "whole row", add_row, .cost = 1000},
    {"in", "`row IN` 500 keys, per key", add_list, .cost = KEYS_PER_LIST},
    {"latest", "latest version", add_latest, .cost = 2},
    {"as-of", "version as of a time", add_as_of, .cost = 2},
    {"history", "every version of a column", add_row, .cost = 20},
    {"range", "range of 10 rows", add_range, .cost = 20},
    {"range-desc", "range of 10 rows, descending", add_range_descending, .cost = 20},
    {"page", "100 cells from a key, by LIMIT", add_page, .cost = 20},
    {"scan", "full scan, per result row", add_scan, .cost = 0},
    {"scan-desc", "descending scan, per result row", add_scan_descending, .cost = 0},
    {"count", "count(*), per cell", add_count, .cost = 0},
    {"update", "UPDATE one cell", add_update, .cost = 10, .writes = true},
    {"delete", "DELETE one cell", add_delete, .cost = 10, .writes = true},
    {"autocommit", "one-cell autocommit write", add_put, 50, .writes = true, .autocommit = true},
    {"mixed", "write then read, in a transaction", add_alternation, .cost = 10, .writes = true},
    {"alternate", "write then read, autocommit", add_alternation, 50, .writes = true,
     .autocommit = true},
    {"alternate-two", "write then read on a second connection", add_alternation_on_two, 50,
     .writes = true, .autocommit = true},
};
const size_t operation_count = COUNT(operations);

const operation *operation_named(const char *name) {
  for (const operation *op = operations; op < operations + operation_count; op++) {
    if (strcmp(op->name, name) == 0) return op;
  }
  die("no operation is named %s", name);
}

void operation_build(const operation *op, batch *work, dataset *data, size_t reads) {
  batch_clear(work);
  work->autocommit = op->autocommit;
  size_t steps = op->cost ? MAX(reads / op->cost, 1) : 1;
  while (steps--)
    op->add(work, data);
}

/* Versions arrive oldest first, and a view is written a whole row at a time. */
static size_t cell_loaded_at(const dataset *data, size_t position) {
  size_t columns = data->shape.columns;
  assert(data->rows > 0 && columns > 0);
  if (data->shape.sorted) return position;
  switch (data->shape.layout) {
  case LAYOUT_VERSIONS:
    return scatter(position % data->rows, data->rows) * columns + position / data->rows;
  case LAYOUT_VIEW:
    return scatter(position / columns, data->rows) * columns + position % columns;
  default:
    return scatter(position, data->cells);
  }
}

void build_load(batch *work, dataset *data, size_t first, size_t cells) {
  batch_clear(work);
  size_t end = MIN(first + cells, data->cells);
  for (size_t position = first; position < end; position++) {
    size_t cell = cell_loaded_at(data, position);
    if (data->shape.layout != LAYOUT_VIEW) {
      add_write(work, data, PUT, cell);
    } else if (cell % data->shape.columns == 0) {
      add_for_row(work, data, PUT, dataset_row_of(data, cell))->expected.rows = 1;
      for (size_t column = 0; column < data->shape.columns; column++)
        batch_bind(work, dataset_value(data, cell + column));
    }
  }
}

void build_purge(batch *work, dataset *data) {
  batch_clear(work);
  for (size_t i = 0; i < data->rows * 9 / 10; i++) {
    size_t row = scatter(i, data->rows), columns = data->shape.columns;
    add_for_row(work, data, DELETE_ROW, row)->expected.rows = columns;
    memset(&data->deleted[dataset_first_cell(data, row)], true, columns);
  }
}
