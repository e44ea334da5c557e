/* Little-endian words, varints, and checked encoding and decoding of stored records. */
#ifndef HB_CODING_H
#define HB_CODING_H

#include "base.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "hbloom reads its files in place, so it needs a little-endian processor"
#endif

#define HB_VARINT_MAX 10

HB_INLINE uint16_t hb_load16(const uint8_t *at) {
  uint16_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

HB_INLINE uint32_t hb_load32(const uint8_t *at) {
  uint32_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

HB_INLINE uint64_t hb_load64(const uint8_t *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return word;
}

HB_INLINE void hb_store32(uint8_t *at, uint32_t word) {
  memcpy(at, &word, sizeof word);
}

HB_INLINE void hb_store64(uint8_t *at, uint64_t word) {
  memcpy(at, &word, sizeof word);
}

/* The low `size` bytes, 0 to 8, of the word at `at`; all eight must be readable. */
HB_INLINE uint64_t hb_load_low(const uint8_t *at, size_t size) {
  return hb_load64(at) & (((uint64_t)1 << (size * 4) << (size * 4)) - 1);
}

HB_INLINE unsigned hb_bit_width(uint64_t number) {
  return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

HB_INLINE unsigned hb_byte_width(uint64_t number) {
  return (hb_bit_width(number) + 7) / 8;
}

/* Maps numbers near zero, of either sign, to small ones. */
HB_INLINE uint64_t hb_zigzag(int64_t number) {
  return ((uint64_t)number << 1) ^ (uint64_t)(number >> 63);
}

HB_INLINE int64_t hb_unzigzag(uint64_t number) {
  return (int64_t)((number >> 1) ^ (0 - (number & 1)));
}

HB_INLINE uint8_t *hb_put_varint(uint8_t *at, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    *at++ = (uint8_t)(number | 0x80);
  *at++ = (uint8_t)number;
  return at;
}

/* A varint of at most four bytes, from padded memory; the caller checks the result. */
HB_INLINE const uint8_t *hb_read_length(const uint8_t *at, size_t *length) {
  size_t number = *at++;
  if (HB_UNLIKELY(number >= 0x80)) {
    number &= 0x7f;
    for (unsigned shift = 7; shift <= 21 && at[-1] >= 0x80; shift += 7)
      number |= (size_t)(*at++ & 0x7f) << shift;
  }
  *length = number;
  return at;
}

/* Copies between padded places; may write into the padding after `to`. Returns the copy's end. */
HB_INLINE uint8_t *hb_copy_padded(uint8_t *to, const uint8_t *from, size_t size) {
  if (size <= HB_PADDING) {
    memcpy(to, from, HB_PADDING);
  } else {
    memcpy(to, from, size);
  }
  return to + size;
}

/* Replaces a buffer's contents with padded bytes from elsewhere. */
HB_INLINE int hb_buffer_set_padded(hb_buffer *buffer, hb_slice bytes) {
  buffer->size = 0;
  HB_TRY(hb_buffer_reserve(buffer, bytes.size));
  hb_copy_padded(buffer->data, bytes.data, bytes.size);
  buffer->size = bytes.size;
  return SQLITE_OK;
}

/* Appends fields to `bytes`; the first failure stays in `rc`. */
typedef struct {
  hb_buffer bytes;
  int rc;
} hb_encoder;

void hb_encode_raw(hb_encoder *encoder, const void *data, size_t size);
void hb_encode_u64(hb_encoder *encoder, uint64_t word);
void hb_encode_varint(hb_encoder *encoder, uint64_t number);
void hb_encode_bytes(hb_encoder *encoder, hb_slice bytes);

/* Takes fields from `rest`. Once one does not fit, `failed` is set and all are zero or empty. */
typedef struct {
  hb_slice rest;
  bool failed;
} hb_decoder;

HB_INLINE void hb_decoder_fail(hb_decoder *decoder) {
  decoder->failed = true;
  decoder->rest.size = 0;
}

HB_INLINE hb_slice hb_decode_raw(hb_decoder *decoder, uint64_t size) {
  if (HB_UNLIKELY(size > decoder->rest.size)) {
    hb_decoder_fail(decoder);
    size = 0;
  }
  hb_slice field = {decoder->rest.data, (size_t)size};
  if (size) decoder->rest = (hb_slice){field.data + size, decoder->rest.size - field.size};
  return field;
}

uint64_t hb_decode_u64(hb_decoder *decoder);
uint64_t hb_decode_varint(hb_decoder *decoder, uint64_t max);
hb_slice hb_decode_bytes(hb_decoder *decoder, uint64_t max_size);

#endif
