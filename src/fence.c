#include "fence.h"

static size_t key_start(const hb_fence *fence, size_t index) {
  return index ? hb_load32(fence->ends + (index - 1) * 4) : 0;
}

void hb_fence_key(const hb_fence *fence, size_t index, hb_slice *row, hb_slice *qualifier) {
  row->data = hb_read_length(fence->keys.data + key_start(fence, index), &row->size);
  qualifier->data = row->data + row->size;
  qualifier->size = (size_t)(fence->keys.data + key_start(fence, index + 1) - qualifier->data);
}

int hb_fence_add(hb_fence_builder *builder, hb_slice row, hb_slice qualifier) {
  hb_encode_bytes(&builder->keys, row);
  hb_encode_raw(&builder->keys, qualifier.data, qualifier.size);
  HB_TRY(builder->keys.rc);
  uint32_t end = (uint32_t)builder->keys.bytes.size;
  hb_encode_raw(&builder->ends, &end, sizeof end);
  return builder->ends.rc;
}

void hb_fence_encode(hb_encoder *encoder, const hb_fence_builder *builder) {
  hb_fence fence = {.count = builder->ends.bytes.size / 4,
                    .ends = builder->ends.bytes.data,
                    .keys = hb_buffer_slice(&builder->keys.bytes)};
  hb_encode_varint(encoder, fence.count);
  if (!fence.count) return;
  hb_slice first, row, qualifier;
  hb_fence_key(&fence, 0, &first, &qualifier);
  hb_fence_key(&fence, fence.count - 1, &row, &qualifier);
  size_t prefix = hb_key_shared(first, row);
  hb_encode_bytes(encoder, (hb_slice){first.data, prefix});
  for (size_t i = 0; i < fence.count; i++) {
    hb_fence_key(&fence, i, &row, &qualifier);
    hb_encode_u64(encoder, hb_key_head(hb_key_after(row, HB_MIN(prefix, row.size))));
  }
  hb_encode_raw(encoder, fence.ends, fence.count * 4);
  hb_encode_bytes(encoder, fence.keys);
}

void hb_fence_builder_free(hb_fence_builder *builder) {
  hb_buffer_free(&builder->ends.bytes);
  hb_buffer_free(&builder->keys.bytes);
}

static bool keys_fit(const hb_fence *fence) {
  for (size_t i = 0, start = 0; i < fence->count; i++) {
    size_t end = key_start(fence, i + 1);
    if (end <= start || end > fence->keys.size) return false;
    size_t row_size;
    const uint8_t *row = hb_read_length(fence->keys.data + start, &row_size);
    if ((size_t)(row - fence->keys.data) + row_size > end) return false;
    start = end;
  }
  return true;
}

void hb_fence_decode(hb_decoder *decoder, hb_fence *fence) {
  *fence = (hb_fence){.count = hb_decode_varint(decoder, decoder->rest.size / 12)};
  if (!fence->count) return;
  fence->prefix = hb_decode_bytes(decoder, HB_ENCODED_KEY_LIMIT);
  fence->heads = hb_decode_raw(decoder, fence->count * 8).data;
  fence->ends = hb_decode_raw(decoder, fence->count * 4).data;
  fence->keys = hb_decode_bytes(decoder, UINT32_MAX);
  if (decoder->failed || !keys_fit(fence)) {
    hb_decoder_fail(decoder);
    fence->count = 0;
  }
}

HB_INLINE size_t is_below(const hb_fence *fence, size_t index, uint64_t head) {
  return hb_load64(fence->heads + index * 8) < head;
}

/* Without branches, since which way a step goes cannot be predicted, and by quarters, since a
 * step's three reads wait together. */
HB_INLINE size_t heads_below(const hb_fence *fence, uint64_t head) {
  size_t low = 0;
  size_t span = fence->count;
  for (size_t quarter; (quarter = span / 4); span -= quarter * 3) {
    low += quarter * (is_below(fence, low + quarter - 1, head) +
                      is_below(fence, low + quarter * 2 - 1, head) +
                      is_below(fence, low + quarter * 3 - 1, head));
  }
  size_t below = low;
  for (size_t i = 0; i < span; i++)
    below += is_below(fence, low + i, head);
  return below;
}

size_t hb_fence_rank(const hb_fence *fence, hb_slice row, hb_slice qualifier) {
  if (!fence->count) return 0;
  size_t shared = hb_key_shared(row, fence->prefix);
  if (shared < fence->prefix.size)
    return shared == row.size || row.data[shared] < fence->prefix.data[shared] ? 0 : fence->count;
  uint64_t head = hb_key_head(hb_key_after(row, shared));
  size_t low = heads_below(fence, head);
  if (low == fence->count || hb_load64(fence->heads + low * 8) != head) return low;
  for (size_t high = heads_below(fence, head + 1); low < high;) {
    size_t middle = (low + high) / 2;
    hb_slice its_row, its_qualifier;
    hb_fence_key(fence, middle, &its_row, &its_qualifier);
    int order = hb_key_compare(its_row, row);
    if (order < 0 || (order == 0 && hb_key_compare(its_qualifier, qualifier) <= 0)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
