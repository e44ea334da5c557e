/* What a scan is asked for. */
#ifndef HB_QUERY_H
#define HB_QUERY_H

#include "cell.h"

/* Either ranges or single keys, each in an item's `low`; ascending and disjoint. */
typedef struct {
  const hb_range *items;
  size_t count;
  bool points;
  hb_range only; /* the item of a set of one point */
  hb_range *owned;
  size_t capacity;
  hb_buffer bytes;
  size_t committed; /* bytes that belong to items already */
} hb_keyset;

/* Every key. This also readies a keyset that is all zeroes. */
HB_INLINE void hb_keyset_everything(hb_keyset *set) {
  set->items = &hb_every_key;
  set->count = 1;
  set->points = false;
}

/* To build a set of points: begin; for each, append its key to `bytes` and commit; then finish. */
void hb_keyset_begin_points(hb_keyset *set);
int hb_keyset_commit_point(hb_keyset *set);
int hb_keyset_add_point(hb_keyset *set, hb_slice key);
void hb_keyset_finish_points(hb_keyset *set);

/* These copy the keys, which need no padding. Empty ranges are left out. */
HB_INLINE int hb_keyset_point(hb_keyset *set, hb_slice key) {
  HB_TRY(hb_buffer_set(&set->bytes, key));
  set->only.low = (hb_slice){set->bytes.data, key.size};
  set->items = &set->only;
  set->count = 1;
  set->points = true;
  return SQLITE_OK;
}

int hb_keyset_ranges(hb_keyset *set, const hb_range *ranges, size_t count);

bool hb_keyset_contains(const hb_keyset *set, hb_slice key);
void hb_keyset_free(hb_keyset *set);

HB_INLINE bool hb_range_is_bounded(const hb_range *range) {
  return range->high.data != hb_key_end.data;
}

/* The natural order is by row, family and qualifier, all ascending, with the newest version first.
 */
enum {
  HB_ROWS_DESCENDING = 1,
  HB_FAMILIES_DESCENDING = 2,
  HB_COLUMNS_DESCENDING = 4,
  HB_COLUMNS_BEFORE_FAMILIES = 8,
  HB_VERSIONS_BEFORE_FAMILIES = 16, /* only with the one above */
  HB_ROW_BY_ROW = 32                /* see row_scan.h */
};

typedef struct {
  hb_keyset rows, families, columns;
  int64_t min_ts, max_ts; /* inclusive; never negative */
  int64_t max_version;
  unsigned order;
  bool unranked; /* the results' `version` and `next_ts` may be wrong */
} hb_query;

/* Asks for everything, in the natural order. */
void hb_query_reset(hb_query *query);
void hb_query_free(hb_query *query);

/* One result. It lasts until its scan moves. */
typedef struct {
  hb_slice row;
  const hb_cell *cell;
  size_t family;
  int64_t version, next_ts;
  bool starts_row; /* within its family */
} hb_found;

#endif
