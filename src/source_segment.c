/* A source within one segment: finds blocks by the row index or the fence, and walks fragments.
 *
 * A checksum proves only that a block is as it was written, so every offset is checked, and every
 * search that should make progress is made to. */
#include "source.h"

#define READ_AHEAD 768

/* Walking this far through a wide row is cheaper than a search. */
#define NEARBY_FRAGMENTS 2

/* A row to compare stored rows with, which are spelled relative to the segment's first. */
typedef struct {
  hb_slice row;
  size_t shared;   /* with the first row */
  int first_order; /* of the first row against this one */
} row_target;

typedef struct {
  const uint8_t *offsets;
  size_t count, width;
} block_trailer;

int hb_segment_source_corrupt(const hb_source *source) {
  return hb_segment_corrupt(source->segment, "has a malformed block");
}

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

static int read_trailer(const hb_source *source, block_trailer *trailer) {
  size_t size = source->block.size;
  trailer->count = hb_load32(source->block_end - 4);
  trailer->width = size <= HB_SMALL_BLOCK ? 2 : 4;
  trailer->offsets = source->block.data;
  if (!trailer->count || trailer->count * trailer->width > size - 4)
    return hb_segment_source_corrupt(source);
  trailer->offsets += size - 4 - trailer->count * trailer->width;
  return SQLITE_OK;
}

static size_t offset_of(const block_trailer *trailer, size_t ordinal) {
  return hb_load_low(trailer->offsets + ordinal * trailer->width, trailer->width);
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

HB_INLINE int spell_row(hb_source *source) {
  const hb_fragment *fragment = &source->fragment;
  hb_slice first = source->tail->summary.first_row;
  size_t size = fragment->shared + fragment->suffix.size;
  if (HB_UNLIKELY(fragment->shared > first.size || size > source->tail->longest_row))
    return hb_segment_source_corrupt(source);
  uint8_t *row = source->row_bytes.data;
  if (fragment->shared > source->prefix_in_place) memcpy(row, first.data, fragment->shared);
  source->prefix_in_place = fragment->shared;
  hb_copy_padded(row + fragment->shared, fragment->suffix.data, fragment->suffix.size);
  source->row = (hb_slice){row, size};
  return SQLITE_OK;
}

static uint64_t position_of(const hb_source *source) {
  return (uint64_t)source->block_number << 32 | source->offset;
}

HB_INLINE int begin_row(hb_source *source) {
  source->row_position = position_of(source);
  source->has_row = true;
  source->marker_age = source->fragment.flags & HB_FRAGMENT_ROW_MARKER ? source->age : 0;
  return first_cell(source);
}

HB_INLINE int enter_row(hb_source *source) {
  HB_TRY(spell_row(source));
  return begin_row(source);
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

/* A binary search would wait for memory at every step, so it fetches its next three at once. */
static void prefetch_search_steps(const hb_source *source, const block_trailer *trailer, size_t low,
                                  size_t high) {
  for (size_t eighth = 1; eighth < 8; eighth++)
    __builtin_prefetch(source->block.data + offset_of(trailer, low + (high - low) * eighth / 8));
}

/* Enters the last fragment that begins before this column, or else the first of the block that the
 * fence names. If the segment has the row, that is one of its fragments. */
static int locate(hb_source *source, const row_target *target, hb_slice qualifier) {
  size_t rank = hb_fence_rank(&source->tail->data, target->row, qualifier);
  HB_TRY(load_block(source, rank - (rank > 0)));
  block_trailer trailer;
  HB_TRY(read_trailer(source, &trailer));
  size_t low = 0;
  for (size_t high = trailer.count, steps = 0; high - low > 1; steps++) {
    if (steps % 3 == 0) prefetch_search_steps(source, &trailer, low, high);
    size_t middle = (low + high) / 2;
    HB_TRY(enter_fragment(source, offset_of(&trailer, middle), middle));
    int order = compare_row(&source->fragment, target);
    if (order == 0 && source->fragment.flags & HB_FRAGMENT_CONTINUED) {
      HB_TRY(first_cell(source));
      order = !source->has_cell || hb_key_compare(source->cell.qualifier, qualifier) >= 0;
    }
    *(order <= 0 ? &low : &high) = middle;
  }
  return enter_fragment(source, offset_of(&trailer, low), low);
}

static int locate_in_row(hb_source *source, hb_slice qualifier) {
  row_target target = target_for(source, source->row);
  HB_TRY(locate(source, &target, qualifier));
  if (compare_row(&source->fragment, &target)) return hb_segment_source_corrupt(source);
  return first_cell(source);
}

/* The source must have read the fragment's last cell. */
HB_INLINE int next_fragment(hb_source *source) {
  if (!(source->fragment.flags & HB_FRAGMENT_LAST))
    return enter_fragment(source, (size_t)(source->next_cell - source->block.data),
                          source->ordinal + 1);
  HB_TRY(load_block(source, source->block_number + 1));
  return enter_fragment(source, 0, 0);
}

static int previous_fragment(hb_source *source) {
  size_t ordinal = source->ordinal;
  if (!ordinal) HB_TRY(load_block(source, source->block_number - 1));
  block_trailer trailer;
  HB_TRY(read_trailer(source, &trailer));
  if (!ordinal) ordinal = trailer.count;
  if (ordinal > trailer.count) return hb_segment_source_corrupt(source);
  return enter_fragment(source, offset_of(&trailer, ordinal - 1), ordinal - 1);
}

/* From the last fragment of a row. */
HB_INLINE int step_to_next_row(hb_source *source) {
  if (source->fragment.flags & HB_FRAGMENT_LAST) {
    source->has_row = source->block_number + 1 < source->tail->data.count;
    if (!source->has_row) return SQLITE_OK;
  } else {
    while (source->cells_left)
      HB_TRY(hb_segment_source_read_cell(source));
  }
  HB_TRY(next_fragment(source));
  return enter_row(source);
}

int hb_segment_source_seek_row(hb_source *source, hb_slice row) {
  row_target target = target_for(source, row);
  HB_TRY(locate(source, &target, hb_key_first));
  if (compare_row(&source->fragment, &target) >= 0) return enter_row(source);
  HB_TRY(first_cell(source));
  return step_to_next_row(source);
}

static int skip_wide_row(hb_source *source) {
  HB_TRY(hb_key_successor(&source->scratch, source->row));
  return hb_segment_source_seek_row(source, hb_buffer_slice(&source->scratch));
}

int hb_segment_source_next_row(hb_source *source) {
  uint64_t before = source->row_position;
  HB_TRY(HB_UNLIKELY(source->fragment.flags & HB_FRAGMENT_MORE) ? skip_wide_row(source)
                                                                : step_to_next_row(source));
  bool advanced = source->row_position > before || !source->has_row;
  return advanced ? SQLITE_OK : hb_segment_source_corrupt(source);
}

/* From any fragment of a row. */
static int enter_row_from_within(hb_source *source) {
  HB_TRY(spell_row(source));
  if (source->fragment.flags & HB_FRAGMENT_CONTINUED) HB_TRY(locate_in_row(source, hb_key_first));
  return begin_row(source);
}

/* From the first fragment of a row. */
static int step_to_previous_row(hb_source *source) {
  source->has_row = source->block_number || source->ordinal;
  if (!source->has_row) return SQLITE_OK;
  HB_TRY(previous_fragment(source));
  return enter_row_from_within(source);
}

int hb_segment_source_row_before(hb_source *source, hb_slice row) {
  row_target target = target_for(source, row);
  HB_TRY(locate(source, &target, hb_key_first));
  if (compare_row(&source->fragment, &target) >= 0) return step_to_previous_row(source);
  return enter_row_from_within(source);
}

int hb_segment_source_previous_row(hb_source *source) {
  uint64_t before = source->row_position;
  if (source->fragment.flags & HB_FRAGMENT_CONTINUED) HB_TRY(locate_in_row(source, hb_key_first));
  HB_TRY(step_to_previous_row(source));
  bool advanced = !source->has_row || position_of(source) < before;
  return advanced ? SQLITE_OK : hb_segment_source_corrupt(source);
}

/* The fence lists a block that continues a column under that qualifier with a zero appended. */
static bool column_enters_next_block(const hb_source *source) {
  if (source->block_number + 1 >= source->tail->data.count) return true;
  hb_slice row, next;
  hb_fence_key(&source->tail->data, source->block_number + 1, &row, &next);
  hb_slice current = source->cell.qualifier;
  return next.size == current.size + 1 && !next.data[current.size] &&
         hb_key_shared(next, current) == current.size;
}

int hb_segment_source_leave_fragment(hb_source *source, bool same_column) {
  if (same_column && source->fragment.flags & HB_FRAGMENT_LAST &&
      !column_enters_next_block(source)) {
    source->has_cell = false;
    return SQLITE_OK;
  }
  HB_TRY(next_fragment(source));
  return first_cell(source);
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

HB_OUTLINE int seek_in_wide_row(hb_source *source, hb_slice qualifier, bool exact) {
  uint64_t head = hb_key_head(qualifier);
  HB_TRY(locate_in_row(source, qualifier));
  for (;;) {
    HB_TRY(scan_fragment(source, qualifier, head));
    unsigned flags = source->fragment.flags;
    if (source->has_cell || !(flags & HB_FRAGMENT_MORE) || (exact && flags & HB_FRAGMENT_LAST))
      return SQLITE_OK;
    HB_TRY(hb_segment_source_leave_fragment(source, false));
  }
}

int hb_segment_source_seek_column(hb_source *source, hb_slice qualifier, bool onward, bool exact) {
  if (!onward) {
    if (source->fragment.flags & HB_FRAGMENT_CONTINUED)
      return seek_in_wide_row(source, qualifier, exact);
    HB_TRY(first_cell(source));
  }
  for (int walked = 0;; walked++) {
    HB_TRY(scan_fragment(source, qualifier, hb_key_head(qualifier)));
    if (source->has_cell || !(source->fragment.flags & HB_FRAGMENT_MORE)) return SQLITE_OK;
    if (walked == NEARBY_FRAGMENTS || source->fragment.flags & HB_FRAGMENT_LAST) break;
    HB_TRY(hb_segment_source_leave_fragment(source, false));
  }
  uint64_t before = position_of(source);
  HB_TRY(seek_in_wide_row(source, qualifier, exact));
  bool went_back = position_of(source) < before + source->has_cell;
  return went_back ? hb_segment_source_corrupt(source) : SQLITE_OK;
}

/* Moves to the fragment's first cell of its last column before the qualifier, if it has one.
 * *passed tells whether a later cell shows that no other fragment has a closer column. */
static int column_before_in_fragment(hb_source *source, hb_slice qualifier, bool *passed) {
  uint64_t head = hb_key_head(qualifier);
  hb_cell best = {0};
  const uint8_t *after_best = NULL;
  unsigned left_after_best = 0;
  HB_TRY(first_cell(source));
  while (source->has_cell && hb_cell_compare_qualifier(&source->cell, qualifier, head) < 0) {
    if (!after_best || hb_cell_compare_qualifier(&source->cell, best.qualifier, best.head)) {
      best = source->cell;
      after_best = source->next_cell;
      left_after_best = source->cells_left;
    }
    source->has_cell = source->cells_left;
    if (source->has_cell) HB_TRY(hb_segment_source_read_cell(source));
  }
  *passed = source->has_cell || !(source->fragment.flags & HB_FRAGMENT_MORE);
  source->has_cell = after_best;
  if (!after_best) return SQLITE_OK;
  source->cell = best;
  source->next_cell = after_best;
  source->cells_left = left_after_best;
  return SQLITE_OK;
}

int hb_segment_source_column_before(hb_source *source, hb_slice qualifier) {
  bool passed;
  HB_TRY(column_before_in_fragment(source, qualifier, &passed));
  if (!passed || (!source->has_cell && source->fragment.flags & HB_FRAGMENT_CONTINUED)) {
    HB_TRY(locate_in_row(source, qualifier));
    HB_TRY(column_before_in_fragment(source, qualifier, &passed));
    if (!source->has_cell && source->fragment.flags & HB_FRAGMENT_CONTINUED) {
      HB_TRY(previous_fragment(source));
      HB_TRY(column_before_in_fragment(source, qualifier, &passed));
    }
  }
  unsigned flags = source->fragment.flags;
  bool may_begin_earlier =
      flags & HB_FRAGMENT_CONTINUED && source->cells_left + 1 == (flags & HB_FRAGMENT_CELLS);
  if (!source->has_cell || !may_begin_earlier) return SQLITE_OK;
  HB_TRY(hb_buffer_set_padded(&source->scratch, source->cell.qualifier));
  hb_slice column = hb_buffer_slice(&source->scratch);
  HB_TRY(seek_in_wide_row(source, column, true));
  bool arrived = source->has_cell && hb_key_equal(source->cell.qualifier, column);
  return arrived ? SQLITE_OK : hb_segment_source_corrupt(source);
}

HB_OUTLINE int find_row_by_fence(hb_source *source, const row_target *target,
                                 const hb_slice *qualifier) {
  HB_TRY(locate(source, target, qualifier ? *qualifier : hb_key_first));
  return compare_row(&source->fragment, target) ? SQLITE_OK : begin_row(source);
}

HB_INLINE size_t slot_block(const hb_row_index *index, uint32_t slot) {
  return (size_t)((slot & (((uint32_t)1 << index->position_bits) - 1)) >> index->offset_bits) - 1;
}

HB_INLINE size_t slot_offset(const hb_row_index *index, uint32_t slot) {
  return slot & (((uint32_t)1 << index->offset_bits) - 1);
}

/* Advances *at past the next slot that has the row's tag; *slot is 0 if there is none. */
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

int hb_segment_source_find_row(hb_source *source, const hb_filter_key *key,
                               const hb_slice *qualifier) {
  const hb_row_index *index = &source->tail->row_index;
  row_target target = target_for(source, key->row);
  source->row = key->row;
  source->has_row = source->has_cell = false;
  if (!index->slots) return find_row_by_fence(source, &target, qualifier);
  uint32_t tag = hb_row_index_tag(index, key->row_hash);
  size_t at = hb_hash_reduce(key->row_hash, index->slots);
  uint32_t slot = source->hint;
  for (size_t stop = at + index->slots;; slot = 0) {
    if (!slot) HB_TRY(next_match(source, tag, &at, stop, &slot));
    if (!slot) return SQLITE_OK;
    size_t block = slot_block(index, slot);
    if (block == source->tail->data.count) return find_row_by_fence(source, &target, qualifier);
    HB_TRY(load_block(source, block));
    HB_TRY(enter_fragment(source, slot_offset(index, slot), 0));
    if (compare_row(&source->fragment, &target) == 0) return begin_row(source);
  }
}

/* The row's first slot and the end of its page, if that can be read in place. */
HB_INLINE const uint8_t *home_slot(const hb_image *image, uint64_t row_hash, const uint8_t **end) {
  const hb_row_index *index = &image->tail.row_index;
  size_t place = hb_hash_reduce(row_hash, index->slots);
  hb_block page;
  if (!index->slots ||
      !hb_image_block_in_place(image, index->first_block + place / HB_ROW_INDEX_PAGE, &page))
    return NULL;
  *end = page.data + page.size;
  return page.data + place % HB_ROW_INDEX_PAGE * 4;
}

void hb_segment_prefetch_slot(const hb_segment *segment, uint64_t row_hash) {
  const uint8_t *end;
  const uint8_t *entry = home_slot(segment->image, row_hash, &end);
  if (!entry) return;
  __builtin_prefetch(entry);
  __builtin_prefetch(entry + 16);
}

uint32_t hb_segment_prefetch_row(const hb_segment *segment, uint64_t row_hash) {
  const hb_image *image = segment->image;
  const hb_row_index *index = &image->tail.row_index;
  const uint8_t *end;
  const uint8_t *entry = home_slot(image, row_hash, &end);
  if (!entry) return 0;
  uint32_t tag = hb_row_index_tag(index, row_hash);
  uint32_t slot;
  while ((slot = hb_load32(entry)) && slot >> index->position_bits != tag)
    if ((entry += 4) == end) return 0;
  size_t number = slot_block(index, slot);
  hb_block block;
  if (number >= image->tail.data.count || !hb_image_block_in_place(image, number, &block))
    return slot;
  for (size_t line = 0; line < 4; line++)
    __builtin_prefetch(block.data + slot_offset(index, slot) + line * 64);
  return slot;
}
