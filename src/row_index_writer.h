/* Builds a segment's row index, the hash table that takes a lookup straight to its row. */
#ifndef HB_ROW_INDEX_WRITER_H
#define HB_ROW_INDEX_WRITER_H

#include "output.h"

/* All zeroes is empty. */
typedef struct {
  hb_buffer rows, blocks;
  size_t largest_offset;
  hb_row_index index;
} hb_row_index_writer;

int hb_row_index_add(hb_row_index_writer *writer, uint64_t hash, size_t block, size_t offset);

/* Notes that the row added last goes on in another block. */
void hb_row_index_mark_spanning(hb_row_index_writer *writer);

/* Writes the pages. The index is left out if it would not help; lookups then use the fence. */
int hb_row_index_write(hb_row_index_writer *writer, hb_output *output, size_t data_blocks);
void hb_row_index_encode(hb_encoder *tail, const hb_row_index_writer *writer);
void hb_row_index_writer_free(hb_row_index_writer *writer);

#endif
