#include "bloom.h"

#include "coding.h"

#include <math.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Word i takes the bit named by the top six bits of (the hash's low half) * salts[i]. */
#define BIT_SHIFT 26
static const uint32_t salts[HB_BLOOM_HASH_COUNT] = {0x6a09e667, 0xbb67ae85, 0x3c6ef373, 0xa54ff53b,
                                                    0x510e527f, 0x9b05688d, 0x1f83d9ab, 0x5be0cd19};

static uint64_t word_bit(uint64_t hash, size_t word) {
  return (uint64_t)1 << ((uint32_t)hash * salts[word] >> BIT_SHIFT);
}

static void portable_add(uint8_t *lines, size_t line_count, const uint64_t *hashes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint8_t *line = lines + hb_bloom_line_offset(hashes[i], line_count);
    for (size_t word = 0; word < HB_BLOOM_HASH_COUNT; word++)
      hb_store64(line + word * 8, hb_load64(line + word * 8) | word_bit(hashes[i], word));
  }
}

static bool portable_test(const uint8_t *line, uint64_t hash) {
  uint64_t missing = 0;
  for (size_t word = 0; word < HB_BLOOM_HASH_COUNT; word++)
    missing |= word_bit(hash, word) & ~hb_load64(line + word * 8);
  return !missing;
}

const hb_bloom_kernel hb_bloom_portable = {"portable", portable_add, portable_test};

#if defined(__x86_64__)

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline void avx2_bits(uint64_t hash, __m256i bits[2]) {
  __m256i products =
      _mm256_mullo_epi32(_mm256_set1_epi32((int)hash), _mm256_loadu_si256((const void *)salts));
  __m256i shifts = _mm256_srli_epi32(products, BIT_SHIFT);
  __m256i one = _mm256_set1_epi64x(1);
  bits[0] = _mm256_sllv_epi64(one, _mm256_cvtepu32_epi64(_mm256_castsi256_si128(shifts)));
  bits[1] = _mm256_sllv_epi64(one, _mm256_cvtepu32_epi64(_mm256_extracti128_si256(shifts, 1)));
}

AVX2 static void avx2_add(uint8_t *lines, size_t line_count, const uint64_t *hashes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint8_t *line = lines + hb_bloom_line_offset(hashes[i], line_count);
    __m256i bits[2];
    avx2_bits(hashes[i], bits);
    for (size_t half = 0; half < 2; half++) {
      void *words = line + half * 32;
      _mm256_storeu_si256(words, _mm256_or_si256(_mm256_loadu_si256(words), bits[half]));
    }
  }
}

AVX2 static bool avx2_test(const uint8_t *line, uint64_t hash) {
  __m256i bits[2];
  avx2_bits(hash, bits);
  return _mm256_testc_si256(_mm256_loadu_si256((const void *)line), bits[0]) &
         _mm256_testc_si256(_mm256_loadu_si256((const void *)(line + 32)), bits[1]);
}

static const hb_bloom_kernel avx2 = {"avx2", avx2_add, avx2_test};
const hb_bloom_kernel *hb_bloom = &hb_bloom_portable;

__attribute__((constructor)) static void choose_kernel(void) {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2")) hb_bloom = &avx2;
}

#elif defined(__aarch64__)

/* The bits for words 2 * pair and 2 * pair + 1. */
static inline uint8x16_t neon_bits(uint64_t hash, size_t pair) {
  uint32x2_t shifts = vshr_n_u32(vmul_n_u32(vld1_u32(salts + pair * 2), (uint32_t)hash), BIT_SHIFT);
  return vreinterpretq_u8_u64(vshlq_u64(vdupq_n_u64(1), vreinterpretq_s64_u64(vmovl_u32(shifts))));
}

static void neon_add(uint8_t *lines, size_t line_count, const uint64_t *hashes, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint8_t *line = lines + hb_bloom_line_offset(hashes[i], line_count);
    for (size_t pair = 0; pair < 4; pair++)
      vst1q_u8(line + pair * 16, vorrq_u8(vld1q_u8(line + pair * 16), neon_bits(hashes[i], pair)));
  }
}

static bool neon_test(const uint8_t *line, uint64_t hash) {
  uint8x16_t missing = vdupq_n_u8(0);
  for (size_t pair = 0; pair < 4; pair++)
    missing = vorrq_u8(missing, vbicq_u8(neon_bits(hash, pair), vld1q_u8(line + pair * 16)));
  return vmaxvq_u8(missing) == 0;
}

/* Every AArch64 processor has NEON. */
static const hb_bloom_kernel neon = {"neon", neon_add, neon_test};
const hb_bloom_kernel *hb_bloom = &neon;

#else
const hb_bloom_kernel *hb_bloom = &hb_bloom_portable;
#endif

/* The keys in a line are Poisson distributed. Expanding (1 - (63/64)^keys)^8 binomially turns the
 * mean over that distribution into nine terms. */
static double expected_error_rate(double keys_per_line) {
  double rate = 0;
  double coefficient = 1;
  double unset = 1;
  for (int term = 0; term <= HB_BLOOM_HASH_COUNT; term++) {
    rate += coefficient * exp(keys_per_line * (unset - 1));
    coefficient *= -(double)(HB_BLOOM_HASH_COUNT - term) / (term + 1);
    unset *= 63.0 / 64;
  }
  return rate;
}

double hb_bloom_keys_per_line(double error_rate) {
  double low = 1;
  double high = 512;
  for (int step = 0; step < 16; step++) {
    double middle = (low + high) / 2;
    *(expected_error_rate(middle) <= error_rate ? &low : &high) = middle;
  }
  return low;
}

double hb_bloom_error_rate(const uint8_t *lines, size_t line_count) {
  double sum = 0;
  for (size_t line = 0; line < line_count; line++) {
    uint64_t passing = 1;
    for (size_t word = 0; word < HB_BLOOM_HASH_COUNT; word++)
      passing *= (uint64_t)__builtin_popcountll(hb_load64(lines + line * HB_BLOOM_LINE + word * 8));
    sum += (double)passing;
  }
  return sum / pow(64, HB_BLOOM_HASH_COUNT) / (double)line_count;
}
