/* The memstore's indexes: a skip list of all entries, and hash tables of rows and of columns. */
#include "entry_sort.h"
#include "hash.h"

#define PREFETCH_DISTANCE 8
#define FIRST_SLOT_BITS 6

static bool next_precedes(const hb_entry *at, size_t level, const hb_entry *entry) {
  const hb_entry *next = *hb_entry_link(at, level);
  return next && hb_entry_precedes(next, entry);
}

/* Each search resumes where the last ended, so a batch links in one pass. */
static void link_sorted(hb_memstore *memstore, const hb_sort_item *items, size_t count) {
  hb_entry *before[HB_SKIP_LEVELS];
  for (size_t level = 0; level < HB_SKIP_LEVELS; level++)
    before[level] = memstore->head;
  for (size_t i = 0; i < count; i++) {
    if (i + PREFETCH_DISTANCE < count) __builtin_prefetch(items[i + PREFETCH_DISTANCE].entry, 1);
    hb_entry *entry = items[i].entry;
    size_t stale = i ? 0 : HB_SKIP_LEVELS;
    while (stale < HB_SKIP_LEVELS && next_precedes(before[stale], stale, entry))
      stale++;
    for (hb_entry *at = stale ? before[stale - 1] : NULL; stale > 0; before[--stale] = at)
      while (next_precedes(at, stale - 1, entry))
        at = *hb_entry_link(at, stale - 1);
    hb_entry *after = *hb_entry_link(before[0], 0);
    entry->continues_row = before[0] != memstore->head && hb_entries_share_row(before[0], entry);
    if (after) {
      after->previous = entry;
      after->continues_row = hb_entries_share_row(entry, after);
    }
    entry->previous = before[0];
    for (size_t level = 0; level < entry->height; level++) {
      *hb_entry_link(entry, level) = *hb_entry_link(before[level], level);
      *hb_entry_link(before[level], level) = entry;
      before[level] = entry;
    }
  }
}

int hb_memstore_link_new_entries(hb_memstore *memstore) {
  size_t count = memstore->count - memstore->linked;
  hb_sort_item few[32];
  hb_sort_item *items =
      count * 2 <= HB_COUNT(few) ? few : sqlite3_malloc64(count * 2 * sizeof *few);
  if (!items) return SQLITE_NOMEM;
  hb_entry_sort(items, memstore->entries + memstore->linked, count);
  link_sorted(memstore, items, count);
  if (items != few) sqlite3_free(items);
  memstore->linked = memstore->count;
  return SQLITE_OK;
}

/* `past` is the nearest entry known not to be before the key; it heads several levels in turn. */
const hb_entry *hb_entry_last_before(const hb_entry *at, const hb_entry_key *key) {
  const hb_entry *past = NULL;
  for (size_t level = at->height; level > 0;) {
    const hb_entry *next = *hb_entry_link(at, level - 1);
    if (next && next != past && hb_entry_compare_key(next, key) < 0) {
      at = next;
      if (!past) level = at->height;
    } else {
      past = next;
      level--;
    }
  }
  return at;
}

/* The key's slot, or the empty one where it belongs. */
HB_INLINE hb_entry_slot *slot_for(const hb_memstore *memstore, const hb_entry_table *table,
                                  const hb_entry_key *key, uint64_t hash) {
  hb_entry_slot *slot = hb_memstore_slot(memstore, table, key->family, hash);
  const hb_entry_slot *last = table->slots + ((size_t)1 << table->slot_bits) - 1;
  for (; slot->first; slot = slot == last ? table->slots : slot + 1) {
    if (slot->tag != (uint32_t)hash) continue;
    const hb_entry *first = memstore->entries[slot->first - 1];
    if (first->family == key->family && hb_key_equal(hb_entry_row(first), key->row) &&
        (!table->by_column || hb_key_equal(hb_entry_qualifier(first), key->qualifier)))
      break;
  }
  return slot;
}

const hb_entry *hb_memstore_find(const hb_memstore *memstore, const hb_entry_table *table,
                                 const hb_entry_key *key, uint64_t hash) {
  const hb_entry_slot *slot = slot_for(memstore, table, key, hash);
  return slot->first ? memstore->entries[slot->first - 1] : NULL;
}

/* Keeps the table at most half full. */
static int make_room(const hb_memstore *memstore, hb_entry_table *table, size_t keys) {
  unsigned bits = HB_MAX(hb_bit_width(keys) + 1, FIRST_SLOT_BITS);
  if (bits <= table->slot_bits) return SQLITE_OK;
  hb_entry_slot *slots = hb_zalloc(sizeof *slots << bits);
  if (!slots) return SQLITE_NOMEM;
  hb_entry_slot *old = table->slots;
  size_t old_count = old ? (size_t)1 << table->slot_bits : 0;
  table->slots = slots;
  table->slot_bits = bits;
  for (size_t i = 0; i < old_count; i++) {
    if (!old[i].first) continue;
    hb_entry_key key = hb_key_of_entry(memstore->entries[old[i].first - 1]);
    *slot_for(memstore, table, &key, old[i].tag) = old[i];
  }
  sqlite3_free(old);
  return SQLITE_OK;
}

int hb_memstore_hash_new_entries(const hb_memstore *memstore, hb_entry_table *table) {
  HB_TRY(make_room(memstore, table, table->key_count + memstore->count - table->hashed));
  for (; table->hashed < memstore->count; table->hashed++) {
    const hb_entry *entry = memstore->entries[table->hashed];
    hb_entry_key key = hb_key_of_entry(entry);
    uint64_t hash = hb_hash_row(key.row);
    if (table->by_column) hash = hb_hash_column(hash, key.qualifier);
    hb_entry_slot *slot = slot_for(memstore, table, &key, hash);
    table->key_count += !slot->first;
    if (!slot->first || hb_entry_precedes(entry, memstore->entries[slot->first - 1]))
      *slot = (hb_entry_slot){(uint32_t)hash, entry->sequence + 1};
  }
  return SQLITE_OK;
}
