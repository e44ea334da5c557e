/* A sorted list of (row, qualifier) keys, searched in place: the index of a segment's data blocks
 * or of a filter's chunks. The search runs over the rows' heads, taken after the prefix that all of
 * them share, and compares whole keys only among equal heads. */
#ifndef HB_FENCE_H
#define HB_FENCE_H

#include "key.h"

typedef struct {
  size_t count;
  hb_slice prefix;
  const uint8_t *heads; /* u64 each */
  const uint8_t *ends;  /* u32 each: where the key ends in `keys` */
  hb_slice keys;
} hb_fence;

/* All zeroes is empty. */
typedef struct {
  hb_encoder ends, keys;
} hb_fence_builder;

int hb_fence_add(hb_fence_builder *builder, hb_slice row, hb_slice qualifier);
void hb_fence_encode(hb_encoder *encoder, const hb_fence_builder *builder);
void hb_fence_builder_free(hb_fence_builder *builder);

/* The fence points into the decoder's bytes, which must be padded. */
void hb_fence_decode(hb_decoder *decoder, hb_fence *fence);

void hb_fence_key(const hb_fence *fence, size_t index, hb_slice *row, hb_slice *qualifier);

/* How many keys are at or before this one. */
size_t hb_fence_rank(const hb_fence *fence, hb_slice row, hb_slice qualifier);

#endif
