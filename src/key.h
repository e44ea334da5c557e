/* Row keys and qualifiers, encoded so that byte order is SQL's order.
 *
 * Text is its UTF-8 bytes. A blob follows FF 01, and text that itself begins with FF follows FF 00.
 * An integer row key is eight big-endian bytes with the sign bit flipped. Keys are padded. */
#ifndef HB_KEY_H
#define HB_KEY_H

#include "coding.h"

#define HB_KEY_LIMIT 65535
#define HB_KEY_ESCAPE 0xff
#define HB_KEY_ESCAPE_SIZE 2
#define HB_ENCODED_KEY_LIMIT (HB_KEY_LIMIT + HB_KEY_ESCAPE_SIZE)

/* The first key; the first blob key; a bound above every key. */
extern const hb_slice hb_key_first, hb_key_first_blob, hb_key_end;

/* From `low` up to, but not including, `high`. */
typedef struct {
  hb_slice low, high;
} hb_range;

extern const hb_range hb_every_key;

/* These append to `key`. */
int hb_key_append_text(hb_buffer *key, hb_slice text);
int hb_key_append_blob(hb_buffer *key, hb_slice blob);
int hb_key_append_integer(hb_buffer *key, int64_t number);

/* A stored key, which must be below hb_key_end. */
hb_slice hb_key_decode(hb_decoder *decoder);

/* Sets `successor` to the very next key after `key`. */
int hb_key_successor(hb_buffer *successor, hb_slice key);

/* The user's bytes in a text or blob key. */
HB_INLINE hb_slice hb_key_content(hb_slice key, bool *is_blob) {
  *is_blob = false;
  if (key.size < HB_KEY_ESCAPE_SIZE || key.data[0] != HB_KEY_ESCAPE) return key;
  *is_blob = key.data[1] != 0;
  return (hb_slice){key.data + HB_KEY_ESCAPE_SIZE, key.size - HB_KEY_ESCAPE_SIZE};
}

HB_INLINE int64_t hb_key_integer(hb_slice key) {
  return (int64_t)(__builtin_bswap64(hb_load64(key.data)) ^ (uint64_t)1 << 63);
}

/* The key cut to at most `length` of the user's bytes. */
HB_INLINE hb_slice hb_key_prefix(hb_slice key, size_t length) {
  if (key.size && key.data[0] == HB_KEY_ESCAPE) length += HB_KEY_ESCAPE_SIZE;
  return (hb_slice){key.data, HB_MIN(key.size, length)};
}

HB_INLINE hb_slice hb_key_after(hb_slice key, size_t skipped) {
  return (hb_slice){key.data + skipped, key.size - skipped};
}

/* How many leading bytes two keys share. */
HB_INLINE size_t hb_key_shared(hb_slice a, hb_slice b) {
  size_t limit = HB_MIN(a.size, b.size);
  for (size_t at = 0; at < limit; at += 8) {
    uint64_t difference = hb_load64(a.data + at) ^ hb_load64(b.data + at);
    if (difference) return HB_MIN(limit, at + (size_t)__builtin_ctzll(difference) / 8);
  }
  return limit;
}

HB_INLINE int hb_key_compare(hb_slice a, hb_slice b) {
  size_t shared = hb_key_shared(a, b);
  if (shared < HB_MIN(a.size, b.size)) return a.data[shared] - b.data[shared];
  return (a.size > b.size) - (a.size < b.size);
}

HB_INLINE bool hb_key_equal(hb_slice a, hb_slice b) {
  return a.size == b.size && hb_key_shared(a, b) == a.size;
}

/* A key's head orders like the key: its first seven bytes, then its size capped at eight. Equal
 * heads mean equal keys unless the head is partial. */
#define HB_HEAD_BYTES 7

HB_INLINE uint64_t hb_key_head(hb_slice key) {
  return __builtin_bswap64(hb_load_low(key.data, HB_MIN(key.size, HB_HEAD_BYTES))) |
         HB_MIN(key.size, HB_HEAD_BYTES + 1);
}

HB_INLINE bool hb_head_is_partial(uint64_t head) {
  return head & (HB_HEAD_BYTES + 1);
}

#endif
