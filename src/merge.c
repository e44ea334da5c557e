/* Takes a merge through the spans and cells of a row. */
#include "merge.h"

#define NONE_TAKEN SIZE_MAX

/* After this many dead entries of one column, seeking past it is cheaper than walking. */
#define SKIP_LIMIT 12

HB_INLINE bool comes_first(const hb_source *a, const hb_source *b) {
  int order = hb_cell_compare_qualifier(&a->cell, b->cell.qualifier, b->cell.head);
  if (order) return order < 0;
  return a->cell.ts != b->cell.ts ? a->cell.ts > b->cell.ts : a->age > b->age;
}

static size_t pick_among_ties(const hb_merge *merge) {
  size_t best = 0;
  for (size_t i = 1; i < merge->active_count; i++)
    if (comes_first(merge->active[i], merge->active[best])) best = i;
  return best;
}

/* The qualifiers' heads nearly always decide, and can do so without a branch. */
HB_INLINE size_t pick(const hb_merge *merge) {
  size_t best = 0;
  uint64_t lowest = merge->active[0]->cell.head;
  bool tied = false;
  for (size_t i = 1; i < merge->active_count; i++) {
    uint64_t head = merge->active[i]->cell.head;
    tied |= head == lowest;
    best ^= (best ^ i) & (0 - (size_t)(head < lowest));
    lowest = HB_MIN(lowest, head);
  }
  return tied ? pick_among_ties(merge) : best;
}

HB_INLINE void retire_taken(hb_merge *merge) {
  merge->active[merge->taken] = merge->active[--merge->active_count];
}

HB_INLINE int judge_taken(hb_merge *merge, bool *found) {
  const hb_source *source = merge->active[merge->taken];
  HB_TRY(hb_history_judge(&merge->history, &source->cell, source->age, found));
  merge->found.cell = &source->cell;
  merge->found.version = merge->history.live;
  merge->found.next_ts = merge->history.next_ts;
  return SQLITE_OK;
}

/* The source's block may be gone before the column ends, so the qualifier is copied. */
static int remember_column(hb_merge *merge, const hb_cell *cell) {
  HB_TRY(hb_buffer_set_padded(&merge->column_bytes, cell->qualifier));
  merge->column = hb_buffer_slice(&merge->column_bytes);
  return SQLITE_OK;
}

HB_INLINE bool is_in_span(const hb_merge *merge, const hb_source *source) {
  return source->has_cell && (!hb_range_is_bounded(merge->span) ||
                              hb_key_compare(source->cell.qualifier, merge->span->high) < 0);
}

static int skip_column(hb_merge *merge, hb_source *source) {
  merge->skipped = 0;
  HB_TRY(hb_key_successor(&merge->successor, source->cell.qualifier));
  return hb_source_seek_column(source, hb_buffer_slice(&merge->successor), true, false);
}

/* A marker among the newer entries could hide older ones by its floor. */
HB_INLINE int move_on(const hb_merge *merge, hb_source *source, bool same_column) {
  if (HB_UNLIKELY(source->cell.ts > merge->skip_above) &&
      !(source->run ? source->tail->summary.column_markers : source->memstore->markers))
    return hb_source_seek_version(source, merge->skip_above);
  return hb_source_next_cell(source, same_column);
}

HB_INLINE int next_in_range(hb_merge *merge, bool *found) {
  do {
    if (merge->taken != NONE_TAKEN) {
      hb_source *source = merge->active[merge->taken];
      HB_TRY(HB_UNLIKELY(merge->skipped > SKIP_LIMIT) ? skip_column(merge, source)
                                                      : move_on(merge, source, false));
      if (!is_in_span(merge, source)) retire_taken(merge);
    }
    if (!merge->active_count) return SQLITE_OK;
    bool first = merge->taken == NONE_TAKEN;
    merge->taken = pick(merge);
    const hb_cell *cell = &merge->active[merge->taken]->cell;
    if (first || hb_cell_compare_qualifier(cell, merge->column, merge->head)) {
      merge->head = cell->head;
      if (hb_head_is_partial(cell->head)) HB_TRY(remember_column(merge, cell));
      merge->skipped = 0;
      hb_history_begin_column(&merge->history);
    } else if (merge->history.done) {
      merge->skipped++;
      continue;
    }
    HB_TRY(judge_taken(merge, found));
  } while (!*found);
  return SQLITE_OK;
}

/* Sources not yet sought are older than the active ones, so they lose a tie. */
static bool unopened_may_be_newer(const hb_merge *merge) {
  if (merge->opened >= merge->present_count) return false;
  if (!merge->active_count) return true;
  int64_t ts = merge->active[pick(merge)]->cell.ts;
  for (size_t i = merge->opened; i < merge->present_count; i++)
    if (merge->present[i]->segment->record.summary.max_ts > ts) return true;
  return false;
}

static int next_in_column(hb_merge *merge, bool *found) {
  while (!merge->history.done && !*found) {
    if (merge->taken != NONE_TAKEN) {
      hb_source *source = merge->active[merge->taken];
      HB_TRY(move_on(merge, source, true));
      if (hb_merge_compare_column(merge, source)) retire_taken(merge);
    }
    while (unopened_may_be_newer(merge))
      HB_TRY(hb_merge_open_column(merge));
    if (!merge->active_count) break;
    merge->taken = pick(merge);
    HB_TRY(judge_taken(merge, found));
  }
  return SQLITE_OK;
}

HB_INLINE int begin_range(hb_merge *merge, const hb_range *span) {
  merge->span = span;
  merge->skipped = 0;
  for (size_t i = 0; i < merge->present_count; i++) {
    hb_source *source = merge->present[i];
    if (span->low.size) HB_TRY(hb_source_seek_column(source, span->low, true, false));
    merge->active[merge->active_count] = source;
    merge->active_count += is_in_span(merge, source);
  }
  return SQLITE_OK;
}

HB_INLINE void begin_column(hb_merge *merge, uint64_t head, size_t opened) {
  merge->span = NULL;
  merge->head = head;
  merge->opened = opened;
  hb_history_begin_column(&merge->history);
}

/* Begins the column before the current one, or the range's last; clears `stepping_back` if there is
 * none. Only the sources that had the current column need to move. */
HB_OUTLINE int step_back(hb_merge *merge, const hb_range *range) {
  const hb_cell *last = NULL;
  for (size_t i = 0; i < merge->present_count; i++) {
    hb_source *source = merge->present[i];
    if (!merge->stepping_back || source->had_match)
      HB_TRY(hb_source_column_before(source, merge->stepping_back ? merge->column : range->high));
    if (source->has_cell &&
        (!last || hb_cell_compare_qualifier(&source->cell, last->qualifier, last->head) > 0))
      last = &source->cell;
  }
  merge->stepping_back = last && hb_key_compare(last->qualifier, range->low) >= 0;
  if (!merge->stepping_back) return SQLITE_OK;
  HB_TRY(remember_column(merge, last));
  begin_column(merge, last->head, merge->present_count);
  for (size_t i = 0; i < merge->present_count; i++) {
    hb_source *source = merge->present[i];
    source->had_match = hb_merge_compare_column(merge, source) == 0;
    if (source->had_match) merge->active[merge->active_count++] = source;
  }
  return SQLITE_OK;
}

/* Clears `in_row` if the row has no more spans. */
HB_INLINE int next_span(hb_merge *merge) {
  const hb_keyset *columns = &merge->query->columns;
  bool descending = merge->query->order & HB_COLUMNS_DESCENDING;
  merge->active_count = 0;
  merge->taken = NONE_TAKEN;
  for (; merge->spans_done < columns->count; merge->spans_done++) {
    size_t done = merge->spans_done;
    const hb_range *item = &columns->items[descending ? columns->count - 1 - done : done];
    if (columns->points) {
      merge->column = item->low;
      merge->column_hashed &= columns->count == 1;
      begin_column(merge, hb_key_head(item->low), 0);
    } else if (!descending) {
      HB_TRY(begin_range(merge, item));
    } else {
      HB_TRY(step_back(merge, item));
      if (merge->stepping_back) return SQLITE_OK;
      continue;
    }
    merge->spans_done++;
    return SQLITE_OK;
  }
  merge->in_row = false;
  return SQLITE_OK;
}

/* A row marker that must be kept is the row's first result, and stands for all its other markers.
 */
HB_INLINE int begin_row(hb_merge *merge, bool *found) {
  static const uint8_t nothing[HB_PADDING];
  static const hb_cell row_marker = {
      {nothing, 0}, 0, HB_ROW_MARKER_TS, {nothing, 0}, HB_ROW_MARKER};
  merge->in_row = true;
  merge->spans_done = 0;
  merge->stepping_back = false;
  merge->found.row = merge->key.row;
  merge->found.starts_row = true;
  merge->found.cell = &row_marker;
  *found = merge->keep_markers && merge->history.row_marker_age;
  merge->history.keep_markers = merge->keep_markers && !*found;
  return next_span(merge);
}

int hb_merge_next(hb_merge *merge) {
  bool found = false;
  merge->found.starts_row = false;
  while (!found) {
    if (!merge->in_row) {
      HB_TRY(hb_merge_next_row(merge));
      if (merge->at_end) break;
      HB_TRY(begin_row(merge, &found));
      continue;
    }
    HB_TRY(merge->span ? next_in_range(merge, &found) : next_in_column(merge, &found));
    if (!found) HB_TRY(next_span(merge));
  }
  return SQLITE_OK;
}

static int go_back_to(hb_merge *merge, hb_slice qualifier) {
  for (size_t i = 0; i < merge->present_count; i++)
    if (merge->present[i]->has_row)
      HB_TRY(hb_source_seek_column(merge->present[i], qualifier, false, false));
  return SQLITE_OK;
}

/* A row that lies in one source, which is on it already, has nothing to merge, and no filter could
 * spare a read. Often the column is the very next, and its first entry settles the matter. */
HB_INLINE int open_lone_source(hb_merge *merge, bool *found) {
  hb_source *source = merge->present[0];
  merge->opened = 1;
  merge->scope.site->counters.seeks += source->run != NULL;
  int order = hb_merge_compare_column(merge, source);
  if (order < 0 && source->has_cell && (source->cells_left || !source->run)) {
    HB_TRY(hb_source_next_cell(source, false));
    order = hb_merge_compare_column(merge, source);
  }
  if (order < 0) {
    HB_TRY(hb_source_seek_column(source, merge->column, true, true));
    order = hb_merge_compare_column(merge, source);
  }
  if (order) return SQLITE_OK;
  merge->active[merge->active_count++] = source;
  merge->taken = 0;
  return judge_taken(merge, found);
}

/* Here `in_row` says that the sources have moved on to `column`. */
int hb_merge_read_column(hb_merge *merge, const hb_word *name, const hb_cell **cell) {
  bool entered = merge->in_row || !merge->query->rows.points;
  if (merge->in_row && name->head <= merge->head &&
      hb_key_compare(name->qualifier, merge->column) <= 0)
    HB_TRY(go_back_to(merge, name->qualifier));
  merge->in_row = true;
  merge->active_count = 0;
  merge->taken = NONE_TAKEN;
  merge->column = name->qualifier;
  merge->column_hashed = false;
  begin_column(merge, name->head, 0);
  bool found = false;
  if (entered && merge->present_count == 1 && merge->present[0]->has_row)
    HB_TRY(open_lone_source(merge, &found));
  if (!found) HB_TRY(next_in_column(merge, &found));
  *cell = found ? merge->found.cell : NULL;
  return SQLITE_OK;
}

int hb_merge_row_is_live(hb_merge *merge, bool *live) {
  *live = false;
  if (merge->query->rows.points) HB_TRY(hb_merge_enter_row(merge));
  if (merge->in_row) HB_TRY(go_back_to(merge, hb_key_first));
  merge->in_row = true;
  merge->active_count = 0;
  merge->taken = NONE_TAKEN;
  HB_TRY(begin_range(merge, &hb_every_key));
  HB_TRY(next_in_range(merge, live));
  merge->column = hb_key_end;
  merge->head = hb_key_head(hb_key_end);
  return SQLITE_OK;
}
