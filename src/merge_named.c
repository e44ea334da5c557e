/* The part of a merge that deals with named rows and columns: which sources are read for them. */
#include "merge.h"

static void hash_column(hb_merge *merge, hb_slice qualifier) {
  if (merge->column_hashed) return;
  if (!merge->row_hashed) merge->key.row_hash = hb_hash_row(merge->key.row);
  merge->key.qualifier = qualifier;
  merge->key.column_hash = hb_hash_column(merge->key.row_hash, qualifier);
  merge->row_hashed = merge->column_hashed = true;
}

static int find_row(hb_merge *merge, hb_source *source, bool column) {
  if (source->has_row || source->lacks_row) return SQLITE_OK;
  hb_counters *counters = &merge->scope.site->counters;
  counters->segments_read++;
  source->was_read = true;
  HB_TRY(hb_segment_source_find(source, &merge->key, column));
  source->lacks_row = !source->has_row;
  /* A prefix filter speaks of other rows too, so its "maybe" may well be true. */
  counters->bloom_false_positives += source->lacks_row && source->verdict == HB_MAYBE &&
                                     source->gate == HB_ROW_FILTER &&
                                     source->tail->bloom != HB_BLOOM_ROWPREFIX;
  return SQLITE_OK;
}

int hb_merge_enter_row(hb_merge *merge) {
  size_t kept = 0;
  for (size_t i = 0; i < merge->present_count; i++) {
    hb_source *source = merge->present[i];
    HB_TRY(find_row(merge, source, false));
    if (!source->has_row) continue;
    source->had_match = true;
    merge->present[kept++] = source;
    if (source->marker_age) break;
  }
  merge->present_count = kept;
  if (kept) hb_merge_apply_row_marker(merge, kept - 1);
  return SQLITE_OK;
}

/* Takes the current row's lookup through its last stage, and the next ones each a stage further. */
static int advance_lookups(hb_merge *merge, size_t current) {
  const hb_keyset *rows = &merge->query->rows;
  if (rows->count == 1) {
    HB_TRY(hb_lookup_aim(merge->lookups, &merge->scope, rows->items->low));
    hb_lookup_test(merge->lookups, &merge->scope);
    hb_lookup_fetch(merge->lookups, &merge->scope);
    return SQLITE_OK;
  }
  bool descending = merge->query->order & HB_ROWS_DESCENDING;
  for (size_t i = current ? current + 3 : 0; i <= current + 3 && i < rows->count; i++) {
    HB_TRY(hb_lookup_aim(&merge->lookups[i % HB_LOOKUPS], &merge->scope,
                         rows->items[descending ? rows->count - 1 - i : i].low));
  }
  for (size_t i = current ? current + 2 : 0; i <= current + 2 && i < rows->count; i++)
    hb_lookup_test(&merge->lookups[i % HB_LOOKUPS], &merge->scope);
  for (size_t i = current ? current + 1 : 0; i <= current + 1 && i < rows->count; i++)
    hb_lookup_fetch(&merge->lookups[i % HB_LOOKUPS], &merge->scope);
  return SQLITE_OK;
}

static void make_present(hb_merge *merge, hb_source *source, bool marker_known) {
  source->marker_known = marker_known;
  source->lacks_row = source->was_read = source->had_match = false;
  merge->present[merge->present_count++] = source;
}

int hb_merge_look_up_row(hb_merge *merge) {
  size_t current = merge->rows_done++;
  HB_TRY(advance_lookups(merge, current));
  const hb_lookup *lookup = &merge->lookups[current % HB_LOOKUPS];
  merge->present_count = 0;
  if (!lookup->entry && !lookup->count) return SQLITE_OK;
  merge->key = lookup->key;
  merge->row_hashed = true;
  merge->column_hashed = merge->scope.column;
  if (lookup->entry) {
    hb_source *source = hb_merge_memstore_source(merge);
    HB_TRY(hb_memstore_source_enter(source, lookup->entry));
    make_present(merge, source, false);
  }
  for (size_t i = 0; i < lookup->count; i++) {
    const hb_candidate *candidate = &lookup->candidates[i];
    hb_source *source = hb_merge_run_source(merge, candidate->run);
    hb_segment_source_enter(source, candidate->segment);
    source->gate = candidate->gate;
    source->hint = candidate->hint;
    source->verdict = candidate->verdict;
    source->marker_age = 0;
    make_present(merge, source, !candidate->has_row_markers);
  }
  return merge->query->columns.points ? SQLITE_OK : hb_merge_enter_row(merge);
}

static int look_for_row_marker(hb_merge *merge, size_t index) {
  hb_source *source = merge->present[index];
  source->marker_known = true;
  if (source->run) {
    if (index + 1 == merge->present_count) return SQLITE_OK; /* it would hide nothing */
    bool dedicated = source->tail->filters[HB_DELETE_FILTER].fence.count;
    hb_verdict verdict = HB_MAYBE;
    if (dedicated || source->gate != HB_ROW_FILTER) {
      HB_TRY(hb_filter_check(source->segment, dedicated ? HB_DELETE_FILTER : HB_ROW_FILTER,
                             &merge->key, &verdict));
    }
    if (verdict == HB_ABSENT) return SQLITE_OK;
    HB_TRY(find_row(merge, source, false));
  }
  hb_merge_apply_row_marker(merge, index);
  return SQLITE_OK;
}

static int column_verdict(hb_merge *merge, hb_source *source, hb_verdict *verdict) {
  if (merge->query->rows.points && source->gate == HB_COLUMN_FILTER) {
    *verdict = source->verdict;
    return SQLITE_OK;
  }
  if (hb_filter_for(source->tail, true) != HB_COLUMN_FILTER) return SQLITE_OK;
  hash_column(merge, merge->column);
  return hb_filter_check(source->segment, HB_COLUMN_FILTER, &merge->key, verdict);
}

static bool is_out_of_time(const hb_merge *merge, const hb_summary *summary) {
  return summary->max_ts < merge->history.min_ts ||
         (summary->min_ts > merge->skip_above && !summary->column_markers);
}

int hb_merge_open_column(hb_merge *merge) {
  size_t index = merge->opened++;
  hb_source *source = merge->present[index];
  hb_counters *counters = &merge->scope.site->counters;
  bool named_row = merge->query->rows.points;
  if (named_row && !source->marker_known) HB_TRY(look_for_row_marker(merge, index));
  hb_verdict verdict = HB_NO_FILTER;
  if (source->run) {
    if (source->lacks_row || is_out_of_time(merge, &source->segment->record.summary))
      return SQLITE_OK;
    HB_TRY(column_verdict(merge, source, &verdict));
    if (verdict == HB_ABSENT) return SQLITE_OK;
    counters->seeks++;
  }
  if (source->has_row) {
    bool onward = !(merge->query->order & HB_COLUMNS_DESCENDING);
    HB_TRY(hb_source_seek_column(source, merge->column, onward, true));
  } else {
    hash_column(merge, merge->column);
    HB_TRY(find_row(merge, source, true));
  }
  if (hb_merge_compare_column(merge, source) == 0) {
    source->had_match = true;
    merge->active[merge->active_count++] = source;
  } else if (verdict == HB_MAYBE) {
    counters->bloom_false_positives++;
  } else if (source->run && source->has_row && named_row) {
    counters->reads_rowcol_would_save++;
  }
  return SQLITE_OK;
}
