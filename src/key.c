#include "key.h"

static const uint8_t escaped_text[HB_KEY_ESCAPE_SIZE] = {HB_KEY_ESCAPE, 0};
static const uint8_t escaped_blob[HB_KEY_ESCAPE_SIZE + HB_PADDING] = {HB_KEY_ESCAPE, 1};
static const uint8_t end[9 + HB_PADDING] = {255, 255, 255, 255, 255, 255, 255, 255, 255};

const hb_slice hb_key_first = {escaped_blob, 0};
const hb_slice hb_key_first_blob = {escaped_blob, HB_KEY_ESCAPE_SIZE};
const hb_slice hb_key_end = {end, 9};
const hb_range hb_every_key = {{escaped_blob, 0}, {end, 9}};

int hb_key_append_text(hb_buffer *key, hb_slice text) {
  if (HB_UNLIKELY(text.size && text.data[0] == HB_KEY_ESCAPE))
    HB_TRY(hb_buffer_append(key, escaped_text, HB_KEY_ESCAPE_SIZE));
  return hb_buffer_append(key, text.data, text.size);
}

int hb_key_append_blob(hb_buffer *key, hb_slice blob) {
  HB_TRY(hb_buffer_append(key, escaped_blob, HB_KEY_ESCAPE_SIZE));
  return hb_buffer_append(key, blob.data, blob.size);
}

int hb_key_append_integer(hb_buffer *key, int64_t number) {
  uint64_t word = __builtin_bswap64((uint64_t)number ^ (uint64_t)1 << 63);
  return hb_buffer_append(key, &word, sizeof word);
}

hb_slice hb_key_decode(hb_decoder *decoder) {
  hb_slice key = hb_decode_bytes(decoder, HB_ENCODED_KEY_LIMIT);
  if (key.size && key.data[0] == HB_KEY_ESCAPE && hb_slice_compare(key, hb_key_end) >= 0)
    hb_decoder_fail(decoder);
  return key;
}

int hb_key_successor(hb_buffer *successor, hb_slice key) {
  HB_TRY(hb_buffer_set(successor, key));
  return hb_buffer_append(successor, "", 1);
}
