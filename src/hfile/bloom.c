#include "hfile/bloom.h"

#include <math.h>

const char *hb_hfile_bloom_type_name(hb_hfile_bloom_type type) {
  static const char *const names[HB_HFILE_BLOOM_TYPES] = {"NONE", "ROW", "ROWCOL",
                                                          "ROWPREFIX_FIXED_LENGTH"};
  return names[type];
}

int hb_hfile_bloom_key(hb_hfile_bloom_kind kind, hb_slice row, hb_slice qualifier, hb_buffer *key) {
  if (kind.type == HB_HFILE_BLOOM_ROWCOL) {
    hb_hfile_key column = hb_hfile_key_before(row, (hb_slice){0}, qualifier);
    return hb_hfile_key_serialize(&column, key);
  }
  if (kind.type == HB_HFILE_BLOOM_ROWPREFIX) row.size = HB_MIN(row.size, kind.prefix_length);
  return hb_buffer_set(key, row);
}

/* MurmurHash2, except that Java's bytes are signed, which shows in the last one to three. */
static uint32_t murmur(hb_slice key, uint32_t seed) {
  const uint32_t multiplier = 0x5BD1E995;
  uint32_t hash = seed ^ (uint32_t)key.size;
  size_t at = 0;
  for (; at + 4 <= key.size; at += 4) {
    uint32_t word = __builtin_bswap32((uint32_t)hb_be_load(key.data + at, 4)) * multiplier;
    hash = hash * multiplier ^ (word ^ word >> 24) * multiplier;
  }
  if (at < key.size) {
    for (unsigned shift = 0; at < key.size; at++, shift += 8) {
      hash ^= ((key.data[at] ^ 0x80U) - 0x80U) << shift;
    }
    hash *= multiplier;
  }
  hash = (hash ^ hash >> 13) * multiplier;
  return hash ^ hash >> 15;
}

/* The bit positions of one key in a chunk. */
typedef struct {
  uint32_t hash;
  uint32_t step;
  uint32_t bit_count;
} probes;

static probes probes_of(hb_slice key, size_t chunk_size) {
  uint32_t hash = murmur(key, 0);
  return (probes){hash, murmur(key, hash), (uint32_t)(chunk_size * 8)};
}

static uint32_t next_position(probes *probe) {
  uint32_t magnitude = probe->hash >> 31 ? 0U - probe->hash : probe->hash;
  probe->hash += probe->step;
  return magnitude % probe->bit_count;
}

bool hb_hfile_bloom_test(hb_slice bits, uint32_t hash_count, hb_slice key) {
  probes probe = probes_of(key, bits.size);
  for (uint32_t i = 0; i < hash_count; i++) {
    uint32_t position = next_position(&probe);
    if (!(bits.data[position / 8] >> position % 8 & 1)) return false;
  }
  return true;
}

void hb_hfile_bloom_add(hb_hfile_bloom_chunk *chunk, hb_slice key) {
  probes probe = probes_of(key, chunk->size);
  for (uint32_t i = 0; i < chunk->hash_count; i++) {
    uint32_t position = next_position(&probe);
    chunk->bits[position / 8] |= (uint8_t)(1U << position % 8);
  }
  chunk->keys++;
}

hb_hfile_bloom_chunk hb_hfile_bloom_plan(hb_hfile_bloom_type type, double error_rate,
                                         size_t block_size, unsigned max_fold) {
  /* HBase keeps the rate in single precision, and shares it between ROWCOL's two probes. */
  double rate = (float)error_rate;
  if (type == HB_HFILE_BLOOM_ROWCOL) rate = (float)(1 - sqrt((double)(1 - (float)rate)));
  rate = fmax(rate, 1e-12);
  size_t unit = (size_t)1 << max_fold;
  hb_hfile_bloom_chunk chunk = {.size = (block_size + unit - 1) / unit * unit};
  double bits = (double)chunk.size * 8;
  double ideal_keys = fmax(1, floor(bits * (M_LN2 * M_LN2 / -log(rate))));
  double hashes = fmax(1, ceil(M_LN2 * floor(bits / ideal_keys)));
  chunk.hash_count = (uint32_t)hashes;
  chunk.key_capacity = (uint64_t)fmax(1, -bits / hashes * log(1 - exp(log(rate) / hashes)));
  return chunk;
}

void hb_hfile_bloom_fold(hb_hfile_bloom_chunk *chunk) {
  while (chunk->size % 2 == 0 && chunk->key_capacity > 2 * chunk->keys) {
    chunk->size /= 2;
    chunk->key_capacity /= 2;
    for (size_t i = 0; i < chunk->size; i++) {
      chunk->bits[i] |= chunk->bits[chunk->size + i];
    }
  }
}

hb_hfile_bloom_meta hb_hfile_bloom_meta_read(hb_decoder *input) {
  hb_hfile_bloom_meta meta = {.version = (uint32_t)hb_decode_be(input, 4)};
  if (meta.version != HB_HFILE_BLOOM_VERSION) return meta;
  meta.bytes = hb_decode_be(input, 8);
  meta.hash_count = (uint32_t)hb_decode_be(input, 4);
  meta.hash_type = (uint32_t)hb_decode_be(input, 4);
  meta.keys = hb_decode_be(input, 8);
  meta.key_capacity = hb_decode_be(input, 8);
  meta.chunk_count = (uint32_t)hb_decode_be(input, 4);
  meta.comparator = hb_decode_sized(input);
  return meta;
}

void hb_hfile_bloom_meta_write(hb_encoder *output, const hb_hfile_bloom_meta *meta) {
  hb_encode_be(output, meta->version, 4);
  hb_encode_be(output, meta->bytes, 8);
  hb_encode_be(output, meta->hash_count, 4);
  hb_encode_be(output, meta->hash_type, 4);
  hb_encode_be(output, meta->keys, 8);
  hb_encode_be(output, meta->key_capacity, 8);
  hb_encode_be(output, meta->chunk_count, 4);
  hb_encode_sized(output, meta->comparator);
}
