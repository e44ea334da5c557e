#include "format.h"

#include "bloom.h"
#include "options.h"
#include "spelling.h"

/* Counts are summed over segments, so they stay far from overflow. */
#define COUNT_LIMIT ((uint64_t)1 << 48)

void hb_summary_encode(hb_encoder *encoder, const hb_summary *summary) {
  hb_encode_varint(encoder, summary->cells);
  hb_encode_varint(encoder, summary->column_markers);
  hb_encode_varint(encoder, summary->row_markers);
  hb_encode_varint(encoder, summary->rows);
  hb_encode_varint(encoder, summary->weight);
  hb_encode_varint(encoder, (uint64_t)summary->min_ts);
  hb_encode_varint(encoder, (uint64_t)summary->max_ts + 1);
  hb_encode_varint(encoder, summary->spellings);
  hb_encode_bytes(encoder, summary->first_row);
  hb_encode_bytes(encoder, summary->last_row);
}

void hb_summary_decode(hb_decoder *decoder, hb_summary *summary) {
  summary->cells = hb_decode_varint(decoder, COUNT_LIMIT);
  summary->column_markers = hb_decode_varint(decoder, COUNT_LIMIT);
  summary->row_markers = hb_decode_varint(decoder, COUNT_LIMIT);
  summary->rows = hb_decode_varint(decoder, COUNT_LIMIT);
  summary->weight = hb_decode_varint(decoder, COUNT_LIMIT);
  summary->min_ts = (int64_t)hb_decode_varint(decoder, INT64_MAX);
  summary->max_ts = (int64_t)(hb_decode_varint(decoder, (uint64_t)INT64_MAX + 1) - 1);
  summary->spellings = (unsigned)hb_decode_varint(decoder, HB_SPELLINGS_ALL);
  summary->first_row = hb_key_decode(decoder);
  summary->last_row = hb_key_decode(decoder);
}

void hb_footer_encode(uint8_t footer[HB_FOOTER_SIZE], uint64_t tail_size, uint64_t tail_checksum) {
  hb_store64(footer, tail_size);
  hb_store64(footer + 8, tail_checksum);
  hb_store64(footer + 16, HB_FORMAT_VERSION);
  hb_store64(footer + 24, hb_load64((const uint8_t *)HB_SEGMENT_MAGIC));
}

static int decode_dictionary(hb_decoder *decoder, hb_tail *tail) {
  tail->word_count = hb_decode_varint(decoder, HB_DICTIONARY_LIMIT);
  tail->words = hb_zalloc(tail->word_count * sizeof *tail->words);
  if (!tail->words) return SQLITE_NOMEM;
  for (size_t i = 0; i < tail->word_count; i++) {
    hb_slice qualifier = hb_decode_bytes(decoder, HB_DICTIONARY_WORD_LIMIT);
    tail->words[i] = (hb_word){qualifier, hb_key_head(qualifier)};
  }
  return SQLITE_OK;
}

static void decode_filter(hb_decoder *decoder, hb_tail *tail, hb_filter *filter) {
  hb_fence_decode(decoder, &filter->fence);
  filter->keys = hb_decode_varint(decoder, COUNT_LIMIT);
  filter->capacity = hb_decode_varint(decoder, COUNT_LIMIT);
  filter->bytes = hb_decode_varint(decoder, COUNT_LIMIT);
  filter->first_block = tail->block_count;
  tail->block_count += filter->fence.count;
}

static void decode_row_index(hb_decoder *decoder, hb_tail *tail) {
  hb_row_index *index = &tail->row_index;
  index->slots = hb_decode_varint(decoder, UINT32_MAX);
  index->position_bits = (unsigned)hb_decode_varint(decoder, 31);
  index->offset_bits = (unsigned)hb_decode_varint(decoder, index->position_bits);
  index->has_columns = hb_decode_varint(decoder, index->slots > 0);
  index->first_block = tail->block_count;
  tail->block_count += (index->slots + HB_ROW_INDEX_PAGE - 1) / HB_ROW_INDEX_PAGE;
}

/* After this, readers trust a block's place, and the size of a chunk or an index page. */
static bool block_fits(const hb_tail *tail, size_t number, uint64_t tail_offset) {
  hb_block_entry block = hb_tail_block(tail, number);
  if (block.offset > tail_offset || block.stored_size > tail_offset - block.offset) return false;
  if (block.size < 4 || block.size > HB_BLOCK_SIZE_LIMIT || block.stored_size > block.size)
    return false;
  bool is_data = number < tail->data.count;
  if (block.stored_size < block.size) return is_data && tail->compression != HB_COMPRESSION_NONE;
  if (number < tail->row_index.first_block) return is_data || block.size % HB_BLOOM_LINE == 0;
  size_t left = tail->row_index.slots - (number - tail->row_index.first_block) * HB_ROW_INDEX_PAGE;
  return block.size == HB_MIN(left, HB_ROW_INDEX_PAGE) * 4;
}

int hb_tail_decode(hb_tail *tail, hb_slice bytes, uint64_t offset) {
  hb_decoder decoder = {.rest = bytes};
  *tail = (hb_tail){0};
  hb_summary_decode(&decoder, &tail->summary);
  tail->bloom = (int64_t)hb_decode_varint(&decoder, HB_BLOOM_ROWPREFIX);
  tail->prefix_length = hb_decode_varint(&decoder, HB_KEY_LIMIT);
  tail->compression = (int64_t)hb_decode_varint(&decoder, HB_COMPRESSION_ZSTD);
  tail->base_ts = (int64_t)hb_decode_varint(&decoder, INT64_MAX);
  tail->longest_row = hb_decode_varint(&decoder, HB_ENCODED_KEY_LIMIT);
  HB_TRY(decode_dictionary(&decoder, tail));
  hb_fence_decode(&decoder, &tail->data);
  tail->block_count = tail->data.count;
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    decode_filter(&decoder, tail, &tail->filters[kind]);
  decode_row_index(&decoder, tail);
  tail->block_table = hb_decode_raw(&decoder, tail->block_count * sizeof(hb_block_entry)).data;
  if (decoder.failed || decoder.rest.size || !tail->data.count) return SQLITE_CORRUPT_VTAB;
  for (size_t i = 0; i < tail->block_count; i++)
    if (!block_fits(tail, i, offset)) return SQLITE_CORRUPT_VTAB;
  return SQLITE_OK;
}

void hb_tail_free(hb_tail *tail) {
  sqlite3_free(tail->words);
  tail->words = NULL;
}
