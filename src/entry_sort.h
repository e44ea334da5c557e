/* Sorts memstore entries by radix, seven key bytes at a time, skipping the bytes that they share.
 */
#ifndef HB_ENTRY_SORT_H
#define HB_ENTRY_SORT_H

#include "memstore.h"

typedef struct {
  uint64_t digits; /* working space */
  hb_entry *entry;
} hb_sort_item;

/* Fills `items`, which has room for twice `count`, from entries in sequence order. */
void hb_entry_sort(hb_sort_item *items, hb_entry *const *entries, size_t count);

#endif
