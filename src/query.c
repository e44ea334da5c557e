#include "query.h"

#include <stdlib.h>

void hb_keyset_begin_points(hb_keyset *set) {
  set->count = set->bytes.size = set->committed = 0;
  set->points = true;
}

static int reserve_items(hb_keyset *set, size_t count) {
  if (count <= set->capacity) return SQLITE_OK;
  return hb_array_reserve(&set->owned, &set->capacity, count, sizeof *set->owned);
}

int hb_keyset_commit_point(hb_keyset *set) {
  HB_TRY(reserve_items(set, set->count + 1));
  set->owned[set->count++].low.size = set->bytes.size - set->committed;
  set->committed = set->bytes.size;
  return SQLITE_OK;
}

int hb_keyset_add_point(hb_keyset *set, hb_slice key) {
  HB_TRY(hb_buffer_append(&set->bytes, key.data, key.size));
  return hb_keyset_commit_point(set);
}

static int compare_points(const void *a, const void *b) {
  return hb_key_compare(((const hb_range *)a)->low, ((const hb_range *)b)->low);
}

static void sort_points(hb_keyset *set) {
  qsort(set->owned, set->count, sizeof *set->owned, compare_points);
  size_t kept = 1;
  for (size_t i = 1; i < set->count; i++)
    if (compare_points(&set->owned[kept - 1], &set->owned[i])) set->owned[kept++] = set->owned[i];
  set->count = kept;
}

void hb_keyset_finish_points(hb_keyset *set) {
  const uint8_t *at = set->bytes.data;
  bool ascending = true;
  for (size_t i = 0; i < set->count; i++) {
    set->owned[i].low.data = at;
    at += set->owned[i].low.size;
    if (i && ascending) ascending = compare_points(&set->owned[i - 1], &set->owned[i]) < 0;
  }
  if (!ascending) sort_points(set);
  set->items = set->owned;
}

static hb_slice keep_key(hb_keyset *set, hb_slice key) {
  if (key.data == hb_key_end.data) return key;
  uint8_t *copy = set->bytes.data + set->bytes.size;
  if (key.size) memcpy(copy, key.data, key.size);
  set->bytes.size += key.size;
  return (hb_slice){copy, key.size};
}

int hb_keyset_ranges(hb_keyset *set, const hb_range *ranges, size_t count) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    size += ranges[i].low.size + ranges[i].high.size;
  set->count = set->bytes.size = 0;
  set->points = false;
  HB_TRY(hb_buffer_reserve(&set->bytes, size));
  HB_TRY(reserve_items(set, count));
  for (size_t i = 0; i < count; i++) {
    if (hb_slice_compare(ranges[i].low, ranges[i].high) >= 0) continue;
    set->owned[set->count].low = keep_key(set, ranges[i].low);
    set->owned[set->count++].high = keep_key(set, ranges[i].high);
  }
  set->items = set->owned;
  return SQLITE_OK;
}

bool hb_keyset_contains(const hb_keyset *set, hb_slice key) {
  if (set->items == &hb_every_key) return true;
  for (size_t i = 0; i < set->count; i++) {
    int order = hb_key_compare(key, set->items[i].low);
    if (order <= 0) return order == 0;
    if (!set->points && hb_key_compare(key, set->items[i].high) < 0) return true;
  }
  return false;
}

void hb_keyset_free(hb_keyset *set) {
  sqlite3_free(set->owned);
  hb_buffer_free(&set->bytes);
}

void hb_query_reset(hb_query *query) {
  hb_keyset_everything(&query->rows);
  hb_keyset_everything(&query->families);
  hb_keyset_everything(&query->columns);
  query->min_ts = 0;
  query->max_ts = query->max_version = INT64_MAX;
  query->order = 0;
  query->unranked = false;
}

void hb_query_free(hb_query *query) {
  hb_keyset_free(&query->rows);
  hb_keyset_free(&query->families);
  hb_keyset_free(&query->columns);
}
