/* Reads a table: runs a merge for each family asked for, and puts their results in order. */
#ifndef HB_SCAN_H
#define HB_SCAN_H

#include "merge.h"

typedef struct hb_scan hb_scan;

/* All zeroes is ready. Fill in `query`, then start; it keeps its memory for the next time. */
struct hb_scan {
  const hb_found *found; /* NULL at the end */
  hb_merge *current;
  hb_query query;
  hb_version *version; /* these two are pinned */
  hb_memstore *memstore;
  hb_merge *merges; /* in the order of their families' names */
  size_t count, capacity;
  hb_scan *next_idle;
};

/* Moves to the first result of what the version and the memstore hold now. */
int hb_scan_start(hb_scan *scan, hb_site *site, hb_version *version, hb_memstore *memstore,
                  int64_t now);

/* Makes current the merge whose result comes first. */
void hb_scan_choose_merge(hb_scan *scan);
int hb_scan_next_in_order(hb_scan *scan);

HB_INLINE int hb_scan_next(hb_scan *scan) {
  if (scan->count > 1) return hb_scan_next_in_order(scan);
  int rc = hb_merge_next(scan->current);
  if (rc != SQLITE_OK || scan->current->at_end) scan->found = NULL;
  return rc;
}

/* Lets go of all that is pinned. */
void hb_scan_stop(hb_scan *scan);
void hb_scan_free(hb_scan *scan);

static inline const hb_family_options *hb_scan_family(const hb_scan *scan) {
  return &scan->version->options.families[scan->found->family];
}

#endif
