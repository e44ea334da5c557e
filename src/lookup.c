/* The Bloom-gated part of a merge: which sources are read for a named row or column. */
#include "merge.h"

static bool wants_one_column(const hb_merge *merge) {
  return merge->query->columns.points && merge->query->columns.count == 1;
}

static void hash_column(hb_merge *merge, hb_slice qualifier) {
  if (merge->column_hashed) return;
  if (!merge->row_hashed) merge->key.row_hash = hb_hash_row(merge->key.row);
  merge->key.qualifier = qualifier;
  merge->key.column_hash = hb_hash_column(merge->key.row_hash, qualifier);
  merge->row_hashed = merge->column_hashed = true;
}

static int aim(hb_merge *merge, hb_source *source, bool one_column) {
  hb_segment *segment = hb_run_segment_for(source->run, merge->key.row);
  source->segment = NULL;
  if (!segment) return SQLITE_OK;
  const hb_summary *summary = &segment->record.summary;
  if (summary->max_ts < merge->history.min_ts && !summary->row_markers) return SQLITE_OK;
  HB_TRY(hb_segment_open(segment));
  source->segment = segment;
  source->gate = hb_filter_for(&segment->image->tail, one_column);
  if (source->gate == HB_COLUMN_FILTER) hash_column(merge, merge->query->columns.items[0].low);
  return hb_probe_aim(&source->probe, segment, source->gate, &merge->key);
}

/* A row marker has no column, so a column filter's "absent" does not rule it out. */
static bool passes_gate(hb_merge *merge, hb_source *source) {
  hb_segment *segment = source->segment;
  source->verdict = hb_probe_test(&source->probe, &merge->site->counters);
  bool has_markers = segment->record.summary.row_markers;
  if (source->verdict == HB_ABSENT && (source->gate == HB_ROW_FILTER || !has_markers)) return false;
  hb_segment_prefetch_slot(segment, merge->key.row_hash);
  hb_segment_source_enter(source, segment);
  source->marker_known = !has_markers;
  source->marker_age = 0;
  return true;
}

static bool memstore_has_row(hb_merge *merge, hb_source *source) {
  const hb_entry *first =
      hb_memstore_find_row(source->memstore, source->family, merge->key.row, merge->key.row_hash);
  if (!first) return false;
  hb_memstore_source_enter_row(source, first);
  source->marker_known = false;
  return true;
}

int hb_lookup_row(hb_merge *merge) {
  merge->key.row_hash = hb_hash_row(merge->key.row);
  merge->row_hashed = true;
  bool one_column = wants_one_column(merge);
  hb_source *end = merge->sources + merge->count;
  for (hb_source *source = merge->sources; source < end; source++) {
    if (source->run) {
      HB_TRY(aim(merge, source, one_column));
    } else {
      __builtin_prefetch(hb_memstore_slot(source->memstore, source->family, merge->key.row_hash));
    }
  }
  merge->present_count = 0;
  for (hb_source *source = merge->sources; source < end; source++) {
    source->lacks_row = source->was_read = source->had_match = false;
    if (source->run ? source->segment && passes_gate(merge, source)
                    : memstore_has_row(merge, source))
      merge->present[merge->present_count++] = source;
  }
  for (size_t i = 0; i < merge->present_count; i++)
    if (merge->present[i]->run)
      hb_segment_prefetch_row(merge->present[i]->segment, merge->key.row_hash);
  return SQLITE_OK;
}

static int find_row(hb_merge *merge, hb_source *source, const hb_slice *qualifier) {
  if (source->has_row || source->lacks_row) return SQLITE_OK;
  hb_counters *counters = &merge->site->counters;
  counters->segments_read++;
  source->was_read = true;
  HB_TRY(hb_segment_source_find_row(source, &merge->key, qualifier));
  source->lacks_row = !source->has_row;
  /* A prefix filter speaks of other rows too, so its "maybe" may well be true. */
  counters->bloom_false_positives += source->lacks_row && source->verdict == HB_MAYBE &&
                                     source->gate == HB_ROW_FILTER &&
                                     source->tail->bloom != HB_BLOOM_ROWPREFIX;
  return SQLITE_OK;
}

int hb_lookup_enter_row(hb_merge *merge) {
  size_t kept = 0;
  for (size_t i = 0; i < merge->present_count; i++) {
    hb_source *source = merge->present[i];
    HB_TRY(find_row(merge, source, NULL));
    if (!source->has_row) continue;
    source->had_match = true;
    merge->present[kept++] = source;
    if (source->marker_age) break;
  }
  merge->present_count = kept;
  if (kept) hb_merge_apply_row_marker(merge, kept - 1);
  return SQLITE_OK;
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
    HB_TRY(find_row(merge, source, NULL));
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

int hb_lookup_open_column(hb_merge *merge) {
  size_t index = merge->opened++;
  hb_source *source = merge->present[index];
  hb_counters *counters = &merge->site->counters;
  bool named_row = merge->query->rows.points;
  if (named_row && !source->marker_known) HB_TRY(look_for_row_marker(merge, index));
  bool onward = !(merge->query->order & HB_COLUMNS_DESCENDING);
  hb_verdict verdict = HB_NO_FILTER;
  if (source->run) {
    if (source->lacks_row || source->segment->record.summary.max_ts < merge->history.min_ts)
      return SQLITE_OK;
    HB_TRY(column_verdict(merge, source, &verdict));
    if (verdict == HB_ABSENT) return SQLITE_OK;
    counters->seeks++;
    onward |= !source->has_row;
    HB_TRY(find_row(merge, source, &merge->column));
  }
  if (source->has_row) HB_TRY(hb_source_seek_column(source, merge->column, onward, true));
  if (source->has_cell &&
      hb_cell_compare_qualifier(&source->cell, merge->column, merge->head) == 0) {
    source->had_match = true;
    merge->active[merge->active_count++] = source;
  } else if (verdict == HB_MAYBE) {
    counters->bloom_false_positives++;
  } else if (source->run && source->has_row && named_row) {
    counters->reads_rowcol_would_save++;
  }
  return SQLITE_OK;
}
