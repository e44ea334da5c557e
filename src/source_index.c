/* Takes a source straight to a named row or column, by a segment's hash index. */
#include "fragment.h"

/* How many cache lines of a fragment are fetched ahead of reading it. */
#define PREFETCHED_LINES 6

HB_INLINE size_t slot_block(const hb_row_index *index, uint32_t slot) {
  return (size_t)((slot & (((uint32_t)1 << index->position_bits) - 1)) >> index->offset_bits) - 1;
}

HB_INLINE size_t slot_offset(const hb_row_index *index, uint32_t slot) {
  return slot & (((uint32_t)1 << index->offset_bits) - 1);
}

/* Advances *at past the next slot that has the tag; *slot is 0 if there is none. */
HB_INLINE int next_match(hb_source *source, uint32_t tag, size_t *at, size_t stop, uint32_t *slot) {
  const hb_row_index *index = &source->tail->row_index;
  while (*at < stop) {
    size_t place = *at < index->slots ? *at : *at - index->slots;
    hb_block page = {0};
    HB_TRY(hb_segment_index_page(source->segment, index->first_block + place / HB_ROW_INDEX_PAGE,
                                 &page));
    const uint8_t *entry = page.data + place % HB_ROW_INDEX_PAGE * 4;
    bool decided = false;
    for (; !decided && entry < page.data + page.size; entry += 4, ++*at) {
      *slot = hb_load32(entry);
      decided = !*slot || *slot >> index->position_bits == tag;
    }
    hb_block_release(&page);
    if (decided) return SQLITE_OK;
  }
  *slot = 0;
  return SQLITE_OK;
}

/* Moves to the column's first cell, if that is in this fragment. */
HB_INLINE int find_column_start(hb_source *source, hb_slice qualifier, bool *found) {
  uint64_t head = hb_key_head(qualifier);
  const uint8_t *second = source->next_cell;
  HB_TRY(scan_fragment(source, qualifier, head));
  *found = source->has_cell && hb_cell_compare_qualifier(&source->cell, qualifier, head) == 0 &&
           !(source->fragment.flags & HB_FRAGMENT_MID_COLUMN && source->next_cell == second);
  return SQLITE_OK;
}

/* Tries the hint, then each slot that has the hash's tag, for the row's first fragment or, given a
 * qualifier, for a later one where that column begins. Sets `has_row` on success. */
HB_INLINE int probe(hb_source *source, uint64_t hash, const row_target *target,
                    const hb_slice *qualifier) {
  const hb_row_index *index = &source->tail->row_index;
  uint32_t tag = hb_row_index_tag(index, hash);
  size_t at = hb_hash_reduce(hash, index->slots);
  uint32_t slot = source->hint >> index->position_bits == tag ? source->hint : 0;
  for (size_t stop = at + index->slots; !source->has_row; slot = 0) {
    if (!slot) HB_TRY(next_match(source, tag, &at, stop, &slot));
    if (!slot) {
      source->has_cell = false;
      break;
    }
    HB_TRY(load_block(source, slot_block(index, slot)));
    HB_TRY(enter_fragment(source, slot_offset(index, slot), 0));
    bool is_first = !(source->fragment.flags & HB_FRAGMENT_CONTINUED);
    if (is_first != !qualifier || compare_row(&source->fragment, target)) continue;
    HB_TRY(begin_row(source));
    if (qualifier) HB_TRY(find_column_start(source, *qualifier, &source->has_row));
  }
  return SQLITE_OK;
}

HB_OUTLINE int probe_for_column(hb_source *source, const hb_filter_key *key,
                                const row_target *target) {
  return probe(source, key->column_hash, target, &key->qualifier);
}

int hb_segment_source_find(hb_source *source, const hb_filter_key *key, bool column) {
  const hb_row_index *index = &source->tail->row_index;
  row_target target = target_for(source, key->row);
  source->row = key->row;
  source->has_row = source->has_cell = false;
  if (column && index->has_columns) {
    HB_TRY(probe_for_column(source, key, &target));
    if (source->has_row) return SQLITE_OK;
  }
  HB_TRY(index->slots ? probe(source, key->row_hash, &target, NULL)
                      : hb_segment_source_find_by_fence(source, &target,
                                                        column ? key->qualifier : hb_key_first));
  if (!column || !source->has_row) return SQLITE_OK;
  if (index->has_columns || !(source->fragment.flags & HB_FRAGMENT_MORE))
    return scan_fragment(source, key->qualifier, hb_key_head(key->qualifier));
  return hb_segment_source_seek_column(source, key->qualifier, true, true);
}

/* The hash's first slot and the end of its page, if that can be read in place. */
HB_INLINE const uint8_t *home_slot(const hb_image *image, uint64_t hash, const uint8_t **end) {
  const hb_row_index *index = &image->tail.row_index;
  size_t place = hb_hash_reduce(hash, index->slots);
  hb_block page;
  if (!index->slots ||
      !hb_image_block_in_place(image, index->first_block + place / HB_ROW_INDEX_PAGE, &page))
    return NULL;
  *end = page.data + page.size;
  return page.data + place % HB_ROW_INDEX_PAGE * 4;
}

HB_INLINE void prefetch_slot(const hb_image *image, uint64_t hash) {
  const uint8_t *end;
  const uint8_t *entry = home_slot(image, hash, &end);
  if (!entry) return;
  __builtin_prefetch(entry);
  __builtin_prefetch(entry + 16);
}

void hb_segment_prefetch_slots(const hb_segment *segment, const hb_filter_key *key, bool column) {
  const hb_image *image = segment->image;
  prefetch_slot(image, key->row_hash);
  if (column && image->tail.row_index.has_columns) prefetch_slot(image, key->column_hash);
}

HB_INLINE uint32_t first_match(const hb_image *image, uint64_t hash) {
  const hb_row_index *index = &image->tail.row_index;
  const uint8_t *end;
  const uint8_t *entry = home_slot(image, hash, &end);
  if (!entry) return 0;
  uint32_t tag = hb_row_index_tag(index, hash);
  uint32_t slot;
  while ((slot = hb_load32(entry)) && slot >> index->position_bits != tag)
    if ((entry += 4) == end) return 0;
  return slot;
}

uint32_t hb_segment_prefetch_cells(const hb_segment *segment, const hb_filter_key *key,
                                   bool column) {
  const hb_image *image = segment->image;
  const hb_row_index *index = &image->tail.row_index;
  uint32_t slot = column && index->has_columns ? first_match(image, key->column_hash) : 0;
  if (!slot) slot = first_match(image, key->row_hash);
  size_t number = slot_block(index, slot);
  hb_block block;
  if (number >= image->tail.data.count || !hb_image_block_in_place(image, number, &block))
    return slot;
  for (size_t line = 0; line < PREFETCHED_LINES; line++)
    __builtin_prefetch(block.data + slot_offset(index, slot) + line * 64);
  return slot;
}
