/* Sets a merge up, and takes it from row to row. */
#include "merge.h"

#define STEPS_PER_INTERRUPT_CHECK 4096
#define NO_ROW UINT64_MAX

HB_OUTLINE int add_sources(hb_merge *merge, size_t count) {
  size_t room = HB_MAX(count, merge->capacity * 2);
  hb_source **lists = sqlite3_realloc64(merge->present, room * 2 * sizeof(hb_source *));
  if (!lists) return SQLITE_NOMEM;
  merge->present = lists;
  merge->active = lists + room;
  hb_candidate *candidates =
      sqlite3_realloc64(merge->candidates, room * HB_LOOKUPS * sizeof *candidates);
  if (!candidates) return SQLITE_NOMEM;
  merge->candidates = candidates;
  for (size_t i = 0; i < HB_LOOKUPS; i++)
    merge->lookups[i] = (hb_lookup){.candidates = candidates + i * room};
  return hb_array_reserve(&merge->sources, &merge->capacity, room, sizeof *merge->sources);
}

static void set_rules(hb_history *history, const hb_merge_input *input) {
  const hb_family_options *retention = input->retention;
  history->expired_below = hb_expired_below(retention, input->now);
  history->min_versions = retention->min_versions;
  history->min_ts = input->query->min_ts;
  if (!retention->min_versions) history->min_ts = HB_MAX(history->min_ts, history->expired_below);
  history->max_ts = input->query->max_ts;
  history->max_versions = HB_MIN(retention->versions, input->query->max_version);
  history->settled_age = input->memstore ? HB_MEMSTORE_AGE + input->memstore->settled : UINT64_MAX;
}

/* A column's own table would lead past its row's markers. */
static int index_memstore(hb_lookup_scope *scope, hb_memstore *memstore, bool named_rows) {
  bool by_column = scope->column && !memstore->has_row_markers;
  hb_entry_table *table = by_column ? &memstore->columns : &memstore->rows;
  scope->entries = table;
  if (!named_rows || !by_column) HB_TRY(hb_memstore_link(memstore));
  return named_rows ? hb_memstore_hash(memstore, table) : SQLITE_OK;
}

int hb_merge_start(hb_merge *merge, const hb_merge_input *input) {
  hb_merge_stop(merge);
  merge->at_end = true;
  if (input->run_count >= merge->capacity) HB_TRY(add_sources(merge, input->run_count + 1));
  set_rules(&merge->history, input);
  bool counts_versions = !input->query->unranked || merge->history.max_versions != HB_UNLIMITED ||
                         merge->history.min_versions;
  merge->skip_above = counts_versions ? INT64_MAX : input->query->max_ts;
  const hb_keyset *columns = &input->query->columns;
  hb_lookup_scope *scope = &merge->scope;
  scope->site = input->site;
  scope->runs = input->runs;
  scope->run_count = input->run_count;
  scope->routers = input->routers;
  scope->memstore = input->memstore && input->memstore->bytes ? input->memstore : NULL;
  scope->family = input->family;
  scope->column = columns->points && columns->count == 1 ? &columns->items->low : NULL;
  scope->min_ts = merge->history.min_ts;
  merge->visible = scope->memstore ? scope->memstore->count : 0;
  merge->blocks_fetched = input->site->blocks_fetched;
  if (scope->memstore) HB_TRY(index_memstore(scope, input->memstore, input->query->rows.points));
  merge->query = input->query;
  merge->keep_markers = input->keep_markers;
  merge->found.family = input->family;
  merge->at_end = merge->in_row = merge->in_range = false;
  merge->rows_done = merge->steps = 0;
  return input->query->order & HB_ROW_BY_ROW ? hb_merge_skip_row(merge) : hb_merge_next(merge);
}

int hb_merge_skip_row(hb_merge *merge) {
  HB_TRY(hb_merge_next_row(merge));
  merge->in_row = false;
  merge->found.row = merge->key.row;
  return SQLITE_OK;
}

void hb_merge_stop(hb_merge *merge) {
  hb_site *site = merge->scope.site;
  merge->scope.site = NULL;
  if (!site || site->blocks_fetched == merge->blocks_fetched) return;
  for (size_t i = 0; i <= merge->scope.run_count; i++)
    hb_block_release(&merge->sources[i].block);
  for (size_t i = 0; i < HB_LOOKUPS; i++)
    hb_lookup_abandon(&merge->lookups[i]);
}

void hb_merge_free(hb_merge *merge) {
  hb_merge_stop(merge);
  sqlite3_free(merge->candidates);
  for (size_t i = 0; i < merge->capacity; i++)
    hb_source_free(&merge->sources[i]);
  sqlite3_free(merge->sources);
  sqlite3_free(merge->present);
  sqlite3_free(merge->history.floors);
  hb_buffer_free(&merge->column_bytes);
  hb_buffer_free(&merge->successor);
  hb_buffer_free(&merge->row_prefix);
}

/* A source's rank orders it among the others, nearest first, by its row's head after the prefix
 * that all the rows met so far share. */
HB_INLINE void set_rank(const hb_merge *merge, hb_source *source, bool descending) {
  uint64_t head = hb_key_head(hb_key_after(source->row, merge->row_prefix.size));
  source->rank = descending ? NO_ROW - 1 - head : head;
}

static void shorten_prefix(hb_merge *merge, size_t size, bool descending) {
  merge->row_prefix.size = size;
  for (size_t i = 0; i <= merge->scope.run_count; i++)
    if (merge->sources[i].rank != NO_ROW) set_rank(merge, &merge->sources[i], descending);
}

HB_INLINE void rank_source(hb_merge *merge, hb_source *source, bool descending) {
  source->rank = NO_ROW;
  if (!source->has_row) return;
  size_t shared = hb_key_shared(hb_buffer_slice(&merge->row_prefix), source->row);
  if (HB_UNLIKELY(shared < merge->row_prefix.size)) shorten_prefix(merge, shared, descending);
  set_rank(merge, source, descending);
}

HB_OUTLINE int enter_range(hb_merge *merge, bool descending) {
  size_t count = merge->scope.run_count + 1;
  bool has_prefix = false;
  merge->sources->has_row = false;
  merge->sources->rank = NO_ROW;
  for (size_t i = !merge->scope.memstore; i < count; i++) {
    hb_source *source = i ? hb_merge_run_source(merge, i - 1) : hb_merge_memstore_source(merge);
    source->lacks_row = false;
    source->rank = NO_ROW;
    HB_TRY((descending ? hb_source_last_row : hb_source_first_row)(source, merge->range));
    if (source->has_row && !has_prefix) HB_TRY(hb_buffer_set(&merge->row_prefix, source->row));
    has_prefix |= source->has_row;
  }
  for (size_t i = 0; i < count; i++)
    rank_source(merge, &merge->sources[i], descending);
  return SQLITE_OK;
}

/* Makes present the sources that are on the nearest row. Which those are cannot be predicted, so
 * the ranks are compared without branches; only equal ranks need the whole rows. */
HB_INLINE void gather_nearest(hb_merge *merge, bool descending) {
  hb_source *end = merge->sources + merge->scope.run_count + 1;
  uint64_t best = NO_ROW - 1;
  for (const hb_source *source = merge->sources; source < end; source++)
    best = HB_MIN(best, source->rank);
  hb_source **present = merge->present;
  size_t tied = 0;
  for (hb_source *source = merge->sources; source < end; source++) {
    present[tied] = source;
    tied += source->rank == best;
  }
  size_t count = tied > 0;
  for (size_t i = 1; i < tied; i++) {
    int order = hb_key_compare(present[i]->row, present[0]->row);
    if (order && (order > 0) != descending) continue;
    if (order) count = 0;
    present[count++] = present[i];
  }
  merge->key.row = present[0]->row;
  merge->present_count = merge->on_row = count;
}

HB_INLINE int step_in_range(hb_merge *merge, bool descending) {
  const hb_range *range = merge->range;
  if (merge->in_range) {
    for (size_t i = 0; i < merge->on_row; i++) {
      hb_source *source = merge->present[i];
      HB_TRY(descending ? hb_source_previous_row(source) : hb_source_next_row(source));
      rank_source(merge, source, descending);
    }
  } else {
    HB_TRY(enter_range(merge, descending));
  }
  gather_nearest(merge, descending);
  merge->in_range =
      merge->on_row &&
      (descending ? hb_key_compare(merge->key.row, range->low) >= 0
                  : !hb_range_is_bounded(range) || hb_key_compare(merge->key.row, range->high) < 0);
  for (size_t i = 0; i < merge->present_count; i++)
    hb_merge_apply_row_marker(merge, i);
  return SQLITE_OK;
}

int hb_merge_next_row(hb_merge *merge) {
  const hb_keyset *rows = &merge->query->rows;
  bool descending = merge->query->order & HB_ROWS_DESCENDING;
  for (;;) {
    if (HB_UNLIKELY(++merge->steps % STEPS_PER_INTERRUPT_CHECK == 0))
      HB_TRY(hb_catalog_check_interrupt(&merge->scope.site->catalog));
    merge->history.row_marker_age = 0;
    merge->row_hashed = merge->column_hashed = false;
    merge->at_end = !merge->in_range && merge->rows_done == rows->count;
    if (merge->at_end) return SQLITE_OK;
    if (rows->points) {
      HB_TRY(hb_merge_look_up_row(merge));
      if (merge->present_count) return SQLITE_OK;
    } else {
      if (!merge->in_range) {
        size_t done = merge->rows_done++;
        merge->range = &rows->items[descending ? rows->count - 1 - done : done];
      }
      HB_TRY(descending ? step_in_range(merge, true) : step_in_range(merge, false));
      if (merge->in_range) return SQLITE_OK;
    }
  }
}
