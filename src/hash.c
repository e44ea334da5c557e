#include "hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hb_hash_row(hb_slice row) {
  return XXH3_64bits(row.data, row.size);
}

uint64_t hb_hash_column(uint64_t row_hash, hb_slice qualifier) {
  return XXH3_64bits_withSeed(qualifier.data, qualifier.size, row_hash);
}

uint64_t hb_checksum(hb_slice bytes, uint64_t seed) {
#ifdef HB_CHECKSUM_AVX2
  if (__builtin_cpu_supports("avx2")) return hb_checksum_avx2(bytes, seed);
#endif
  return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}
