/* Takes a source from one segment of its run to the next, or hands it to the memstore. */
#include "source.h"

void hb_source_free(hb_source *source) {
  hb_block_release(&source->block);
  hb_buffer_free(&source->row_bytes);
  hb_buffer_free(&source->scratch);
}

/* Enters the segment at `segment_index` unless it can be passed over. */
static int try_segment(hb_source *source, bool *entered) {
  hb_segment *segment = source->run->segments[source->segment_index];
  const hb_summary *summary = &segment->record.summary;
  *entered = false;
  if (summary->max_ts < source->min_ts && !summary->row_markers) return SQLITE_OK;
  if ((summary->spellings & source->spellings) != source->spellings) return SQLITE_OK;
  HB_TRY(hb_segment_open(segment));
  hb_verdict verdict;
  HB_TRY(hb_filter_check_range(segment, source->range, &verdict));
  if (verdict == HB_ABSENT) return SQLITE_OK;
  *entered = true;
  segment->site->counters.segments_read++;
  hb_segment_source_enter(source, segment);
  source->row_bytes.size = 0;
  return hb_buffer_reserve(&source->row_bytes, source->tail->longest_row);
}

static hb_slice lowest_row(const hb_source *source) {
  hb_slice start = hb_buffer_slice(&source->run->start);
  return hb_key_compare(start, source->range->low) > 0 ? start : source->range->low;
}

static int enter_forward(hb_source *source, size_t index) {
  source->has_row = false;
  for (; !source->has_row && index < source->run->count; index++) {
    hb_slice first = source->run->segments[index]->record.summary.first_row;
    if (hb_key_compare(first, source->range->high) >= 0) break;
    bool entered;
    source->segment_index = index;
    HB_TRY(try_segment(source, &entered));
    if (entered) HB_TRY(hb_segment_source_seek_row(source, lowest_row(source)));
  }
  return SQLITE_OK;
}

/* Tries the segments before `index`. */
static int enter_backward(hb_source *source, size_t index) {
  source->has_row = false;
  while (!source->has_row && index-- > 0) {
    const hb_summary *summary = &source->run->segments[index]->record.summary;
    if (hb_key_compare(summary->last_row, lowest_row(source)) < 0) break;
    if (hb_key_compare(summary->first_row, source->range->high) >= 0) continue;
    bool entered;
    source->segment_index = index;
    HB_TRY(try_segment(source, &entered));
    if (entered) HB_TRY(hb_segment_source_row_before(source, source->range->high));
  }
  return SQLITE_OK;
}

static void stop_at_run_start(hb_source *source) {
  if (source->has_row && hb_key_compare(source->row, hb_buffer_slice(&source->run->start)) < 0)
    source->has_row = false;
}

int hb_source_first_row(hb_source *source, const hb_range *range) {
  source->range = range;
  if (source->run) return enter_forward(source, hb_run_search(source->run, lowest_row(source)));
  hb_memstore_source_seek_row(source, range->low);
  return SQLITE_OK;
}

int hb_source_last_row(hb_source *source, const hb_range *range) {
  source->range = range;
  if (!source->run) {
    hb_memstore_source_row_before(source, range->high);
    return SQLITE_OK;
  }
  size_t past = hb_run_search(source->run, range->high) + 1;
  HB_TRY(enter_backward(source, HB_MIN(past, source->run->count)));
  stop_at_run_start(source);
  return SQLITE_OK;
}

int hb_source_next_row(hb_source *source) {
  if (!source->run) {
    hb_memstore_source_next_row(source);
    return SQLITE_OK;
  }
  HB_TRY(hb_segment_source_next_row(source));
  return source->has_row ? SQLITE_OK : enter_forward(source, source->segment_index + 1);
}

int hb_source_previous_row(hb_source *source) {
  if (!source->run) {
    hb_memstore_source_previous_row(source);
    return SQLITE_OK;
  }
  HB_TRY(hb_segment_source_previous_row(source));
  if (!source->has_row) HB_TRY(enter_backward(source, source->segment_index));
  stop_at_run_start(source);
  return SQLITE_OK;
}

int hb_source_seek_column(hb_source *source, hb_slice qualifier, bool onward, bool exact) {
  if (source->run) return hb_segment_source_seek_column(source, qualifier, onward, exact);
  hb_memstore_source_seek_column(source, qualifier, onward);
  return SQLITE_OK;
}

int hb_source_seek_version(hb_source *source, int64_t ts) {
  return (source->run ? hb_segment_source_seek_version : hb_memstore_source_seek_version)(source,
                                                                                          ts);
}

int hb_source_column_before(hb_source *source, hb_slice qualifier) {
  if (source->run) return hb_segment_source_column_before(source, qualifier);
  hb_memstore_source_column_before(source, qualifier);
  return SQLITE_OK;
}
