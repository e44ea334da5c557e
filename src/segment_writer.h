/* Lays out one segment from rows and cells given in order. */
#ifndef HB_SEGMENT_WRITER_H
#define HB_SEGMENT_WRITER_H

#include "codec.h"
#include "dictionary.h"
#include "filter_writer.h"
#include "row_index_writer.h"

typedef struct {
  hb_output output;
  const hb_family_options *options;
  int64_t bloom;
  size_t block_size;
  hb_summary summary;
  uint64_t raw_size; /* of the finished data blocks */
  uint64_t tail_size, tail_checksum;

  hb_buffer first_row, row;
  size_t longest_row;
  uint64_t row_hash;
  hb_buffer qualifier; /* the previous cell's, kept only if its head is partial */
  uint64_t head;
  bool row_has_cells;
  int64_t base_ts;

  hb_buffer block, offsets, packed, blocks;
  size_t fragment, row_start; /* offsets in `block` */
  hb_fence_builder fence;
  hb_codec codec;

  hb_filter_writer filters[HB_FILTER_KINDS];
  hb_row_index_writer row_index;
  hb_dictionary dictionary;
} hb_segment_writer;

/* Writes to `fd`, or to memory if that is -1. NULL if out of memory. */
hb_segment_writer *hb_segment_writer_new(int fd, const hb_family_options *options,
                                         double error_rate);

/* Each row is followed by its marker or at least one cell, the marker first. */
int hb_segment_writer_row(hb_segment_writer *writer, hb_slice row);
int hb_segment_writer_cell(hb_segment_writer *writer, const hb_cell *cell);

int hb_segment_writer_finish(hb_segment_writer *writer);
void hb_segment_writer_free(hb_segment_writer *writer);

#endif
