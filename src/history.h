/* The rules that decide which of a column's entries are live. Entries are judged by descending
 * timestamp, and at one timestamp from the latest write to the earliest.
 *
 * A marker's floor was the column's lowest live timestamp when it was written. Hiding what lies
 * below keeps versions that had been pushed out or had expired from coming back. */
#ifndef HB_HISTORY_H
#define HB_HISTORY_H

#include "cell.h"

typedef struct {
  int64_t floor;
  uint64_t age;
} hb_floor;

typedef struct {
  /* The same for every column. */
  int64_t min_ts, max_ts, max_versions;
  int64_t expired_below, min_versions;
  uint64_t settled_age; /* from this age on, nothing was put below an earlier entry */

  /* Set for each row. */
  uint64_t row_marker_age;
  bool keep_markers; /* pass on the markers that older runs still need */

  bool done; /* nothing further in the column can be live */
  int64_t live, live_ts, next_ts;
  int64_t previous_ts;
  uint64_t hidden_before; /* an age */
  int64_t kept_floor;
  hb_floor *floors; /* those that the timestamps have not yet come down to */
  size_t floor_count, floor_capacity;
} hb_history;

HB_INLINE void hb_history_begin_column(hb_history *history) {
  history->done = false;
  history->live = history->kept_floor = 0;
  history->live_ts = INT64_MAX;
  history->previous_ts = -1;
  history->hidden_before = history->row_marker_age;
  history->floor_count = 0;
}

void hb_history_reach_floors(hb_history *history, int64_t ts);
int hb_history_judge_marker(hb_history *history, const hb_cell *marker, uint64_t age,
                            bool overwritten, bool *wanted);

HB_INLINE int hb_history_judge(hb_history *history, const hb_cell *cell, uint64_t age,
                               bool *wanted) {
  int64_t ts = cell->ts;
  bool overwritten = ts == history->previous_ts;
  history->previous_ts = ts;
  *wanted = false;
  if (HB_UNLIKELY(history->floor_count)) hb_history_reach_floors(history, ts);
  if (HB_UNLIKELY(ts < history->min_ts || age < history->hidden_before)) {
    history->done = ts < history->min_ts || history->hidden_before >= history->settled_age;
    return SQLITE_OK;
  }
  if (HB_UNLIKELY(cell->type == HB_MARKER))
    return hb_history_judge_marker(history, cell, age, overwritten, wanted);
  if (HB_UNLIKELY(overwritten)) return SQLITE_OK;
  if (HB_UNLIKELY(ts < history->expired_below && history->live >= history->min_versions)) {
    history->done = true;
    return SQLITE_OK;
  }
  history->next_ts = history->live_ts;
  history->live_ts = ts;
  history->done = ++history->live >= history->max_versions;
  *wanted = ts <= history->max_ts;
  return SQLITE_OK;
}

#endif
