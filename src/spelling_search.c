/* Finds the rows that spell a given number oddly, reading only the segments that hold such rows. */
#include "spelling.h"
#include "store.h"

#include <math.h>
#include <stdlib.h>

/* Wide enough for any difference between our reading of a number and SQLite's. */
#define TOLERANCE 1e-12
#define TINY 1e-290
#define HUGE_NUMBER 1e300

typedef struct {
  const double *numbers; /* ascending */
  size_t count;
  hb_keyset *rows;
} search;

static double clamp(double number) {
  return fmax(fmin(number, HUGE_NUMBER), -HUGE_NUMBER);
}

static int compare_numbers(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int compare_roughly(const void *a, const void *b) {
  double x = clamp(*(const double *)a);
  double y = clamp(*(const double *)b);
  return fabs(x - y) <= fabs(x) * TOLERANCE + TINY ? 0 : compare_numbers(a, b);
}

static int search_source(const search *s, hb_source *source) {
  static const uint8_t numbers_end[1 + HB_PADDING] = {HB_NUMBERS_END};
  hb_range range = {hb_key_first, {numbers_end, 1}};
  HB_TRY(hb_source_first_row(source, &range));
  while (source->has_row && hb_key_compare(source->row, range.high) < 0) {
    double number;
    if (hb_key_spelling(source->row) & HB_SPELLS_ODDLY && hb_parse_number(source->row, &number) &&
        bsearch(&number, s->numbers, s->count, sizeof number, compare_roughly))
      HB_TRY(hb_keyset_add_point(s->rows, source->row));
    HB_TRY(hb_source_next_row(source));
  }
  return SQLITE_OK;
}

static int search_family(const search *s, const hb_state *state, size_t index, hb_source *source) {
  const hb_family *family = &state->version->families[index];
  for (size_t i = 0; i < family->count; i++) {
    source->run = &family->runs[i];
    HB_TRY(search_source(s, source));
  }
  if (!(state->memstore->spellings & HB_SPELLS_ODDLY)) return SQLITE_OK;
  HB_TRY(hb_memstore_link(state->memstore));
  source->run = NULL;
  source->family = index;
  return search_source(s, source);
}

int hb_store_add_odd_spellings(hb_store *store, double *numbers, size_t count, hb_keyset *rows) {
  const hb_state *state = &store->state;
  qsort(numbers, count, sizeof *numbers, compare_numbers);
  search s = {numbers, count, rows};
  hb_source source = {
      .spellings = HB_SPELLS_ODDLY, .memstore = state->memstore, .visible = state->memstore->count};
  int rc = SQLITE_OK;
  for (size_t i = 0; rc == SQLITE_OK && i < state->version->options.family_count; i++)
    rc = search_family(&s, state, i, &source);
  hb_source_free(&source);
  return rc;
}
