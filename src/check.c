/* The integrity check: checksums, order, filters and indexes, summaries, the mirror and the log. */
#include "commands.h"
#include "mirror.h"
#include "spelling.h"

#define CELLS_PER_INTERRUPT_CHECK 4096

typedef struct {
  hb_segment *segment;
  hb_source walker, finder; /* the second goes by the fence within a row */
  hb_source prober;
  hb_buffer row, qualifier; /* the previous ones */
  hb_summary counted;
} segment_check;

static int check_filter(segment_check *c, hb_filter_kind kind, const hb_filter_key *key) {
  hb_verdict verdict;
  HB_TRY(hb_filter_check(c->segment, kind, key, &verdict));
  if (verdict != HB_ABSENT) return SQLITE_OK;
  return hb_segment_corrupt(c->segment, "has a filter that lacks one of its keys");
}

static bool is_on_cell(const hb_source *source, const hb_cell *cell) {
  return source->has_cell && hb_key_equal(source->cell.qualifier, cell->qualifier) &&
         source->cell.ts == cell->ts;
}

static int check_column(segment_check *c, hb_filter_key *key) {
  const hb_cell *cell = &c->walker.cell;
  key->qualifier = cell->qualifier;
  key->column_hash = hb_hash_column(key->row_hash, cell->qualifier);
  HB_TRY(check_filter(c, HB_COLUMN_FILTER, key));
  HB_TRY(hb_source_seek_column(&c->finder, cell->qualifier, true, true));
  bool indexed =
      c->walker.tail->row_index.has_columns && c->walker.fragment.flags & HB_FRAGMENT_CONTINUED;
  if (indexed) HB_TRY(hb_segment_source_find(&c->prober, key, true));
  if (!is_on_cell(&c->finder, cell) || (indexed && !is_on_cell(&c->prober, cell)))
    return hb_segment_corrupt(c->segment, "has an index that misses one of its columns");
  c->counted.spellings |= hb_key_spelling(cell->qualifier) << HB_QUALIFIER_SPELLING_SHIFT;
  return hb_buffer_set(&c->qualifier, cell->qualifier);
}

static int check_cells(segment_check *c, hb_filter_key *key) {
  const hb_cell *cell = &c->walker.cell;
  hb_summary *counted = &c->counted;
  for (int64_t previous_ts = -1; c->walker.has_cell;) {
    int order =
        previous_ts < 0 ? 1 : hb_key_compare(cell->qualifier, hb_buffer_slice(&c->qualifier));
    if (cell->ts < 0 || order < 0 || (order == 0 && cell->ts > previous_ts))
      return hb_segment_corrupt(c->segment, "has cells out of order");
    if (order > 0) HB_TRY(check_column(c, key));
    previous_ts = cell->ts;
    counted->column_markers += cell->type == HB_MARKER;
    counted->min_ts = HB_MIN(counted->min_ts, cell->ts);
    counted->max_ts = HB_MAX(counted->max_ts, cell->ts);
    if (++counted->cells % CELLS_PER_INTERRUPT_CHECK == 0)
      HB_TRY(hb_catalog_check_interrupt(&c->segment->site->catalog));
    HB_TRY(hb_source_next_cell(&c->walker, false));
  }
  return SQLITE_OK;
}

static int check_row(segment_check *c) {
  hb_slice row = c->walker.row;
  bool in_order = c->counted.rows++ ? hb_key_compare(row, hb_buffer_slice(&c->row)) > 0
                                    : hb_key_equal(row, c->segment->record.summary.first_row);
  if (!in_order) return hb_segment_corrupt(c->segment, "has rows out of order");
  HB_TRY(hb_buffer_set(&c->row, row));
  hb_filter_key key = {.row = hb_buffer_slice(&c->row), .row_hash = hb_hash_row(row)};
  c->counted.spellings |= hb_key_spelling(row);
  HB_TRY(check_filter(c, HB_ROW_FILTER, &key));
  if (c->walker.marker_age) {
    c->counted.cells++;
    c->counted.row_markers++;
    HB_TRY(check_filter(c, HB_DELETE_FILTER, &key));
  }
  HB_TRY(hb_segment_source_find(&c->finder, &key, false));
  if (!c->finder.has_row)
    return hb_segment_corrupt(c->segment, "has an index that misses one of its rows");
  return check_cells(c, &key);
}

static bool summaries_agree(const hb_summary *a, const hb_summary *b) {
  return a->cells == b->cells && a->column_markers == b->column_markers &&
         a->row_markers == b->row_markers && a->rows == b->rows && a->min_ts == b->min_ts &&
         a->max_ts == b->max_ts && a->spellings == b->spellings &&
         hb_slice_equal(a->last_row, b->last_row);
}

static int check_contents(segment_check *c) {
  hb_segment *segment = c->segment;
  hb_run run = {.segments = &c->segment, .count = 1};
  c->walker.run = c->finder.run = &run;
  c->walker.age = 1;
  c->counted = (hb_summary){.min_ts = INT64_MAX, .max_ts = -1};
  hb_segment_source_enter(&c->finder, segment);
  hb_segment_source_enter(&c->prober, segment);
  int rc = hb_source_first_row(&c->walker, &hb_every_key);
  while (rc == SQLITE_OK && c->walker.has_row) {
    rc = check_row(c);
    if (rc == SQLITE_OK) rc = hb_source_next_row(&c->walker);
  }
  c->walker.run = c->finder.run = NULL;
  c->counted.last_row = hb_buffer_slice(&c->row);
  if (rc != SQLITE_OK || summaries_agree(&c->counted, &segment->record.summary)) return rc;
  return hb_segment_corrupt(segment, "does not match its entry in the manifest");
}

static int check_segment(hb_segment *segment) {
  HB_TRY(hb_segment_verify(segment));
  segment_check c = {.segment = segment};
  int rc = check_contents(&c);
  hb_source_free(&c.walker);
  hb_source_free(&c.finder);
  hb_source_free(&c.prober);
  hb_buffer_free(&c.row);
  hb_buffer_free(&c.qualifier);
  return rc;
}

/* The segments of an open transaction are in no shadow table yet; they are checked too. */
static int check_all(hb_store *store, hb_state *stored) {
  HB_TRY(hb_state_load(&store->site, store->state.version, stored));
  hb_segment_walk walk = {.version = stored->version};
  for (hb_segment *segment; (segment = hb_segment_walk_next(&walk));) {
    HB_TRY(check_segment(segment));
    if (!segment->record.owner) HB_TRY(hb_mirror_verify(segment));
  }
  walk = (hb_segment_walk){.version = store->state.version};
  for (hb_segment *segment; (segment = hb_segment_walk_next(&walk));)
    if (segment->unpublished_in) HB_TRY(check_segment(segment));
  return SQLITE_OK;
}

int hb_store_check(hb_store *store) {
  hb_site *site = &store->site;
  hb_counters counters = site->counters;
  hb_state stored = {0};
  site->maintaining = true;
  int rc = check_all(store, &stored);
  site->maintaining = false;
  site->counters = counters;
  hb_state_clear(&stored);
  return rc;
}
