/* Reads one fragment of a data block, for source_segment.c and source_index.c. A checksum proves
 * only that a block is as it was written, so every offset is checked. */
#ifndef HB_FRAGMENT_H
#define HB_FRAGMENT_H

#include "source.h"

#define READ_AHEAD 768

/* A row to compare stored rows with, which are spelled relative to the segment's first. */
typedef struct {
  hb_slice row;
  size_t shared;   /* with the first row */
  int first_order; /* of the first row against this one */
} row_target;

HB_INLINE int load_block(hb_source *source, size_t number) {
  if (number == source->block_number) return SQLITE_OK;
  if (HB_UNLIKELY(number >= source->tail->data.count)) return hb_segment_source_corrupt(source);
  hb_block_release(&source->block);
  source->block_number = SIZE_MAX;
  HB_TRY(hb_segment_block(source->segment, number, &source->block));
  source->block_number = number;
  source->block_end = source->block.data + source->block.size;
  source->segment->site->counters.blocks_read++;
  return SQLITE_OK;
}

HB_INLINE int enter_fragment(hb_source *source, size_t offset, size_t ordinal) {
  if (HB_UNLIKELY(offset >= source->block.size)) return hb_segment_source_corrupt(source);
  hb_fragment *fragment = &source->fragment;
  const uint8_t *key = source->block.data + offset + 1;
  const uint8_t *cells = NULL;
  fragment->flags = key[-1];
  if (HB_UNLIKELY(fragment->flags & HB_FRAGMENT_CONTINUED && offset)) {
    size_t row_start;
    cells = hb_read_length(key, &row_start);
    if (row_start >= offset || cells > source->block_end) return hb_segment_source_corrupt(source);
    key = source->block.data + row_start + 1;
  }
  key = hb_read_length(hb_read_length(key, &fragment->shared), &fragment->suffix.size);
  fragment->suffix.data = key;
  key += fragment->suffix.size;
  if (HB_UNLIKELY(key > source->block_end)) return hb_segment_source_corrupt(source);
  fragment->cells = cells ? cells : key;
  source->offset = offset;
  source->ordinal = ordinal;
  return SQLITE_OK;
}

HB_INLINE int first_cell(hb_source *source) {
  source->next_cell = source->fragment.cells;
  source->cells_left = source->fragment.flags & HB_FRAGMENT_CELLS;
  source->has_cell = source->cells_left;
  return source->has_cell ? hb_segment_source_read_cell(source) : SQLITE_OK;
}

HB_INLINE uint64_t position_of(const hb_source *source) {
  return (uint64_t)source->block_number << 32 | source->offset;
}

HB_INLINE int begin_row(hb_source *source) {
  source->row_position = position_of(source);
  source->has_row = true;
  unsigned flags = source->fragment.flags & (HB_FRAGMENT_ROW_MARKER | HB_FRAGMENT_CONTINUED);
  source->marker_age = flags == HB_FRAGMENT_ROW_MARKER ? source->age : 0;
  return first_cell(source);
}

HB_INLINE row_target target_for(const hb_source *source, hb_slice row) {
  hb_slice first = source->tail->summary.first_row;
  size_t shared = hb_key_shared(first, row);
  return (row_target){row, shared,
                      hb_key_compare(hb_key_after(first, shared), hb_key_after(row, shared))};
}

HB_INLINE int compare_row(const hb_fragment *fragment, const row_target *target) {
  if (fragment->shared > target->shared) return target->first_order ? target->first_order : 1;
  return hb_key_compare(fragment->suffix, hb_key_after(target->row, fragment->shared));
}

/* Passes over the coming cells whose qualifiers plainly lie before a head, reading only their
 * sizes. The fragment's last cell, and anything amiss, are left to be read in full. */
HB_INLINE void skip_cells_before(hb_source *source, uint64_t head) {
  const hb_tail *tail = source->tail;
  const uint8_t *cell = source->next_cell;
  unsigned left = source->cells_left;
  for (; left > 1 && *cell & HB_TAG_DICTIONARY; left--) {
    size_t name, value_size;
    const uint8_t *at = hb_read_length(hb_read_length(cell + 1, &name), &value_size);
    at += (*cell >> HB_TAG_TS_SHIFT & HB_TAG_TS_WIDTH) + value_size;
    if (name >= tail->word_count || tail->words[name].head >= head || at > source->block_end) break;
    __builtin_prefetch(at + READ_AHEAD);
    cell = at;
  }
  source->next_cell = cell;
  source->cells_left = left;
}

/* Stops on the first cell at or after the qualifier; has_cell is cleared if the fragment has none.
 */
HB_INLINE int scan_fragment(hb_source *source, hb_slice qualifier, uint64_t head) {
  while (source->has_cell && hb_cell_compare_qualifier(&source->cell, qualifier, head) < 0) {
    skip_cells_before(source, head);
    source->has_cell = source->cells_left;
    if (source->has_cell) HB_TRY(hb_segment_source_read_cell(source));
  }
  return SQLITE_OK;
}

/* Moves to the row, if the segment has it, at the last fragment that begins before the column. */
int hb_segment_source_find_by_fence(hb_source *source, const row_target *target,
                                    hb_slice qualifier);

#endif
