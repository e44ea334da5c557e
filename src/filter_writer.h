/* Builds a compound filter from ascending keys, writing each chunk as it fills. */
#ifndef HB_FILTER_WRITER_H
#define HB_FILTER_WRITER_H

#include "options.h"
#include "output.h"

/* All zeroes is a filter that is left out. */
typedef struct {
  hb_output *output;
  double error_rate, keys_per_line;
  size_t chunk_keys, max_keys;
  size_t fold_lines; /* a chunk's size is a multiple of this */
  hb_buffer hashes;  /* of the open chunk's keys */
  hb_buffer bits, blocks;
  hb_fence_builder fence;
  uint64_t keys, capacity, bytes;
} hb_filter_writer;

void hb_filter_writer_init(hb_filter_writer *writer, hb_output *output,
                           const hb_family_options *options, double error_rate);
int hb_filter_writer_close_chunk(hb_filter_writer *writer);
void hb_filter_writer_encode(hb_encoder *tail, const hb_filter_writer *writer);
void hb_filter_writer_free(hb_filter_writer *writer);

HB_INLINE int hb_filter_writer_add(hb_filter_writer *writer, uint64_t hash, hb_slice row,
                                   hb_slice qualifier) {
  if (!writer->output) return SQLITE_OK;
  if (HB_UNLIKELY(!writer->hashes.size)) HB_TRY(hb_fence_add(&writer->fence, row, qualifier));
  HB_TRY(hb_buffer_append(&writer->hashes, &hash, sizeof hash));
  if (writer->hashes.size / sizeof hash < writer->chunk_keys) return SQLITE_OK;
  return hb_filter_writer_close_chunk(writer);
}

#endif
