#include "hfile/scan.h"

/* An index lookup costs about as much as stepping over this many cells. */
enum { STEPS_BEFORE_SEEK = 16 };

static bool ends_before(const hb_hfile_range *range, hb_slice bytes) {
  return range->bounded && hb_slice_compare(range->high, bytes) < 0;
}

static bool is_point(const hb_hfile_range *range) {
  return range->bounded && hb_slice_equal(range->low, range->high);
}

bool hb_hfile_overlaps(const hb_hfile *file, const hb_hfile_range *rows) {
  return file->trailer[HB_HFILE_CELL_COUNT] && !ends_before(rows, file->first_key.row) &&
         hb_slice_compare(rows->low, file->last_key.row) <= 0;
}

static bool has_one_filter_row(const hb_hfile *file, const hb_hfile_range *rows) {
  size_t prefix = file->bloom.prefix_length;
  return is_point(rows) || (file->bloom.type == HB_HFILE_BLOOM_ROWPREFIX && rows->bounded &&
                            HB_MIN(rows->low.size, rows->high.size) >= prefix &&
                            memcmp(rows->low.data, rows->high.data, prefix) == 0);
}

static int filter_excludes(hb_hfile *file, const hb_hfile_range *rows, hb_hfile_ranges qualifiers,
                           bool *excluded) {
  *excluded = false;
  if (!has_one_filter_row(file, rows)) return SQLITE_OK;
  size_t probes = file->bloom.type == HB_HFILE_BLOOM_ROWCOL ? qualifiers.count : 1;
  for (size_t i = 0; i < probes; i++) {
    const hb_hfile_range *columns = &qualifiers.items[i];
    hb_hfile_verdict verdict;
    HB_TRY(
        hb_hfile_filter_probe(file, rows->low, is_point(columns) ? &columns->low : NULL, &verdict));
    if (verdict != HB_HFILE_ABSENT) return SQLITE_OK;
  }
  *excluded = true;
  return SQLITE_OK;
}

/* Positions the merge at the start of the current row range, if there is one. */
static int start_row_range(hb_hfile_scan *scan) {
  hb_hfile_merge *merge = &scan->merge;
  hb_hfile_merge_clear(merge);
  scan->in_column = false;
  if (scan->row_range >= scan->query.rows.count) return SQLITE_OK;
  const hb_hfile_range *rows = &scan->query.rows.items[scan->row_range];
  for (size_t i = 0; i < merge->source_count; i++) {
    hb_hfile *file = merge->sources[i].cursor.file;
    if (!hb_hfile_overlaps(file, rows)) continue;
    bool excluded;
    HB_TRY(filter_excludes(file, rows, scan->query.qualifiers, &excluded));
    if (!excluded) hb_hfile_merge_add(merge, &merge->sources[i]);
  }
  hb_hfile_key start = hb_hfile_key_before_row(rows->low);
  return hb_hfile_merge_seek(merge, &start);
}

static bool wants_qualifier(hb_hfile_scan *scan, hb_slice qualifier) {
  hb_hfile_ranges ranges = scan->query.qualifiers;
  for (; scan->qualifier_range < ranges.count; scan->qualifier_range++) {
    const hb_hfile_range *range = &ranges.items[scan->qualifier_range];
    if (!ends_before(range, qualifier)) return hb_slice_compare(range->low, qualifier) <= 0;
  }
  return false;
}

/* Brings the state up to the column of `key`. SQLITE_DONE if that is past the row range. */
static int enter_column(hb_hfile_scan *scan, const hb_hfile_key *key) {
  int order = scan->in_column ? hb_slice_compare(key->row, hb_buffer_slice(&scan->row)) : 1;
  if (order > 0) {
    if (ends_before(&scan->query.rows.items[scan->row_range], key->row)) return SQLITE_DONE;
    HB_TRY(hb_buffer_set(&scan->row, key->row));
  }
  if (!order) order = hb_slice_compare(key->family, hb_buffer_slice(&scan->family));
  if (order > 0) {
    HB_TRY(hb_buffer_set(&scan->family, key->family));
    scan->family_deleted = false;
    scan->deleted_timestamps.size = 0;
    scan->qualifier_range = 0;
  }
  if (!order) order = hb_slice_compare(key->qualifier, hb_buffer_slice(&scan->qualifier));
  if (order > 0) {
    HB_TRY(hb_buffer_set(&scan->qualifier, key->qualifier));
    scan->versions_left = wants_qualifier(scan, key->qualifier) ? scan->query.versions : 0;
    scan->ts_hidden = false;
    scan->in_column = true;
  }
  return order < 0 ? hb_hfile_fail(scan->file, "its cells are out of order") : SQLITE_OK;
}

/* Seeks the next column that may be wanted. A name followed by a zero byte is the next name. */
static int seek_past_column(hb_hfile_scan *scan) {
  hb_hfile_key target =
      hb_hfile_key_before(hb_buffer_slice(&scan->row), hb_buffer_slice(&scan->family),
                          hb_buffer_slice(&scan->qualifier));
  bool family_done = scan->qualifier_range == scan->query.qualifiers.count;
  hb_slice *name = family_done ? &target.family : &target.qualifier;
  HB_TRY(hb_buffer_set(&scan->seek_bytes, *name));
  HB_TRY(hb_buffer_append(&scan->seek_bytes, "", 1));
  *name = hb_buffer_slice(&scan->seek_bytes);
  hb_slice low = {0};
  if (!family_done) low = scan->query.qualifiers.items[scan->qualifier_range].low;
  if (family_done || hb_slice_compare(low, target.qualifier) > 0) target.qualifier = low;
  return hb_hfile_merge_seek(&scan->merge, &target);
}

static bool has_expired(const hb_hfile_cell *cell, int64_t now) {
  hb_slice ttl;
  int64_t expiry;
  return cell->tags.size && hb_hfile_tag_find(cell->tags, HB_HFILE_TAG_TTL, &ttl) &&
         ttl.size == 8 &&
         !__builtin_add_overflow(cell->key.ts, (int64_t)hb_be_load(ttl.data, 8), &expiry) &&
         expiry < now;
}

static bool family_marker_hides(const hb_hfile_scan *scan, int64_t ts) {
  if (scan->family_deleted && ts <= scan->family_deleted_through) return true;
  const int64_t *deleted = (const int64_t *)scan->deleted_timestamps.data;
  size_t low = 0;
  size_t high = scan->deleted_timestamps.size / sizeof *deleted;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (deleted[middle] == ts) return true;
    if (deleted[middle] > ts) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return false;
}

/* Takes note of a marker, or makes a live Put the scan's cell. A marker sorts before all that it
 * hides. */
static int consider(hb_hfile_scan *scan, const hb_hfile_cell *cell) {
  int64_t ts = cell->key.ts;
  if (has_expired(cell, scan->query.now)) return SQLITE_OK;
  switch (cell->key.type) {
  case HB_HFILE_DELETE_FAMILY:
    if (!scan->family_deleted) scan->family_deleted_through = ts;
    scan->family_deleted = true;
    return SQLITE_OK;
  case HB_HFILE_DELETE_FAMILY_VERSION:
    return hb_buffer_append(&scan->deleted_timestamps, &ts, sizeof ts);
  case HB_HFILE_DELETE_COLUMN:
    scan->versions_left = 0;
    return SQLITE_OK;
  case HB_HFILE_PUT:
    if (scan->versions_left && !(scan->ts_hidden && ts == scan->hidden_ts) &&
        !family_marker_hides(scan, ts)) {
      scan->versions_left--;
      scan->cell = cell;
    }
    break;
  default:
    break;
  }
  scan->ts_hidden = true;
  scan->hidden_ts = ts;
  return SQLITE_OK;
}

/* Moves the merge, from where it stands, to the next cell to return. */
static int find_cell(hb_hfile_scan *scan) {
  scan->cell = NULL;
  for (unsigned steps = 0; scan->row_range < scan->query.rows.count;) {
    const hb_hfile_source *top = hb_hfile_merge_top(&scan->merge);
    if (top) scan->file = top->cursor.file;
    int rc = top ? enter_column(scan, &top->head->key) : SQLITE_DONE;
    if (rc == SQLITE_DONE) {
      scan->row_range++;
      HB_TRY(start_row_range(scan));
      continue;
    }
    HB_TRY(rc);
    /* The family's markers lie in the column with the empty qualifier. */
    if (scan->versions_left || !scan->qualifier.size) {
      HB_TRY(consider(scan, top->head));
      if (scan->cell) break;
    } else if (++steps % STEPS_BEFORE_SEEK == 0) {
      HB_TRY(seek_past_column(scan));
      continue;
    }
    HB_TRY(hb_hfile_merge_next(&scan->merge));
  }
  return SQLITE_OK;
}

int hb_hfile_scan_start(hb_hfile_scan *scan, const hb_hfile_query *query) {
  scan->query = *query;
  scan->row_range = query->qualifiers.count ? 0 : query->rows.count;
  HB_TRY(start_row_range(scan));
  return find_cell(scan);
}

int hb_hfile_scan_next(hb_hfile_scan *scan) {
  HB_TRY(hb_hfile_merge_next(&scan->merge));
  return find_cell(scan);
}

void hb_hfile_scan_close(hb_hfile_scan *scan) {
  hb_hfile_merge_close(&scan->merge);
  hb_buffer_free(&scan->row);
  hb_buffer_free(&scan->family);
  hb_buffer_free(&scan->qualifier);
  hb_buffer_free(&scan->seek_bytes);
  hb_buffer_free(&scan->deleted_timestamps);
  *scan = (hb_hfile_scan){0};
}
