#include "memstore.h"

#include "spelling.h"

#define SMALLEST_CHUNK 4096
#define LARGEST_CHUNK (256 << 10)

/* What an entry counts for against flush_size, besides its keys and value. */
#define ENTRY_OVERHEAD 16

static size_t entry_bytes(const hb_entry *entry) {
  return (size_t)entry->row_size + entry->qualifier_size + entry->value_size + ENTRY_OVERHEAD;
}

static bool is_marker(const hb_entry *entry) {
  return entry->type == HB_MARKER || entry->type == HB_ROW_MARKER;
}

/* Each chunk begins with a pointer to the one before. */
static int add_chunk(hb_memstore *memstore, size_t needed) {
  size_t size = HB_MAX(HB_MIN(memstore->bytes, LARGEST_CHUNK), SMALLEST_CHUNK);
  if (needed > size / 4) size = needed;
  void **chunk = sqlite3_malloc64(sizeof *chunk + size + HB_PADDING);
  if (!chunk) return SQLITE_NOMEM;
  *chunk = memstore->chunks;
  memstore->chunks = chunk;
  memstore->free_space = (uint8_t *)(chunk + 1);
  memstore->free_size = size;
  return SQLITE_OK;
}

HB_INLINE hb_entry *allocate_entry(hb_memstore *memstore, size_t height, size_t payload) {
  size_t links = height * sizeof(hb_entry *);
  size_t size = (links + sizeof(hb_entry) + payload + 7) & ~(size_t)7;
  if (size > memstore->free_size && add_chunk(memstore, size) != SQLITE_OK) return NULL;
  hb_entry *entry = (hb_entry *)(memstore->free_space + links);
  memstore->free_space += size;
  memstore->free_size -= size;
  for (size_t level = 0; level < height; level++)
    *hb_entry_link(entry, level) = NULL;
  return entry;
}

hb_memstore *hb_memstore_new(void) {
  hb_memstore *memstore = hb_zalloc(sizeof *memstore);
  if (!memstore) return NULL;
  memstore->references = 1;
  memstore->max_ts = -1;
  memstore->columns.by_column = true;
  /* Random, so that no choice of keys makes the skip list or the tables slow. */
  sqlite3_randomness(sizeof memstore->multiplier, &memstore->multiplier);
  memstore->multiplier |= 1;
  memstore->head = allocate_entry(memstore, HB_SKIP_LEVELS, 0);
  if (!memstore->head) {
    sqlite3_free(memstore);
    return NULL;
  }
  *memstore->head = (hb_entry){.height = HB_SKIP_LEVELS};
  return memstore;
}

void hb_memstore_release(hb_memstore *memstore) {
  if (!memstore || --memstore->references) return;
  for (void *chunk = memstore->chunks, *previous; chunk; chunk = previous) {
    previous = *(void **)chunk;
    sqlite3_free(chunk);
  }
  sqlite3_free(memstore->entries);
  sqlite3_free(memstore->rows.slots);
  sqlite3_free(memstore->columns.slots);
  sqlite3_free(memstore);
}

/* A quarter of the entries at each level reach the next. */
static size_t draw_height(const hb_memstore *memstore) {
  uint64_t mixed = (memstore->count + 1) * memstore->multiplier;
  mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
  return 1 + (size_t)__builtin_clzll(mixed | (uint64_t)1 << (65 - 2 * HB_SKIP_LEVELS)) / 2;
}

static uint8_t *append_bytes(uint8_t *at, hb_slice bytes) {
  if (bytes.size) memcpy(at, bytes.data, bytes.size);
  return at + bytes.size;
}

int hb_memstore_add(hb_memstore *memstore, size_t family, hb_slice row, const hb_cell *cell) {
  if (memstore->count == memstore->capacity) {
    HB_TRY(hb_array_reserve(&memstore->entries, &memstore->capacity, memstore->count + 64,
                            sizeof(hb_entry *)));
  }
  size_t height = draw_height(memstore);
  hb_entry *entry =
      allocate_entry(memstore, height, row.size + cell->qualifier.size + cell->value.size);
  if (!entry) return SQLITE_NOMEM;
  *entry = (hb_entry){.ts = cell->ts,
                      .sequence = (uint32_t)memstore->count,
                      .row_size = (uint32_t)row.size,
                      .qualifier_size = (uint32_t)cell->qualifier.size,
                      .value_size = (uint32_t)cell->value.size,
                      .family = (uint16_t)family,
                      .type = (uint8_t)cell->type,
                      .height = (uint8_t)height};
  append_bytes(append_bytes(append_bytes((uint8_t *)(entry + 1), row), cell->qualifier),
               cell->value);
  memstore->entries[memstore->count++] = entry;
  memstore->bytes += entry_bytes(entry);
  memstore->markers += is_marker(entry);
  if (cell->ts < memstore->max_ts && !is_marker(entry)) memstore->settled = memstore->count;
  memstore->has_row_markers |= cell->type == HB_ROW_MARKER;
  memstore->max_ts = HB_MAX(memstore->max_ts, cell->ts);
  memstore->spellings |= hb_key_spelling(row) | hb_key_spelling(cell->qualifier)
                                                    << HB_QUALIFIER_SPELLING_SHIFT;
  return SQLITE_OK;
}

void hb_memstore_roll_back(hb_memstore *memstore, size_t count) {
  for (size_t i = count; i < memstore->count; i++) {
    hb_entry *entry = memstore->entries[i];
    if (entry->rolled_back) continue;
    entry->rolled_back = true;
    memstore->markers -= is_marker(entry);
    memstore->bytes -= entry_bytes(entry);
    memstore->rolled_back_bytes += entry_bytes(entry);
  }
}

hb_memstore *hb_memstore_copy(const hb_memstore *memstore, size_t *sequence) {
  hb_memstore *copy = hb_memstore_new();
  size_t moved = 0;
  for (size_t i = 0; copy && i < memstore->count; i++) {
    const hb_entry *entry = memstore->entries[i];
    if (entry->rolled_back) continue;
    moved += i < *sequence;
    hb_cell cell;
    hb_entry_cell(entry, &cell);
    if (hb_memstore_add(copy, entry->family, hb_entry_row(entry), &cell) != SQLITE_OK) {
      hb_memstore_release(copy);
      copy = NULL;
    }
  }
  if (copy) *sequence = moved;
  return copy;
}
