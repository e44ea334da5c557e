#include "dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t noise(uint64_t number, uint64_t stream) {
  uint64_t words[] = {number, stream};
  return XXH3_64bits(words, sizeof words);
}

/* Each step is a bijection on `bits` bits; results past `count` go round again. */
size_t scatter(size_t index, size_t count) {
  int bits = 64 - __builtin_clzll(count);
  uint64_t mask = UINT64_MAX >> (64 - bits);
  do {
    for (int step = 0; step < 3; step++) {
      index = (index * 0x9e3779b97f4a7c15 + 1) & mask;
      index ^= index >> (bits / 2 + 1);
    }
  } while (index >= count);
  return index;
}

static int compare_unihan(const void *a, const void *b) {
  const unihan_cell *left = a, *right = b;
  int order = strcmp(left->row, right->row);
  return order ? order : strcmp(left->qualifier, right->qualifier);
}

static void read_unihan(dataset *data, size_t limit) {
  FILE *input = popen("bzcat /usr/share/unicode/Unihan_*.txt.bz2", "r");
  size_t capacity = 0, count = 0;
  ssize_t size = input ? getdelim(&data->unihan_text, &capacity, 0, input) : -1;
  if (size < 0 || pclose(input) != 0) die("cannot read Unihan: install unicode-data and bzip2");
  data->unihan = resize(NULL, (size_t)size / strlen("U+0000\tk\t\n"), sizeof *data->unihan);
  for (char *rest = data->unihan_text, *line; (line = strsep(&rest, "\n"));) {
    if (line[0] != 'U') continue;
    unihan_cell *cell = &data->unihan[count++];
    cell->row = strsep(&line, "\t");
    cell->qualifier = strsep(&line, "\t");
    cell->value = line;
    if (!line) die("Unihan has a line without three fields");
  }
  qsort(data->unihan, count, sizeof *data->unihan, compare_unihan);
  data->cells = MIN(count, limit);
  data->unihan_row_starts = resize(NULL, data->cells + 1, sizeof(size_t));
  for (size_t i = 0; i < data->cells; i++) {
    if (i == 0 || strcmp(data->unihan[i - 1].row, data->unihan[i].row) != 0) {
      data->unihan_row_starts[data->rows++] = i;
    }
    data->unihan[i].row_number = data->rows - 1;
  }
  data->unihan_row_starts[data->rows] = data->cells;
}

dataset *dataset_new(data_shape shape, size_t cells) {
  if (!shape.columns) shape.columns = 10;
  if (!shape.value_size) shape.value_size = 32;
  dataset *data = resize(NULL, 1, sizeof *data);
  *data = (dataset){.shape = shape};
  if (shape.keys == KEYS_UNIHAN) {
    read_unihan(data, cells);
  } else {
    data->rows = MAX(cells / shape.columns, 2);
    data->cells = data->rows * shape.columns;
  }
  data->rewrites = resize(NULL, data->cells, sizeof *data->rewrites);
  data->deleted = resize(NULL, data->cells, sizeof *data->deleted);
  memset(data->rewrites, 0, data->cells * sizeof *data->rewrites);
  memset(data->deleted, 0, data->cells * sizeof *data->deleted);
  return data;
}

void dataset_free(dataset *data) {
  free(data->rewrites);
  free(data->deleted);
  free(data->unihan);
  free(data->unihan_row_starts);
  free(data->unihan_text);
  free(data);
}

size_t dataset_row_of(const dataset *data, size_t cell) {
  return data->unihan ? data->unihan[cell].row_number : cell / data->shape.columns;
}

size_t dataset_first_cell(const dataset *data, size_t row) {
  return data->unihan ? data->unihan_row_starts[row] : row * data->shape.columns;
}

static void put_hex(char *out, uint64_t number) {
  for (int i = 15; i >= 0; i--, number >>= 4)
    out[i] = "0123456789abcdef"[number & 15];
}

static datum text_datum(const char *string) {
  return (datum){string, strlen(string), DATUM_TEXT};
}

static datum integer_datum(char *out, int64_t number) {
  return (datum){memcpy(out, &number, sizeof number), sizeof number, DATUM_INTEGER};
}

datum dataset_row(dataset *data, size_t row, bool absent) {
  char *out = data->row_bytes;
  /* A random point in the row's own slice of the 64-bit range: uniform, yet in row order. */
  uint64_t slot = 2 * row + absent, slot_width = UINT64_MAX / (2 * data->rows);
  uint64_t point = slot * slot_width + noise(slot, 0) % slot_width;
  switch (data->shape.keys) {
  case KEYS_HEX:
    put_hex(stpcpy(out, "user"), point);
    return (datum){out, 20, DATUM_TEXT};
  case KEYS_UUID: {
    uint64_t halves[] = {htobe64(point), noise(slot, 1)};
    return (datum){memcpy(out, halves, sizeof halves), sizeof halves, DATUM_BLOB};
  }
  case KEYS_INTEGER:
    return integer_datum(out, (int64_t)(absent ? data->rows + row : row));
  case KEYS_URL:
    snprintf(out, sizeof data->row_bytes,
             "https://www.example.com/catalogue/department-%04zu/shelf-%03zu/item-%09zu.html",
             row / 20000, row / 100 % 200, (size_t)slot);
    break;
  case KEYS_UNIHAN:
    snprintf(out, sizeof data->row_bytes, "%s%s", data->unihan[dataset_first_cell(data, row)].row,
             absent ? "!" : "");
    break;
  }
  return text_datum(out);
}

datum dataset_qualifier(dataset *data, size_t cell, bool absent) {
  if (data->unihan) return text_datum(absent ? "kMissing" : data->unihan[cell].qualifier);
  size_t slot = 2 * (cell % data->shape.columns) + absent;
  char *out = data->qualifier_bytes;
  if (data->shape.layout == LAYOUT_VERSIONS) {
    return integer_datum(out, 1700000000000 + 30000 * (int64_t)slot);
  }
  out[0] = 'c';
  for (int i = 5; i > 0; i--, slot /= 10)
    out[i] = (char)('0' + slot % 10);
  return (datum){out, 6, DATUM_TEXT};
}

/* 32-byte records, each with 64 random bits. */
datum dataset_value(dataset *data, size_t cell) {
  if (data->unihan) return text_datum(data->unihan[cell].value);
  static const char record[32] = "{\"id\":\"................\",\"ok\":1}";
  for (size_t at = 0; at < data->shape.value_size; at += sizeof record) {
    memcpy(data->value_bytes + at, record, sizeof record);
    put_hex(data->value_bytes + at + 7, noise(cell, (at + 1) << 16 | data->rewrites[cell]));
  }
  return (datum){data->value_bytes, data->shape.value_size, DATUM_TEXT};
}

size_t dataset_draw(dataset *data, size_t limit) {
  return noise(data->draws++, 2) % limit;
}

/* Rank k comes up in proportion to 1/k. */
static size_t draw_zipfian(dataset *data) {
  double fraction = (double)dataset_draw(data, 1 << 30) / (1 << 30);
  size_t rank = (size_t)pow((double)data->cells + 1, fraction) - 1;
  /* Scattered twice, so that rank says nothing of when a cell was loaded. */
  return scatter(scatter(MIN(rank, data->cells - 1), data->cells), data->cells);
}

size_t dataset_draw_live_cell(dataset *data) {
  size_t cell;
  do {
    cell = data->shape.zipfian ? draw_zipfian(data) : dataset_draw(data, data->cells);
  } while (data->deleted[cell]);
  return cell;
}
