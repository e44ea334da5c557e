#include "hfile/file.h"

/* A sorted list of entries: an array, or else the payload of a leaf or intermediate index block. */
typedef struct {
  size_t count;
  const hb_hfile_entry *array;
  hb_slice offsets;
  hb_slice entries;
  bool malformed;
} entry_list;

static entry_list list_of_block(hb_slice payload) {
  hb_decoder input = hb_decoder_of(payload);
  uint64_t count = hb_decode_be(&input, 4);
  entry_list list = {.offsets = hb_decode_raw(&input, (count + 1) * 4)};
  list.entries = hb_decode_raw(&input, input.rest.size);
  list.malformed = input.failed || !count;
  list.count = list.malformed ? 0 : count;
  return list;
}

static hb_hfile_entry list_entry(entry_list *list, size_t index) {
  if (list->array) return list->array[index];
  hb_decoder offsets = hb_decoder_of(list->offsets);
  hb_decode_raw(&offsets, index * 4);
  uint64_t start = hb_decode_be(&offsets, 4);
  uint64_t end = hb_decode_be(&offsets, 4);
  hb_decoder input = hb_decoder_of(list->entries);
  hb_decode_raw(&input, start);
  hb_hfile_entry entry = {.offset = hb_decode_be(&input, 8)};
  entry.size = (uint32_t)hb_decode_be(&input, 4);
  entry.key = hb_decode_raw(&input, end - start - 12);
  list->malformed |= input.failed;
  return entry;
}

/* Whether `bytes` sort after `target`. If `rows_only`, they are a row rather than a whole key. */
static bool sorts_after(hb_slice bytes, const hb_hfile_key *target, bool rows_only,
                        bool *malformed) {
  if (rows_only) return hb_slice_compare(bytes, target->row) > 0;
  hb_hfile_key key;
  if (hb_hfile_key_parse(bytes, &key)) return hb_hfile_key_compare(&key, target) > 0;
  *malformed = true;
  return false;
}

/* Counts the entries that do not sort after `target`. */
static size_t list_rank(entry_list *list, const hb_hfile_key *target, bool rows_only) {
  size_t low = 0;
  size_t high = list->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (sorts_after(list_entry(list, middle).key, target, rows_only, &list->malformed)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

int hb_hfile_index_find(hb_hfile *file, const hb_hfile_key *key, uint64_t *offset) {
  entry_list list = {.count = file->trailer[HB_HFILE_ROOT_ENTRIES], .array = file->root};
  for (uint64_t level = file->trailer[HB_HFILE_INDEX_LEVELS]; !list.malformed; level--) {
    size_t rank = list_rank(&list, key, false);
    *offset = list_entry(&list, rank ? rank - 1 : 0).offset;
    if (list.malformed) break;
    if (level == 1) return SQLITE_OK;
    hb_slice payload;
    HB_TRY(hb_hfile_block_cached(
        file, *offset, level == 2 ? HB_HFILE_LEAF_INDEX : HB_HFILE_INTERMEDIATE_INDEX, &payload));
    list = list_of_block(payload);
  }
  return hb_hfile_fail(file, "its index is malformed");
}

/* Sets *maybe if the chunk that covers the column's filter key may hold it. */
static int probe_column(hb_hfile *file, hb_slice row, hb_slice qualifier, bool *maybe) {
  hb_buffer *bytes = &file->context->bloom_key;
  HB_TRY(hb_hfile_bloom_key(file->bloom, row, qualifier, bytes));
  bool rows_only = file->bloom.type != HB_HFILE_BLOOM_ROWCOL;
  hb_hfile_key key =
      hb_hfile_key_before(rows_only ? hb_buffer_slice(bytes) : row, (hb_slice){0}, qualifier);
  entry_list chunks = {.count = file->filter.meta.chunk_count, .array = file->filter.chunks};
  size_t rank = list_rank(&chunks, &key, rows_only);
  if (rank) {
    hb_slice bits;
    HB_TRY(hb_hfile_block_cached(file, chunks.array[rank - 1].offset, HB_HFILE_BLOOM_CHUNK, &bits));
    chunks.malformed |= !bits.size;
    *maybe = bits.size &&
             hb_hfile_bloom_test(bits, file->filter.meta.hash_count, hb_buffer_slice(bytes));
  }
  return chunks.malformed ? hb_hfile_fail(file, "its Bloom filter is malformed") : SQLITE_OK;
}

static bool is_past_last_key(const hb_hfile *file, hb_slice row) {
  hb_hfile_key last = {.row = file->last_bloom_key};
  if (!last.row.size) return false;
  if (file->bloom.type == HB_HFILE_BLOOM_ROWPREFIX) {
    row.size = HB_MIN(row.size, file->bloom.prefix_length);
  } else if (file->bloom.type == HB_HFILE_BLOOM_ROWCOL) {
    if (!hb_hfile_key_parse(file->last_bloom_key, &last)) return false;
  }
  return hb_slice_compare(row, last.row) > 0;
}

int hb_hfile_filter_probe(hb_hfile *file, hb_slice row, const hb_slice *qualifier,
                          hb_hfile_verdict *verdict) {
  bool by_column = file->bloom.type == HB_HFILE_BLOOM_ROWCOL;
  *verdict = HB_HFILE_UNFILTERED;
  if (file->bloom.type == HB_HFILE_BLOOM_NONE || (by_column && !qualifier)) return SQLITE_OK;
  bool maybe = false;
  if (!is_past_last_key(file, row)) {
    if (by_column) HB_TRY(probe_column(file, row, *qualifier, &maybe));
    /* A family's delete markers have the empty qualifier, and affect every column. */
    if (!maybe) HB_TRY(probe_column(file, row, (hb_slice){0}, &maybe));
  }
  *verdict = maybe ? HB_HFILE_MAYBE : HB_HFILE_ABSENT;
  return SQLITE_OK;
}
