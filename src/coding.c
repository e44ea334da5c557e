#include "coding.h"

void hb_encode_raw(hb_encoder *encoder, const void *data, size_t size) {
  if (encoder->rc == SQLITE_OK) encoder->rc = hb_buffer_append(&encoder->bytes, data, size);
}

void hb_encode_u64(hb_encoder *encoder, uint64_t word) {
  hb_encode_raw(encoder, &word, sizeof word);
}

void hb_encode_varint(hb_encoder *encoder, uint64_t number) {
  uint8_t bytes[HB_VARINT_MAX];
  hb_encode_raw(encoder, bytes, (size_t)(hb_put_varint(bytes, number) - bytes));
}

void hb_encode_bytes(hb_encoder *encoder, hb_slice bytes) {
  hb_encode_varint(encoder, bytes.size);
  hb_encode_raw(encoder, bytes.data, bytes.size);
}

uint64_t hb_decode_u64(hb_decoder *decoder) {
  hb_slice field = hb_decode_raw(decoder, 8);
  return field.size ? hb_load64(field.data) : 0;
}

uint64_t hb_decode_varint(hb_decoder *decoder, uint64_t max) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && decoder->rest.size; shift += 7) {
    uint8_t byte = *decoder->rest.data++;
    decoder->rest.size--;
    number |= (uint64_t)(byte & 0x7f) << shift;
    if (number > max) break;
    if (byte < 0x80) return number;
  }
  hb_decoder_fail(decoder);
  return 0;
}

hb_slice hb_decode_bytes(hb_decoder *decoder, uint64_t max_size) {
  return hb_decode_raw(decoder, hb_decode_varint(decoder, max_size));
}
