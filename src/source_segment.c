/* A source within one segment: finds blocks by the fence, and walks from fragment to fragment. Even
 * in a malformed block, every search that should make progress is made to. */
#include "fragment.h"

/* Walking this far through a wide row is cheaper than a search. */
#define NEARBY_FRAGMENTS 2
#define NEARBY_VERSIONS 64

#define RANGE_READ_AHEAD 1024
#define USUAL_TRAILER 640

typedef struct {
  const uint8_t *offsets;
  size_t count, width;
} block_trailer;

int hb_segment_source_corrupt(const hb_source *source) {
  return hb_segment_corrupt(source->segment, "has a malformed block");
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

HB_INLINE int enter_row(hb_source *source) {
  HB_TRY(spell_row(source));
  return begin_row(source);
}

/* A processor is slow to notice a short walk through memory, or one that goes backwards by rows. */
HB_INLINE void prefetch_around(const hb_source *source, size_t offset, ptrdiff_t from,
                               ptrdiff_t to) {
  for (; from < to; from += 64)
    __builtin_prefetch(source->block.data + offset + from);
}

/* A binary search would wait for memory at every step, so it fetches its next three at once. */
static void prefetch_search_steps(const hb_source *source, const block_trailer *trailer, size_t low,
                                  size_t high) {
  for (size_t eighth = 1; eighth < 8; eighth++)
    __builtin_prefetch(source->block.data + offset_of(trailer, low + (high - low) * eighth / 8));
}

HB_INLINE bool is_before(const hb_cell *cell, hb_slice qualifier, int64_t ts) {
  int order = hb_key_compare(cell->qualifier, qualifier);
  return order ? order < 0 : cell->ts > ts;
}

/* Enters the block's last fragment that begins before this version, or else its first. */
static int search_block(hb_source *source, const row_target *target, hb_slice qualifier,
                        int64_t ts) {
  block_trailer trailer;
  prefetch_around(source, source->block.size, -USUAL_TRAILER, 0);
  HB_TRY(read_trailer(source, &trailer));
  size_t low = 0;
  for (size_t high = trailer.count, steps = 0; high - low > 1; steps++) {
    if (steps % 3 == 0) prefetch_search_steps(source, &trailer, low, high);
    size_t middle = (low + high) / 2;
    HB_TRY(enter_fragment(source, offset_of(&trailer, middle), middle));
    int order = compare_row(&source->fragment, target);
    if (order == 0 && source->fragment.flags & HB_FRAGMENT_CONTINUED) {
      HB_TRY(first_cell(source));
      order = !source->has_cell || !is_before(&source->cell, qualifier, ts);
    }
    *(order <= 0 ? &low : &high) = middle;
  }
  return enter_fragment(source, offset_of(&trailer, low), low);
}

/* Searches the block that the fence names. If the segment has the row, this enters one of its
 * fragments. */
static int locate(hb_source *source, const row_target *target, hb_slice qualifier) {
  size_t rank = hb_fence_rank(&source->tail->data, target->row, qualifier);
  HB_TRY(load_block(source, rank - (rank > 0)));
  return search_block(source, target, qualifier, INT64_MAX);
}

int hb_segment_source_find_by_fence(hb_source *source, const row_target *target,
                                    hb_slice qualifier) {
  HB_TRY(locate(source, target, qualifier));
  return compare_row(&source->fragment, target) ? SQLITE_OK : begin_row(source);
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
  size_t offset = offset_of(&trailer, ordinal - 1);
  prefetch_around(source, offset, -RANGE_READ_AHEAD, -RANGE_READ_AHEAD / 2);
  return enter_fragment(source, offset, ordinal - 1);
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
  prefetch_around(source, source->offset, 0, RANGE_READ_AHEAD);
  if (compare_row(&source->fragment, &target) >= 0) return enter_row(source);
  HB_TRY(first_cell(source));
  return step_to_next_row(source);
}

static int skip_wide_row(hb_source *source) {
  for (int walked = 0; walked < NEARBY_FRAGMENTS && !(source->fragment.flags & HB_FRAGMENT_LAST);
       walked++) {
    skip_cells_before(source, UINT64_MAX);
    while (source->cells_left)
      HB_TRY(hb_segment_source_read_cell(source));
    HB_TRY(hb_segment_source_leave_fragment(source, false));
    if (!(source->fragment.flags & HB_FRAGMENT_MORE)) return step_to_next_row(source);
  }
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
  prefetch_around(source, source->offset, -RANGE_READ_AHEAD, RANGE_READ_AHEAD / 4);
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

/* The fence has no timestamps, so a column's blocks are told apart by their first cells. */
static int locate_version(hb_source *source, hb_slice qualifier, hb_slice successor, int64_t ts) {
  size_t low = source->block_number;
  for (size_t high = hb_fence_rank(&source->tail->data, source->row, successor); low + 1 < high;) {
    size_t middle = (low + high) / 2;
    HB_TRY(load_block(source, middle));
    HB_TRY(enter_fragment(source, 0, 0));
    HB_TRY(first_cell(source));
    *(source->has_cell && is_before(&source->cell, qualifier, ts) ? &low : &high) = middle;
  }
  row_target target = target_for(source, source->row);
  HB_TRY(load_block(source, low));
  HB_TRY(search_block(source, &target, qualifier, ts));
  return first_cell(source);
}

int hb_segment_source_seek_version(hb_source *source, int64_t ts) {
  HB_TRY(hb_key_successor(&source->scratch, source->cell.qualifier));
  hb_slice successor = hb_buffer_slice(&source->scratch);
  hb_slice qualifier = {successor.data, successor.size - 1};
  prefetch_around(source, source->offset, 0, RANGE_READ_AHEAD);
  for (int walked = 0; source->has_cell && is_before(&source->cell, qualifier, ts); walked++) {
    if (walked != NEARBY_VERSIONS) {
      __builtin_prefetch(source->next_cell + RANGE_READ_AHEAD);
      HB_TRY(hb_source_next_cell(source, false));
      continue;
    }
    uint64_t before = position_of(source);
    HB_TRY(locate_version(source, qualifier, successor, ts));
    if (position_of(source) < before) return hb_segment_source_corrupt(source);
  }
  return SQLITE_OK;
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
