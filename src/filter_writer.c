#include "filter_writer.h"

#include "bloom.h"

#include <math.h>

/* Chunks are sized for this share of the allowed rate, so that few need a second attempt. */
#define RATE_MARGIN 0.92

static size_t lines_for(const hb_filter_writer *writer, size_t keys) {
  return (size_t)ceil((double)keys / writer->keys_per_line);
}

static size_t keys_in(const hb_filter_writer *writer, size_t lines) {
  return HB_MIN((size_t)((double)lines * writer->keys_per_line), writer->max_keys);
}

void hb_filter_writer_init(hb_filter_writer *writer, hb_output *output,
                           const hb_family_options *options, double error_rate) {
  *writer = (hb_filter_writer){.output = output,
                               .error_rate = error_rate,
                               .keys_per_line = hb_bloom_keys_per_line(error_rate * RATE_MARGIN),
                               .max_keys = (size_t)options->max_keys};
  size_t lines = HB_MIN((size_t)options->bloom_block_size / HB_BLOOM_LINE,
                        lines_for(writer, writer->max_keys));
  writer->fold_lines = HB_MAX(lines >> options->max_fold, 1);
  writer->chunk_keys = keys_in(writer, lines / writer->fold_lines * writer->fold_lines);
}

static int fill_chunk(hb_filter_writer *writer, size_t lines) {
  writer->bits.size = 0;
  HB_TRY(hb_buffer_reserve(&writer->bits, lines * HB_BLOOM_LINE));
  writer->bits.size = lines * HB_BLOOM_LINE;
  memset(writer->bits.data, 0, writer->bits.size);
  hb_bloom->add(writer->bits.data, lines, (const void *)writer->hashes.data,
                writer->hashes.size / sizeof(uint64_t));
  return SQLITE_OK;
}

/* The hashes are all at hand, so an underfilled chunk is built at its folded size directly. Its
 * true rate follows from its bits; an unlucky chunk is built again, a little larger. */
int hb_filter_writer_close_chunk(hb_filter_writer *writer) {
  size_t keys = writer->hashes.size / sizeof(uint64_t);
  if (!keys) return SQLITE_OK;
  size_t step = writer->fold_lines;
  size_t lines = (lines_for(writer, keys) + step - 1) / step * step;
  HB_TRY(fill_chunk(writer, lines));
  while (hb_bloom_error_rate(writer->bits.data, lines) > writer->error_rate) {
    lines += lines / 64 + 1;
    if (lines * HB_BLOOM_LINE > HB_BLOCK_SIZE_LIMIT) return SQLITE_TOOBIG;
    HB_TRY(fill_chunk(writer, lines));
  }
  writer->keys += keys;
  writer->capacity += keys_in(writer, lines);
  writer->bytes += writer->bits.size;
  writer->hashes.size = 0;
  return hb_output_block(writer->output, hb_buffer_slice(&writer->bits), writer->bits.size,
                         HB_BLOOM_LINE, &writer->blocks);
}

void hb_filter_writer_encode(hb_encoder *tail, const hb_filter_writer *writer) {
  hb_fence_encode(tail, &writer->fence);
  hb_encode_varint(tail, writer->keys);
  hb_encode_varint(tail, writer->capacity);
  hb_encode_varint(tail, writer->bytes);
}

void hb_filter_writer_free(hb_filter_writer *writer) {
  hb_buffer_free(&writer->hashes);
  hb_buffer_free(&writer->bits);
  hb_buffer_free(&writer->blocks);
  hb_fence_builder_free(&writer->fence);
}
