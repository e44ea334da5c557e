/* HBase's compound Bloom filter, bit for bit: its keys, hash, sizing, folding and metadata. */
#ifndef HB_HFILE_BLOOM_H
#define HB_HFILE_BLOOM_H

#include "hfile/format.h"

typedef enum {
  HB_HFILE_BLOOM_NONE,
  HB_HFILE_BLOOM_ROW,
  HB_HFILE_BLOOM_ROWCOL,
  HB_HFILE_BLOOM_ROWPREFIX,
  HB_HFILE_BLOOM_TYPES
} hb_hfile_bloom_type;

enum { HB_HFILE_BLOOM_VERSION = 3, HB_HFILE_MURMUR_HASH = 1 };

const char *hb_hfile_bloom_type_name(hb_hfile_bloom_type type);

/* What a filter's keys are made of. */
typedef struct {
  hb_hfile_bloom_type type;
  size_t prefix_length;
} hb_hfile_bloom_kind;

/* Replaces the contents of `key` with the filter key of a column. */
int hb_hfile_bloom_key(hb_hfile_bloom_kind kind, hb_slice row, hb_slice qualifier, hb_buffer *key);

/* `bits` is a chunk, and not empty. */
bool hb_hfile_bloom_test(hb_slice bits, uint32_t hash_count, hb_slice key);

/* The contents of a Bloom metadata block, before the entries of its chunks. */
typedef struct {
  uint32_t version;
  uint64_t bytes;
  uint32_t hash_count;
  uint32_t hash_type;
  uint64_t keys;
  uint64_t key_capacity;
  uint32_t chunk_count;
  hb_slice comparator;
} hb_hfile_bloom_meta;

/* Of an unknown version, reads the version alone. */
hb_hfile_bloom_meta hb_hfile_bloom_meta_read(hb_decoder *input);
void hb_hfile_bloom_meta_write(hb_encoder *output, const hb_hfile_bloom_meta *meta);

/* A chunk being filled. */
typedef struct {
  uint8_t *bits;
  size_t size;
  uint32_t hash_count;
  uint64_t key_capacity;
  uint64_t keys;
} hb_hfile_bloom_chunk;

/* An empty chunk as HBase would size it, without its bits. */
hb_hfile_bloom_chunk hb_hfile_bloom_plan(hb_hfile_bloom_type type, double error_rate,
                                         size_t block_size, unsigned max_fold);
void hb_hfile_bloom_add(hb_hfile_bloom_chunk *chunk, hb_slice key);

/* Halves an underfilled chunk for as long as its keys fit. */
void hb_hfile_bloom_fold(hb_hfile_bloom_chunk *chunk);

#endif
