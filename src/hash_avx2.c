/* xxHash picks its vector code when it is compiled, so this is a second copy of it, for AVX2. */
#include "hash.h"

#ifdef HB_CHECKSUM_AVX2
#pragma GCC target("avx2")
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hb_checksum_avx2(hb_slice bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}
#endif
