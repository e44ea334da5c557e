/* The data: cells numbered in key order, each a pure function of its number, and a record of which
 * have since been rewritten or deleted. */
#ifndef BENCH_DATASET_H
#define BENCH_DATASET_H

#include "support.h"

typedef enum { DATUM_TEXT, DATUM_BLOB, DATUM_INTEGER } datum_type;

/* An integer is the 8 bytes of an int64_t. */
typedef struct {
  const void *data;
  uint32_t size;
  datum_type type;
} datum;

typedef enum { KEYS_HEX, KEYS_URL, KEYS_UUID, KEYS_INTEGER, KEYS_UNIHAN } key_style;

typedef enum {
  LAYOUT_CELLS,
  LAYOUT_VERSIONS, /* a row's cells are versions of one column; the "qualifier" is the timestamp */
  LAYOUT_VIEW,     /* a row's cells are the columns of one SQL row */
} data_layout;

/* All zeroes is the standard shape: 20-byte row keys, 10 columns, 32-byte values, scattered. */
typedef struct {
  key_style keys;
  data_layout layout;
  size_t columns, value_size;
  bool sorted, zipfian;
} data_shape;

enum { LARGEST_VALUE = 4096, VIEW_COLUMNS_READ = 20 };

typedef struct {
  const char *row, *qualifier, *value;
  size_t row_number;
} unihan_cell;

typedef struct {
  data_shape shape;
  size_t cells, rows;
  uint16_t *rewrites;
  bool *deleted;
  uint64_t draws;
  unihan_cell *unihan;
  size_t *unihan_row_starts;
  char *unihan_text;
  char row_bytes[128], qualifier_bytes[8], value_bytes[LARGEST_VALUE];
} dataset;

/* Holds about `cells` cells: whole rows, and at least two. */
dataset *dataset_new(data_shape shape, size_t cells);
void dataset_free(dataset *data);

size_t dataset_row_of(const dataset *data, size_t cell);
/* `row` may be data->rows, which gives data->cells. */
size_t dataset_first_cell(const dataset *data, size_t row);

/* Each result lasts until the same function is called again. With `absent` it is a key that is
 * never written and sorts beside the real one. */
datum dataset_row(dataset *data, size_t row, bool absent);
datum dataset_qualifier(dataset *data, size_t cell, bool absent);
datum dataset_value(dataset *data, size_t cell);

/* A repeatable random number below `limit`. */
size_t dataset_draw(dataset *data, size_t limit);
size_t dataset_draw_live_cell(dataset *data);

/* A fixed random-looking permutation of 0 .. count-1. */
size_t scatter(size_t index, size_t count);

#endif
