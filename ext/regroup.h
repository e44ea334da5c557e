/* Sorts a scan's results one group at a time, for the orders that a scan cannot give itself: a
 * column's oldest version first, or several spellings of one number. */
#ifndef HB_REGROUP_H
#define HB_REGROUP_H

#include "scan.h"

typedef enum { HB_UNGROUPED, HB_GROUP_COLUMNS, HB_GROUP_ROWS, HB_GROUP_ALL } hb_grouping;

typedef struct {
  uint8_t count;
  uint8_t columns[4];
  bool descending[4];
} hb_sort_terms;

/* Set the first two; the rest may be zero or left from an earlier use. */
typedef struct {
  hb_grouping grouping;
  hb_sort_terms terms;
  struct hb_held_cell *cells;
  size_t count, capacity, next;
  hb_buffer bytes;
} hb_regroup;

/* These give the next result, or NULL at the end. */
int hb_regroup_first(hb_regroup *regroup, hb_scan *scan, const hb_found **found);
int hb_regroup_next(hb_regroup *regroup, hb_scan *scan, const hb_found **found);

void hb_regroup_free(hb_regroup *regroup);

#endif
