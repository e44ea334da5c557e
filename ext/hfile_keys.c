#include "hfile_keys.h"

#include "hfile_sql.h"
#include "values.h"

#include <stdlib.h>

hb_hfile_key_test hb_hfile_keys_plan(sqlite3_index_info *plan, int index) {
  if (!plan->aConstraint[index].usable ||
      sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") != 0) {
    return HB_HFILE_KEY_UNUSABLE;
  }
  sqlite3_value *literal;
  switch (plan->aConstraint[index].op) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
  case SQLITE_INDEX_CONSTRAINT_IS:
    return sqlite3_vtab_in(plan, index, true) ? HB_HFILE_KEY_IN : HB_HFILE_KEY_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_GT:
  case SQLITE_INDEX_CONSTRAINT_GE:
    return HB_HFILE_KEY_ABOVE;
  case SQLITE_INDEX_CONSTRAINT_LT:
  case SQLITE_INDEX_CONSTRAINT_LE:
    return sqlite3_vtab_rhs_value(plan, index, &literal) == SQLITE_OK ? HB_HFILE_KEY_BELOW_LITERAL
                                                                      : HB_HFILE_KEY_BELOW;
  default:
    return HB_HFILE_KEY_UNUSABLE;
  }
}

/* A number can equal keys of many spellings ('42', '042', '42.0'), so it narrows nothing. */
static bool is_number(int type) {
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static int keep(hb_hfile_keys *keys, sqlite3_value *value, hb_slice *bytes) {
  HB_TRY(hb_buffer_reserve(&keys->values, sizeof(sqlite3_value *)));
  sqlite3_value *copy = sqlite3_value_dup(value);
  if (!copy) return SQLITE_NOMEM;
  HB_TRY(hb_buffer_append(&keys->values, (void *)&copy, sizeof(sqlite3_value *)));
  return hb_hfile_sql_bytes(copy, bytes);
}

/* Clears has_points if the value is not one key. */
static int add_point(hb_hfile_keys *keys, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  if (is_number(type)) keys->has_points = false;
  if (!keys->has_points || type == SQLITE_NULL) return SQLITE_OK;
  hb_hfile_range point = {.bounded = true};
  HB_TRY(keep(keys, value, &point.low));
  point.high = point.low;
  return hb_buffer_append(&keys->points, &point, sizeof point);
}

static int set_points(hb_hfile_keys *keys, hb_hfile_key_test test, sqlite3_value *values) {
  keys->has_points = true;
  keys->points.size = 0;
  if (test != HB_HFILE_KEY_IN) return add_point(keys, values);
  sqlite3_value *value;
  int rc = sqlite3_vtab_in_first(values, &value);
  for (; rc == SQLITE_OK; rc = sqlite3_vtab_in_next(values, &value)) {
    HB_TRY(add_point(keys, value));
  }
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

/* A bound from a column of numeric affinity makes SQLite compare number-like keys as numbers, which
 * are below all text. Such a column cannot be the source if the bound is itself like a number. */
static int widen_for_numbers(sqlite3_value *bound, hb_slice *high) {
  hb_slice past_digits = HB_LITERAL(":");
  if (hb_slice_compare(*high, past_digits) >= 0) return SQLITE_OK;
  hb_number number;
  HB_TRY(hb_value_number(bound, &number));
  if (!is_number(number.type)) *high = past_digits;
  return SQLITE_OK;
}

int hb_hfile_keys_constrain(hb_hfile_keys *keys, hb_hfile_key_test test, sqlite3_value *value,
                            bool utf8) {
  if (keys->has_points) return SQLITE_OK;
  int type = sqlite3_value_type(value);
  if (test == HB_HFILE_KEY_EQUAL || test == HB_HFILE_KEY_IN || type == SQLITE_NULL) {
    return set_points(keys, test, value);
  }
  if (is_number(type) || (type == SQLITE_TEXT && !utf8)) return SQLITE_OK;
  hb_hfile_range *range = type == SQLITE_TEXT ? &keys->texts : &keys->blobs;
  hb_slice bound;
  HB_TRY(keep(keys, value, &bound));
  if (test == HB_HFILE_KEY_ABOVE) {
    if (hb_slice_compare(bound, range->low) > 0) range->low = bound;
    keys->blobs_only |= type == SQLITE_BLOB;
    return SQLITE_OK;
  }
  if (test == HB_HFILE_KEY_BELOW && type == SQLITE_TEXT) HB_TRY(widen_for_numbers(value, &bound));
  if (!range->bounded || hb_slice_compare(bound, range->high) < 0) range->high = bound;
  range->bounded = true;
  return SQLITE_OK;
}

static int compare_points(const void *a, const void *b) {
  return hb_slice_compare(((const hb_hfile_range *)a)->low, ((const hb_hfile_range *)b)->low);
}

hb_hfile_ranges hb_hfile_keys_ranges(hb_hfile_keys *keys) {
  if (!keys->has_points) {
    /* SQL puts every BLOB after all TEXT, whereas in the files they are mixed. So the bounds on one
     * kind of key are of use only when the other kind is ruled out. */
    keys->span = keys->blobs_only      ? keys->blobs
                 : keys->texts.bounded ? keys->texts
                                       : (hb_hfile_range){0};
    return (hb_hfile_ranges){&keys->span, 1};
  }
  hb_hfile_range *points = (hb_hfile_range *)keys->points.data;
  size_t given = keys->points.size / sizeof *points;
  if (given > 1) qsort(points, given, sizeof *points, compare_points);
  size_t count = 0;
  for (size_t i = 0; i < given; i++) {
    if (!count || compare_points(&points[count - 1], &points[i])) points[count++] = points[i];
  }
  return (hb_hfile_ranges){points, count};
}

void hb_hfile_keys_clear(hb_hfile_keys *keys) {
  sqlite3_value **values = (sqlite3_value **)keys->values.data;
  for (size_t i = 0; i < keys->values.size / sizeof(sqlite3_value *); i++) {
    sqlite3_value_free(values[i]);
  }
  *keys = (hb_hfile_keys){.values = keys->values, .points = keys->points};
  keys->values.size = 0;
}

void hb_hfile_keys_free(hb_hfile_keys *keys) {
  hb_hfile_keys_clear(keys);
  hb_buffer_free(&keys->values);
  hb_buffer_free(&keys->points);
}
