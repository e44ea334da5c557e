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

/* For an entry that follows one of the source's row. */
static bool is_in_row(const hb_entry *entry) {
  return entry && entry->continues_row;
}

/* A lookup of one column leaves the latest entries unlinked until it has to pass one. */
HB_INLINE int link_visible(const hb_source *source) {
  bool linked = source->memstore->linked >= source->visible;
  return linked ? SQLITE_OK : hb_memstore_link(source->memstore);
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
HB_INLINE void settle(hb_source *source, const hb_entry *entry, bool in_row) {
  while (in_row && HB_UNLIKELY(!is_visible(source, entry))) {
    entry = next_of(entry);
    in_row = is_in_row(entry);
  }
  source->entry = entry;
  source->has_cell = in_row;
  if (!in_row) return;
  __builtin_prefetch(next_of(entry));
  if (next_of(entry)) __builtin_prefetch(next_of(entry) + 2);
  if (entry->height > 1) __builtin_prefetch(*hb_entry_link(entry, 1));
  hb_entry_cell(entry, &source->cell);
  source->age = HB_MEMSTORE_AGE + entry->sequence;
}

/* From an entry of the row, to the first at or after a version. */
static void seek_from(hb_source *source, const hb_entry *from, hb_slice qualifier, int64_t ts) {
  const hb_entry *entry = search(source, from, source->row, qualifier, ts);
  settle(source, entry, entry == from || is_in_row(entry));
}

static void enter_row(hb_source *source, const hb_entry *first) {
  source->has_row = first && first->family == source->family;
  source->has_cell = false;
  if (!source->has_row) return;
  source->row = hb_entry_row(first);
  source->row_entry = first;
  source->marker_age = 0;
  settle(source, first, true);
  if (source->has_cell && source->cell.type == HB_ROW_MARKER) {
    source->marker_age = source->age;
    seek_from(source, source->entry, hb_key_first, INT64_MAX);
  }
}

int hb_memstore_source_enter(hb_source *source, const hb_entry *first) {
  if (!is_visible(source, first)) HB_TRY(hb_memstore_link(source->memstore));
  enter_row(source, first);
  return SQLITE_OK;
}

void hb_memstore_source_seek_row(hb_source *source, hb_slice row) {
  enter_row(source, search(source, NULL, row, hb_key_first, HB_ROW_MARKER_TS));
}

/* Enters a row given its last entry. */
static void enter_row_from_end(hb_source *source, const hb_entry *entry) {
  source->has_row = entry != source->memstore->head && entry->family == source->family;
  if (!source->has_row) return;
  for (int steps = 0; steps < NEARBY && entry->continues_row; steps++)
    entry = entry->previous;
  if (entry->continues_row) {
    hb_memstore_source_seek_row(source, hb_entry_row(entry));
  } else {
    enter_row(source, entry);
  }
}

void hb_memstore_source_row_before(hb_source *source, hb_slice row) {
  hb_entry_key key = {source->family, row, hb_key_first, HB_ROW_MARKER_TS};
  enter_row_from_end(source, hb_memstore_before(source->memstore, &key));
}

void hb_memstore_source_previous_row(hb_source *source) {
  /* A write since the row was entered may have given it a new first entry. */
  const hb_entry *first = source->row_entry;
  while (first->continues_row)
    first = first->previous;
  enter_row_from_end(source, first->previous);
}

void hb_memstore_source_next_row(hb_source *source) {
  const hb_entry *entry = source->entry;
  if (entry && hb_entries_share_row(entry, source->row_entry)) {
    entry = next_of(entry);
    if (is_in_row(entry)) entry = search(source, entry, source->row, hb_key_end, 0);
  }
  enter_row(source, entry);
}

int hb_memstore_source_next_cell(hb_source *source) {
  HB_TRY(link_visible(source));
  const hb_entry *entry = next_of(source->entry);
  settle(source, entry, is_in_row(entry));
  return SQLITE_OK;
}

void hb_memstore_source_seek_column(hb_source *source, hb_slice qualifier, bool onward) {
  if (onward && !source->has_cell) return;
  const hb_entry *entry = onward ? source->entry : source->row_entry;
  bool in_row = true;
  for (int steps = 0; in_row && (hb_key_compare(hb_entry_qualifier(entry), qualifier) < 0 ||
                                 entry->type == HB_ROW_MARKER);
       steps++) {
    if (steps == NEARBY) {
      seek_from(source, entry, qualifier, INT64_MAX);
      return;
    }
    entry = next_of(entry);
    in_row = is_in_row(entry);
  }
  settle(source, entry, in_row);
}

int hb_memstore_source_seek_version(hb_source *source, int64_t ts) {
  HB_TRY(link_visible(source));
  seek_from(source, source->entry, source->cell.qualifier, ts);
  return SQLITE_OK;
}

void hb_memstore_source_column_before(hb_source *source, hb_slice qualifier) {
  for (;;) {
    hb_entry_key key = {source->family, source->row, qualifier, INT64_MAX};
    const hb_entry *last = hb_memstore_before(source->memstore, &key);
    if (last == source->memstore->head || !hb_entries_share_row(last, source->row_entry) ||
        last->type == HB_ROW_MARKER)
      break;
    qualifier = hb_entry_qualifier(last);
    hb_memstore_source_seek_column(source, qualifier, false);
    if (source->has_cell && hb_key_equal(source->cell.qualifier, qualifier)) return;
  }
  source->entry = source->row_entry;
  source->has_cell = false;
}
