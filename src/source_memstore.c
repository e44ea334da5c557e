/* A source over one family of the memstore. */
#include "source.h"

/* Walking this far is cheaper than a search from the top of the skip list. */
#define NEARBY 12

static const hb_entry *next_of(const hb_entry *entry) {
  return *hb_entry_link(entry, 0);
}

static bool is_visible(const hb_source *source, const hb_entry *entry) {
  return entry->sequence < source->visible && !entry->rolled_back;
}

static bool is_in_row(const hb_source *source, const hb_entry *entry) {
  return entry && entry->family == source->family && hb_key_equal(hb_entry_row(entry), source->row);
}

/* The first entry at or after a key. From an entry, it climbs the list only as far as it must. */
static const hb_entry *search(const hb_source *source, const hb_entry *from, hb_slice row,
                              hb_slice qualifier, int64_t ts) {
  hb_entry_key key = {source->family, row, qualifier, ts};
  if (!from) return next_of(hb_memstore_before(source->memstore, &key));
  if (hb_entry_compare_key(from, &key) >= 0) return from;
  return next_of(hb_entry_last_before(from, &key));
}

/* Rests on the first visible entry from here on, or else just past the row. */
static void settle(hb_source *source, const hb_entry *entry) {
  while ((source->has_cell = is_in_row(source, entry)) && !is_visible(source, entry))
    entry = next_of(entry);
  source->entry = entry;
  if (!source->has_cell) return;
  __builtin_prefetch(next_of(entry));
  if (next_of(entry)) __builtin_prefetch(next_of(entry) + 2);
  if (entry->height > 1) __builtin_prefetch(*hb_entry_link(entry, 1));
  hb_entry_cell(entry, &source->cell);
  source->age = HB_MEMSTORE_AGE + entry->sequence;
}

void hb_memstore_source_enter_row(hb_source *source, const hb_entry *first) {
  source->has_row = first && first->family == source->family;
  source->has_cell = false;
  if (!source->has_row) return;
  source->row = hb_entry_row(first);
  source->row_entry = first;
  source->marker_age = 0;
  settle(source, first);
  if (source->has_cell && source->cell.type == HB_ROW_MARKER) {
    source->marker_age = source->age;
    settle(source, search(source, source->entry, source->row, hb_key_first, INT64_MAX));
  }
}

void hb_memstore_source_seek_row(hb_source *source, hb_slice row) {
  hb_memstore_source_enter_row(source, search(source, NULL, row, hb_key_first, HB_ROW_MARKER_TS));
}

/* Enters a row given its last entry. */
static void enter_row_from_end(hb_source *source, const hb_entry *entry) {
  const hb_entry *head = source->memstore->head;
  source->has_row = entry != head && entry->family == source->family;
  if (!source->has_row) return;
  source->row = hb_entry_row(entry);
  for (int steps = 0; steps < NEARBY; steps++, entry = entry->previous) {
    if (entry->previous != head && is_in_row(source, entry->previous)) continue;
    hb_memstore_source_enter_row(source, entry);
    return;
  }
  hb_memstore_source_seek_row(source, source->row);
}

void hb_memstore_source_row_before(hb_source *source, hb_slice row) {
  hb_entry_key key = {source->family, row, hb_key_first, HB_ROW_MARKER_TS};
  enter_row_from_end(source, hb_memstore_before(source->memstore, &key));
}

void hb_memstore_source_previous_row(hb_source *source) {
  enter_row_from_end(source, source->row_entry->previous);
}

void hb_memstore_source_next_row(hb_source *source) {
  const hb_entry *entry = source->entry;
  if (is_in_row(source, entry)) entry = search(source, entry, source->row, hb_key_end, 0);
  hb_memstore_source_enter_row(source, entry);
}

void hb_memstore_source_next_cell(hb_source *source) {
  settle(source, next_of(source->entry));
}

void hb_memstore_source_seek_column(hb_source *source, hb_slice qualifier, bool onward) {
  if (onward && !source->has_cell) return;
  const hb_entry *from = onward ? source->entry : source->row_entry;
  settle(source, search(source, from, source->row, qualifier, INT64_MAX));
}

void hb_memstore_source_seek_version(hb_source *source, int64_t ts) {
  settle(source, search(source, source->entry, source->row, source->cell.qualifier, ts));
}

void hb_memstore_source_column_before(hb_source *source, hb_slice qualifier) {
  for (;;) {
    hb_entry_key key = {source->family, source->row, qualifier, INT64_MAX};
    const hb_entry *last = hb_memstore_before(source->memstore, &key);
    if (last == source->memstore->head || !is_in_row(source, last) || last->type == HB_ROW_MARKER)
      break;
    qualifier = hb_entry_qualifier(last);
    hb_memstore_source_seek_column(source, qualifier, false);
    if (source->has_cell && hb_key_equal(source->cell.qualifier, qualifier)) return;
  }
  source->entry = source->row_entry;
  source->has_cell = false;
}
