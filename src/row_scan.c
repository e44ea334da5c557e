#include "row_scan.h"

void hb_row_scan_prepare(hb_query *query) {
  /* With no columns named in advance, a lookup reads no segment until one is. */
  hb_keyset_begin_points(&query->columns);
  query->max_version = 1;
  query->order |= HB_ROW_BY_ROW;
}

HB_INLINE bool is_on_row(const hb_scan *scan, const hb_merge *merge) {
  return merge == scan->current ||
         (!merge->at_end && hb_key_equal(merge->found.row, scan->current->found.row));
}

int hb_row_scan_next(hb_scan *scan) {
  scan->found = NULL;
  /* The current merge holds the row's bytes, so it moves last. */
  for (hb_merge *merge = scan->merges; merge < scan->merges + scan->count; merge++)
    if (merge != scan->current && is_on_row(scan, merge)) HB_TRY(hb_merge_skip_row(merge));
  HB_TRY(hb_merge_skip_row(scan->current));
  hb_scan_choose_merge(scan);
  return SQLITE_OK;
}

int hb_row_scan_read(hb_scan *scan, size_t family, const hb_word *name, const hb_cell **cell) {
  *cell = NULL;
  for (hb_merge *merge = scan->merges; merge < scan->merges + scan->count; merge++)
    if (merge->found.family == family && is_on_row(scan, merge))
      return hb_merge_read_column(merge, name, cell);
  return SQLITE_OK;
}

int hb_row_scan_is_live(hb_scan *scan, bool *live) {
  *live = false;
  for (hb_merge *merge = scan->merges; !*live && merge < scan->merges + scan->count; merge++)
    if (is_on_row(scan, merge)) HB_TRY(hb_merge_row_is_live(merge, live));
  return SQLITE_OK;
}
