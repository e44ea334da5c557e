#include "hfile/bytes.h"

enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

bool hb_decode_accept(hb_decoder *input, hb_slice expected) {
  hb_decoder ahead = *input;
  if (!hb_slice_equal(hb_decode_raw(&ahead, expected.size), expected)) return false;
  *input = ahead;
  return true;
}

hb_decoder hb_decode_message(hb_decoder *input) {
  hb_decoder message = hb_decoder_of(hb_decode_raw(input, hb_decode_number(input)));
  message.failed = input->failed;
  return message;
}

bool hb_decode_field(hb_decoder *input, hb_field *field) {
  if (!input->rest.size) return false;
  uint64_t tag = hb_decode_number(input);
  *field = (hb_field){.id = tag >> 3};
  switch (tag & 7) {
  case WIRE_VARINT:
    field->number = hb_decode_number(input);
    break;
  case WIRE_BYTES:
    field->bytes = hb_decode_raw(input, hb_decode_number(input));
    break;
  case WIRE_FIXED64:
    field->bytes = hb_decode_raw(input, 8);
    break;
  case WIRE_FIXED32:
    field->bytes = hb_decode_raw(input, 4);
    break;
  default:
    hb_decoder_fail(input);
  }
  return !input->failed;
}

void hb_encode_slice(hb_encoder *output, hb_slice bytes) {
  hb_encode_raw(output, bytes.data, bytes.size);
}

void hb_encode_be(hb_encoder *output, uint64_t value, size_t size) {
  uint8_t bytes[8];
  hb_be_store(bytes, value, size);
  hb_encode_slice(output, (hb_slice){bytes, size});
}

void hb_encode_sized(hb_encoder *output, hb_slice bytes) {
  size_t width = 1;
  if (bytes.size >= 0x80) {
    width = 8 - (size_t)__builtin_clzll(bytes.size) / 8;
    hb_encode_be(output, 0x90 - width, 1);
  }
  hb_encode_be(output, bytes.size, width);
  hb_encode_slice(output, bytes);
}

void hb_encode_number_field(hb_encoder *output, unsigned id, uint64_t number) {
  hb_encode_varint(output, id << 3 | WIRE_VARINT);
  hb_encode_varint(output, number);
}

void hb_encode_bytes_field(hb_encoder *output, unsigned id, hb_slice bytes) {
  hb_encode_varint(output, id << 3 | WIRE_BYTES);
  hb_encode_bytes(output, bytes);
}

hb_slice hb_encode_part(hb_encoder *output, const hb_encoder *part) {
  if (part->rc) output->rc = part->rc;
  return hb_buffer_slice(&part->bytes);
}

void hb_encode_message(hb_encoder *output, const hb_encoder *message) {
  hb_encode_bytes(output, hb_encode_part(output, message));
}
