/* A blocked Bloom filter: a key sets one bit in each of the eight words of one cache line. */
#ifndef HB_BLOOM_H
#define HB_BLOOM_H

#include "hash.h"

#define HB_BLOOM_LINE 64
#define HB_BLOOM_HASH_COUNT 8

/* One implementation of the line operations; all give the same bits. */
typedef struct {
  const char *name;
  void (*add)(uint8_t *lines, size_t line_count, const uint64_t *hashes, size_t count);
  bool (*test)(const uint8_t *line, uint64_t hash);
} hb_bloom_kernel;

extern const hb_bloom_kernel hb_bloom_portable;

/* The fastest that this processor runs. */
extern const hb_bloom_kernel *hb_bloom;

HB_INLINE size_t hb_bloom_line_offset(uint64_t hash, size_t line_count) {
  return hb_hash_reduce(hash, line_count) * HB_BLOOM_LINE;
}

/* How many keys a line holds, on average, at this expected false-positive rate. */
double hb_bloom_keys_per_line(double error_rate);

/* The false-positive rate of these very bits. */
double hb_bloom_error_rate(const uint8_t *lines, size_t line_count);

#endif
