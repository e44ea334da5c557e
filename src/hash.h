/* The hashes behind filters, indexes and checksums: all XXH3. */
#ifndef HB_HASH_H
#define HB_HASH_H

#include "base.h"

uint64_t hb_hash_row(hb_slice row);

/* Builds on the row's hash, so that a row key is hashed once for all columns and segments. */
uint64_t hb_hash_column(uint64_t row_hash, hb_slice qualifier);

uint64_t hb_checksum(hb_slice bytes, uint64_t seed);

#if defined(__x86_64__) && !defined(__clang__)
#define HB_CHECKSUM_AVX2
uint64_t hb_checksum_avx2(hb_slice bytes, uint64_t seed);
#endif

/* Maps a hash's high half evenly onto 0 to count - 1. */
HB_INLINE size_t hb_hash_reduce(uint64_t hash, size_t count) {
  return (size_t)(((hash >> 32) * count) >> 32);
}

#endif
