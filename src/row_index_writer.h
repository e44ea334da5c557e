/* Builds a segment's row index, the hash table that takes a lookup straight to its row or, in a
 * wide row, to its column. */
#ifndef HB_ROW_INDEX_WRITER_H
#define HB_ROW_INDEX_WRITER_H

#include "output.h"

/* All zeroes is empty. */
typedef struct {
  hb_buffer rows, columns, blocks;
  size_t largest_offset;
  bool too_many_columns;
  hb_row_index index;
} hb_row_index_writer;

/* `offset` is that of the fragment where the row or column begins. */
int hb_row_index_add_row(hb_row_index_writer *writer, uint64_t hash, size_t block, size_t offset);
int hb_row_index_add_column(hb_row_index_writer *writer, uint64_t hash, size_t block,
                            size_t offset);

/* Whether the segment should end with this row. */
bool hb_row_index_is_full(const hb_row_index_writer *writer);

/* Writes the pages. The index is left out if it would not help; lookups then use the fence. */
int hb_row_index_write(hb_row_index_writer *writer, hb_output *output, size_t data_blocks);
void hb_row_index_encode(hb_encoder *tail, const hb_row_index_writer *writer);
void hb_row_index_writer_free(hb_row_index_writer *writer);

#endif
