#include "entry_sort.h"

#define FEW_ENTRIES 4
#define FEW_DIGITS 48

typedef enum { BY_FAMILY, BY_ROW, BY_QUALIFIER, BY_TS } sort_field;

static void insertion_sort(hb_sort_item *items, size_t count, bool by_digits) {
  for (size_t i = 1; i < count; i++) {
    hb_sort_item item = items[i];
    size_t at = i;
    for (; at > 0 && (by_digits ? item.digits < items[at - 1].digits
                                : hb_entry_precedes(item.entry, items[at - 1].entry));
         at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
}

/* Stable; passes over only the bytes in which the items differ. */
static void radix_sort(hb_sort_item *items, hb_sort_item *spare, size_t count, uint64_t varying) {
  hb_sort_item *from = items;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if (!(varying >> shift & 255)) continue;
    uint32_t starts[256] = {0};
    for (size_t i = 0; i < count; i++)
      starts[from[i].digits >> shift & 255]++;
    for (uint32_t byte = 0, sum = 0; byte < 256; byte++) {
      sum += starts[byte];
      starts[byte] = sum - starts[byte];
    }
    hb_sort_item *to = from == items ? spare : items;
    for (size_t i = 0; i < count; i++)
      to[starts[from[i].digits >> shift & 255]++] = from[i];
    from = to;
  }
  if (from != items) memcpy(items, from, count * sizeof *items);
}

static hb_slice key_from(const hb_entry *entry, sort_field field, size_t depth) {
  return hb_key_after(field == BY_ROW ? hb_entry_row(entry) : hb_entry_qualifier(entry), depth);
}

/* Returns the depth at which the digits were taken. */
static size_t take_digits(hb_sort_item *items, size_t count, sort_field field, size_t depth) {
  if (field == BY_FAMILY || field == BY_TS) {
    for (size_t i = 0; i < count; i++)
      items[i].digits = field == BY_TS ? ~(uint64_t)items[i].entry->ts : items[i].entry->family;
    return 0;
  }
  hb_slice common = key_from(items[0].entry, field, depth);
  for (size_t i = 1; i < count && common.size; i++)
    common.size = hb_key_shared(common, key_from(items[i].entry, field, depth));
  depth += common.size;
  for (size_t i = 0; i < count; i++)
    items[i].digits = hb_key_head(key_from(items[i].entry, field, depth));
  return depth;
}

static void sort_by_digits(hb_sort_item *items, hb_sort_item *spare, size_t count) {
  uint64_t varying = 0;
  for (size_t i = 1; i < count; i++)
    varying |= items[i].digits ^ items[0].digits;
  if (count <= FEW_DIGITS) {
    insertion_sort(items, count, true);
  } else {
    radix_sort(items, spare, count, varying);
  }
}

/* The items agree in all earlier fields and in `depth` bytes of this one. A group of more than half
 * of them is left to the loop, which keeps the recursion shallow. */
static void sort_from(hb_sort_item *items, hb_sort_item *spare, size_t count, sort_field field,
                      size_t depth) {
  while (count > FEW_ENTRIES) {
    size_t taken_at = take_digits(items, count, field, depth);
    sort_by_digits(items, spare, count);
    if (field == BY_TS) return;
    hb_sort_item *end = items + count;
    size_t half = count / 2;
    sort_field sorted_by = field;
    count = 0;
    for (hb_sort_item *group = items, *next = items; group < end; group = next) {
      while (next < end && next->digits == group->digits)
        next++;
      size_t size = (size_t)(next - group);
      bool deeper = sorted_by != BY_FAMILY && hb_head_is_partial(group->digits);
      sort_field group_field = deeper ? sorted_by : sorted_by + 1;
      size_t group_depth = deeper ? taken_at + HB_HEAD_BYTES : 0;
      if (size > half) {
        items = group, count = size, field = group_field, depth = group_depth;
      } else if (size > 1) {
        sort_from(group, spare, size, group_field, group_depth);
      }
    }
  }
  insertion_sort(items, count, false);
}

void hb_entry_sort(hb_sort_item *items, hb_entry *const *entries, size_t count) {
  size_t in_order = 1;
  while (in_order < count && hb_entry_precedes(entries[in_order - 1], entries[in_order]))
    in_order++;
  /* Latest first, so that the stable sort leaves equal keys that way. */
  for (size_t i = 0; i < count; i++)
    items[i].entry = entries[in_order == count ? i : count - 1 - i];
  if (in_order < count) sort_from(items, items + count, count, BY_FAMILY, 0);
}
