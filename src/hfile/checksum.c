#include "hfile/checksum.h"

#include "hfile/bytes.h"

#include <libdeflate.h>

/* The CRC instruction takes three cycles but a new one can start on each, so that the checksums of
 * several slices together cost little more than one. */
enum { LANES = 4 };

#if defined(__x86_64__)
#include <nmmintrin.h>
#define CRC_TARGET __attribute__((target("sse4.2")))
#define CRC_WORD(crc, word) ((uint32_t)_mm_crc32_u64(crc, word))
#define CRC_AVAILABLE __builtin_cpu_supports("sse4.2")
#elif defined(__AARCH64EL__) && defined(__ARM_FEATURE_CRC32)
#include <arm_acle.h>
#define CRC_TARGET
#define CRC_WORD(crc, word) __crc32cd(crc, word)
#define CRC_AVAILABLE true
#elif defined(__AARCH64EL__) && defined(__linux__) && !defined(__clang__)
#include <sys/auxv.h>
#define CRC_TARGET __attribute__((target("+crc")))
#define CRC_WORD(crc, word) __builtin_aarch64_crc32cx(crc, word)
#define CRC_AVAILABLE (getauxval(AT_HWCAP) & HWCAP_CRC32)
#endif

#define CRC_BIT(crc) ((crc) >> 1 ^ ((crc) % 2 ? 0x82F63B78U : 0))
#define CRC_NIBBLE(n) CRC_BIT(CRC_BIT(CRC_BIT(CRC_BIT(n))))
#define CRC_FOUR(n) CRC_NIBBLE(n), CRC_NIBBLE((n) + 1), CRC_NIBBLE((n) + 2), CRC_NIBBLE((n) + 3)

static uint32_t crc32c_bytes(uint32_t crc, const uint8_t *data, size_t size) {
  static const uint32_t table[16] = {CRC_FOUR(0U), CRC_FOUR(4U), CRC_FOUR(8U), CRC_FOUR(12U)};
  for (size_t i = 0; i < size; i++) {
    crc ^= data[i];
    crc = crc >> 4 ^ table[crc & 15];
    crc = crc >> 4 ^ table[crc & 15];
  }
  return crc;
}

#ifdef CRC_WORD
/* Advances each lane's checksum over its whole 8-byte words; returns how many bytes they hold. */
CRC_TARGET static size_t crc32c_words(const uint8_t *lanes[LANES], size_t size,
                                      uint32_t crcs[restrict LANES]) {
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < LANES; lane++) {
      uint64_t word;
      memcpy(&word, lanes[lane] + at, sizeof word);
      crcs[lane] = CRC_WORD(crcs[lane], word);
    }
  }
  return at;
}
#endif

/* Sums `count` adjacent slices of `size` bytes each. Spare lanes repeat the last slice. */
static void crc32c_slices(const uint8_t *data, size_t size, size_t count, uint8_t *sums) {
  const uint8_t *lanes[LANES];
  uint32_t crcs[LANES];
  for (size_t lane = 0; lane < LANES; lane++) {
    lanes[lane] = data + HB_MIN(lane, count - 1) * size;
    crcs[lane] = UINT32_MAX;
  }
  size_t done = 0;
#ifdef CRC_WORD
  if (CRC_AVAILABLE) done = crc32c_words(lanes, size, crcs);
#endif
  for (size_t lane = 0; lane < count; lane++) {
    sums = hb_be_store(sums, ~crc32c_bytes(crcs[lane], lanes[lane] + done, size - done), 4);
  }
}

void hb_hfile_checksums(hb_hfile_checksum_type type, hb_slice bytes, size_t slice_size,
                        uint8_t *sums) {
  while (bytes.size) {
    size_t size = HB_MIN(slice_size, bytes.size);
    size_t count = 1;
    if (type == HB_HFILE_CRC32C) {
      count = HB_MIN(bytes.size / size, LANES);
      crc32c_slices(bytes.data, size, count, sums);
    } else {
      hb_be_store(sums, libdeflate_crc32(0, bytes.data, size), 4);
    }
    bytes = (hb_slice){bytes.data + count * size, bytes.size - count * size};
    sums += count * 4;
  }
}
