/* The cells that are not yet in a segment. A write only appends; the skip list and the hash tables
 * catch up when something reads, so a pure load sorts once, at the flush. Entries never move, and a
 * reader sees those that were there when it began. */
#ifndef HB_MEMSTORE_H
#define HB_MEMSTORE_H

#include "cell.h"

#define HB_SKIP_LEVELS 12

/* The skip list's links lie before an entry; its row, qualifier and value lie after. */
typedef struct hb_entry {
  struct hb_entry *previous; /* in the skip list */
  int64_t ts;
  uint32_t sequence;
  uint32_t row_size, qualifier_size, value_size;
  uint16_t family;
  uint8_t type, height;
  bool rolled_back;
  bool continues_row; /* of the previous entry */
} hb_entry;

typedef struct {
  uint32_t tag;
  uint32_t first; /* one more than the sequence of the key's first entry */
} hb_entry_slot;

/* Finds the first entry of a row, or of a column. */
typedef struct {
  hb_entry_slot *slots;
  unsigned slot_bits;
  bool by_column;
  size_t key_count;
  size_t hashed; /* entries so far */
} hb_entry_table;

typedef struct {
  size_t references;
  hb_entry **entries; /* by sequence */
  size_t count, capacity;
  size_t bytes, rolled_back_bytes;
  size_t paid; /* bytes whose share of compaction has been done */
  int64_t max_ts;
  size_t settled; /* no put from this sequence on has a lower ts than an earlier entry */
  unsigned spellings;
  bool has_row_markers;
  size_t markers; /* of both kinds, without those rolled back */

  size_t linked; /* entries in the skip list so far */
  hb_entry *head;
  hb_entry_table rows, columns;
  uint64_t multiplier;

  void *chunks;
  uint8_t *free_space;
  size_t free_size;
} hb_memstore;

/* A place in the order: family, row, qualifier, then ts descending after the row's markers. */
typedef struct {
  size_t family;
  hb_slice row, qualifier;
  int64_t ts;
} hb_entry_key;

hb_memstore *hb_memstore_new(void);
void hb_memstore_release(hb_memstore *memstore);

/* The keys and the value need no padding, and the cell no head. */
int hb_memstore_add(hb_memstore *memstore, size_t family, hb_slice row, const hb_cell *cell);

/* Undoes the entries from this sequence on. */
void hb_memstore_roll_back(hb_memstore *memstore, size_t count);

/* A copy without the undone entries; *sequence is moved to the same place in it. */
hb_memstore *hb_memstore_copy(const hb_memstore *memstore, size_t *sequence);

int hb_memstore_link_new_entries(hb_memstore *memstore);
int hb_memstore_hash_new_entries(const hb_memstore *memstore, hb_entry_table *table);

/* Brings the skip list up to date. */
HB_INLINE int hb_memstore_link(hb_memstore *memstore) {
  return memstore->linked == memstore->count ? SQLITE_OK : hb_memstore_link_new_entries(memstore);
}

/* Brings one of the memstore's tables up to date. */
HB_INLINE int hb_memstore_hash(const hb_memstore *memstore, hb_entry_table *table) {
  return table->hashed == memstore->count ? SQLITE_OK
                                          : hb_memstore_hash_new_entries(memstore, table);
}

/* The last entry before `key`, given one that is before it, or the head. */
const hb_entry *hb_entry_last_before(const hb_entry *at, const hb_entry_key *key);

HB_INLINE const hb_entry *hb_memstore_before(const hb_memstore *memstore, const hb_entry_key *key) {
  return hb_entry_last_before(memstore->head, key);
}

/* `hash` is the row's or the column's, as the table is; a table of rows ignores the qualifier. */
const hb_entry *hb_memstore_find(const hb_memstore *memstore, const hb_entry_table *table,
                                 const hb_entry_key *key, uint64_t hash);

HB_INLINE hb_entry_slot *hb_memstore_slot(const hb_memstore *memstore, const hb_entry_table *table,
                                          size_t family, uint64_t hash) {
  return &table->slots[((uint32_t)hash + family) * memstore->multiplier >> (64 - table->slot_bits)];
}

HB_INLINE hb_entry **hb_entry_link(const hb_entry *entry, size_t level) {
  return (hb_entry **)entry - 1 - level;
}

HB_INLINE hb_slice hb_entry_row(const hb_entry *entry) {
  return (hb_slice){(const uint8_t *)(entry + 1), entry->row_size};
}

HB_INLINE hb_slice hb_entry_qualifier(const hb_entry *entry) {
  return (hb_slice){(const uint8_t *)(entry + 1) + entry->row_size, entry->qualifier_size};
}

HB_INLINE bool hb_entries_share_row(const hb_entry *a, const hb_entry *b) {
  return a->family == b->family && hb_key_equal(hb_entry_row(a), hb_entry_row(b));
}

HB_INLINE void hb_entry_cell(const hb_entry *entry, hb_cell *cell) {
  hb_slice qualifier = hb_entry_qualifier(entry);
  *cell = (hb_cell){qualifier, hb_key_head(qualifier), entry->ts,
                    (hb_slice){qualifier.data + qualifier.size, entry->value_size}, entry->type};
}

HB_INLINE int hb_entry_compare_key(const hb_entry *entry, const hb_entry_key *key) {
  if (entry->family != key->family) return entry->family < key->family ? -1 : 1;
  int order = hb_key_compare(hb_entry_row(entry), key->row);
  if (!order) order = hb_key_compare(hb_entry_qualifier(entry), key->qualifier);
  if (order) return order;
  return ((uint64_t)entry->ts < (uint64_t)key->ts) - ((uint64_t)entry->ts > (uint64_t)key->ts);
}

HB_INLINE hb_entry_key hb_key_of_entry(const hb_entry *entry) {
  return (hb_entry_key){entry->family, hb_entry_row(entry), hb_entry_qualifier(entry), entry->ts};
}

/* Among equal keys the later write comes first. */
HB_INLINE bool hb_entry_precedes(const hb_entry *a, const hb_entry *b) {
  hb_entry_key key = hb_key_of_entry(b);
  int order = hb_entry_compare_key(a, &key);
  return order ? order < 0 : a->sequence > b->sequence;
}

#endif
