/* A cursor over one run, or over one family of the memstore: what a merge draws its cells from.
 *
 * A source is on a row, and within it on a cell. Moving to a row puts it on the row's first cell;
 * a row may have none. */
#ifndef HB_SOURCE_H
#define HB_SOURCE_H

#include "filter.h"
#include "memstore.h"
#include "version.h"

/* Ages order writes: a run's is its place plus one, and each memstore entry has its own. */
#define HB_MEMSTORE_AGE ((uint64_t)1 << 32)

typedef struct {
  uint8_t flags;
  size_t shared; /* bytes that the row has in common with the segment's first */
  hb_slice suffix;
  const uint8_t *cells;
} hb_fragment;

typedef struct {
  hb_cell cell;
  uint64_t age; /* of the cell */
  bool has_cell, has_row;
  hb_slice row;
  uint64_t marker_age; /* of the row's marker; 0 if it has none */
  uint64_t rank;       /* of the row, among a merge's sources */

  /* Within a segment. */
  const uint8_t *next_cell, *block_end;
  unsigned cells_left; /* in the fragment */
  const hb_tail *tail;
  hb_segment *segment;
  hb_fragment fragment;
  hb_block block;
  size_t block_number, offset, ordinal; /* the last two place the fragment in its block */
  uint64_t row_position;                /* of the fragment at which the row was entered */
  hb_buffer row_bytes, scratch;
  size_t prefix_in_place; /* how much of the segment's first row `row_bytes` begins with */

  /* Within a run. Segments that have only cells older than `min_ts`, or lack one of `spellings`,
   * are passed over. */
  const hb_run *run; /* NULL for the memstore */
  size_t segment_index;
  const hb_range *range;
  int64_t min_ts;
  unsigned spellings;

  /* Within the memstore. */
  hb_memstore *memstore;
  size_t family, visible;
  const hb_entry *entry, *row_entry;

  /* What a lookup has learnt of this source for its row. */
  uint32_t hint; /* a slot of the row index to try first, or 0 */
  hb_verdict verdict;
  hb_filter_kind gate;
  bool marker_known, lacks_row, was_read, had_match;
} hb_source;

void hb_source_free(hb_source *source);

/* Moving through a range of rows. A source may stop on a row that is outside it. */
int hb_source_first_row(hb_source *source, const hb_range *range);
int hb_source_last_row(hb_source *source, const hb_range *range);
int hb_source_next_row(hb_source *source);
int hb_source_previous_row(hb_source *source);

/* Moves to the first cell at or after a qualifier. `onward` promises that the source has not passed
 * that cell. `exact` says that no later column is wanted, which may save reading a block. */
int hb_source_seek_column(hb_source *source, hb_slice qualifier, bool onward, bool exact);

/* Moves on past the current column's entries that are newer than `ts`. */
int hb_source_seek_version(hb_source *source, int64_t ts);

/* Moves to the first cell of the last column before a qualifier. */
int hb_source_column_before(hb_source *source, hb_slice qualifier);

/* The two kinds of source, for the functions above and for lookups. */

void hb_memstore_source_seek_row(hb_source *source, hb_slice row);
void hb_memstore_source_row_before(hb_source *source, hb_slice row);
void hb_memstore_source_next_row(hb_source *source);
void hb_memstore_source_previous_row(hb_source *source);
int hb_memstore_source_enter(hb_source *source, const hb_entry *first);
int hb_memstore_source_next_cell(hb_source *source);
void hb_memstore_source_seek_column(hb_source *source, hb_slice qualifier, bool onward);
int hb_memstore_source_seek_version(hb_source *source, int64_t ts);
void hb_memstore_source_column_before(hb_source *source, hb_slice qualifier);

/* The segment must be open. */
HB_INLINE void hb_segment_source_enter(hb_source *source, hb_segment *segment) {
  source->segment = segment;
  source->tail = &segment->image->tail;
  source->block_number = SIZE_MAX;
  source->prefix_in_place = 0;
  source->has_row = source->has_cell = false;
}

int hb_segment_source_seek_row(hb_source *source, hb_slice row);
int hb_segment_source_row_before(hb_source *source, hb_slice row);
int hb_segment_source_next_row(hb_source *source);
int hb_segment_source_previous_row(hb_source *source);
int hb_segment_source_leave_fragment(hb_source *source, bool same_column);
int hb_segment_source_seek_column(hb_source *source, hb_slice qualifier, bool onward, bool exact);
int hb_segment_source_seek_version(hb_source *source, int64_t ts);
int hb_segment_source_column_before(hb_source *source, hb_slice qualifier);
int hb_segment_source_corrupt(const hb_source *source);

/* Moves to exactly the key's row, whose bytes must last, if the segment has it. With `column` it
 * then seeks the key's column exactly, and may not learn of the row's marker. */
int hb_segment_source_find(hb_source *source, const hb_filter_key *key, bool column);

/* These start the memory reads that finding a key will make: its index slots, then its cells. The
 * second gives a `hint`. */
void hb_segment_prefetch_slots(const hb_segment *segment, const hb_filter_key *key, bool column);
uint32_t hb_segment_prefetch_cells(const hb_segment *segment, const hb_filter_key *key,
                                   bool column);

HB_INLINE int hb_segment_source_read_cell(hb_source *source) {
  const hb_tail *tail = source->tail;
  hb_cell *cell = &source->cell;
  unsigned tag = *source->next_cell;
  unsigned ts_width = tag >> HB_TAG_TS_SHIFT & HB_TAG_TS_WIDTH;
  size_t name, value_size;
  const uint8_t *at = hb_read_length(hb_read_length(source->next_cell + 1, &name), &value_size);
  if (HB_UNLIKELY(ts_width > 8 || (tag & HB_TAG_TYPE) > HB_MARKER))
    return hb_segment_source_corrupt(source);
  cell->type = tag & HB_TAG_TYPE;
  cell->ts = (int64_t)((uint64_t)tail->base_ts + (uint64_t)hb_unzigzag(hb_load_low(at, ts_width)));
  at += ts_width;
  if (tag & HB_TAG_DICTIONARY) {
    if (HB_UNLIKELY(name >= tail->word_count)) return hb_segment_source_corrupt(source);
    cell->qualifier = tail->words[name].qualifier;
    cell->head = tail->words[name].head;
  } else {
    cell->qualifier = (hb_slice){at, name};
    cell->head = hb_key_head(cell->qualifier);
    at += name;
  }
  cell->value = (hb_slice){at, value_size};
  source->next_cell = at + value_size;
  source->cells_left--;
  if (HB_UNLIKELY(source->next_cell > source->block_end)) return hb_segment_source_corrupt(source);
  return SQLITE_OK;
}

/* With `same_column`, a source may end the row rather than read a block for a later column. */
HB_INLINE int hb_source_next_cell(hb_source *source, bool same_column) {
  if (source->cells_left) return hb_segment_source_read_cell(source);
  if (!source->run) return hb_memstore_source_next_cell(source);
  if (source->fragment.flags & HB_FRAGMENT_MORE)
    return hb_segment_source_leave_fragment(source, same_column);
  source->has_cell = false;
  return SQLITE_OK;
}

#endif
