/* The primitives of HBase's files: big-endian integers, two kinds of varint and protobuf fields. */
#ifndef HB_HFILE_BYTES_H
#define HB_HFILE_BYTES_H

#include "coding.h"

#define HB_LITERAL(text) ((hb_slice){(const uint8_t *)(text), sizeof(text) - 1})

HB_INLINE hb_slice hb_slice_of_string(const char *text) {
  return (hb_slice){(const uint8_t *)text, strlen(text)};
}

/* `size` is at most 8. */
HB_INLINE uint64_t hb_be_load(const uint8_t *from, size_t size) {
  uint64_t value = 0;
  memcpy((uint8_t *)&value + sizeof value - size, from, size);
  return __builtin_bswap64(value);
}

/* Returns the position after the `size` bytes written. */
HB_INLINE uint8_t *hb_be_store(uint8_t *to, uint64_t value, size_t size) {
  value = __builtin_bswap64(value);
  memcpy(to, (uint8_t *)&value + sizeof value - size, size);
  return to + size;
}

HB_INLINE uint8_t *hb_bytes_store(uint8_t *to, hb_slice bytes) {
  if (bytes.size) memcpy(to, bytes.data, bytes.size);
  return to + bytes.size;
}

HB_INLINE hb_decoder hb_decoder_of(hb_slice bytes) {
  return (hb_decoder){bytes, false};
}

HB_INLINE uint64_t hb_decode_be(hb_decoder *input, size_t size) {
  if (HB_UNLIKELY(size > input->rest.size)) {
    hb_decoder_fail(input);
    return 0;
  }
  return hb_be_load(hb_decode_raw(input, size).data, size);
}

/* A varint of any size, most often one byte. */
HB_INLINE uint64_t hb_decode_number(hb_decoder *input) {
  if (input->rest.size && input->rest.data[0] < 0x80) return hb_decode_be(input, 1);
  hb_decoder copy = *input; /* so that the caller's can stay in registers */
  uint64_t number = hb_decode_varint(&copy, UINT64_MAX);
  *input = copy;
  return number;
}

/* Hadoop's vlong: the first byte is the value, or gives the sign and size of the one after it. */
HB_INLINE int64_t hb_decode_vlong(hb_decoder *input) {
  int64_t first = (int64_t)(hb_decode_be(input, 1) ^ 0x80) - 0x80;
  if (first >= -112) return first;
  bool negative = first < -120;
  uint64_t value = 0;
  for (int64_t size = (negative ? -120 : -112) - first; size > 0; size--) {
    value = value << 8 | hb_decode_be(input, 1);
  }
  return (int64_t)(negative ? ~value : value);
}

/* Bytes preceded by their size as a vlong. */
HB_INLINE hb_slice hb_decode_sized(hb_decoder *input) {
  return hb_decode_raw(input, (uint64_t)hb_decode_vlong(input));
}

/* Skips `expected` if the input starts with it. */
bool hb_decode_accept(hb_decoder *input, hb_slice expected);

/* A protobuf message preceded by its size. */
hb_decoder hb_decode_message(hb_decoder *input);

typedef struct {
  uint64_t id;
  uint64_t number;
  hb_slice bytes;
} hb_field;

/* Reads a protobuf field; false at the end of the message, or if it is malformed. */
bool hb_decode_field(hb_decoder *input, hb_field *field);

void hb_encode_slice(hb_encoder *output, hb_slice bytes);
void hb_encode_be(hb_encoder *output, uint64_t value, size_t size);
void hb_encode_sized(hb_encoder *output, hb_slice bytes);
void hb_encode_number_field(hb_encoder *output, unsigned id, uint64_t number);
void hb_encode_bytes_field(hb_encoder *output, unsigned id, hb_slice bytes);

/* The contents of `part`, passing on its failure to `output`, of which they are to be a part. */
hb_slice hb_encode_part(hb_encoder *output, const hb_encoder *part);

/* Appends `message` preceded by its size. */
void hb_encode_message(hb_encoder *output, const hb_encoder *message);

#endif
