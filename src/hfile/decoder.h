/* The cells of one data block, in any of HBase's data block encodings. */
#ifndef HB_HFILE_DECODER_H
#define HB_HFILE_DECODER_H

#include "hfile/file.h"

typedef struct hb_hfile_tag_dictionary hb_hfile_tag_dictionary;

/* All zeroes is a decoder with no cells left. */
typedef struct {
  hb_decoder input;   /* the cells not yet read */
  hb_hfile_cell cell; /* points into the block and into the decoder */

  const hb_hfile *file;
  uint64_t block_offset;
  unsigned encoding;
  hb_slice row_offsets; /* ROW_INDEX_V1's index of `cells` */
  hb_slice cells;
  hb_buffer key; /* of a delta encoding; empty before the first cell */
  hb_buffer tags;
  hb_hfile_tag_dictionary *dictionary;
} hb_hfile_decoder;

/* Moves to before the first cell of `block`, whose payload must stay as it is while in use. */
int hb_hfile_decoder_start(hb_hfile_decoder *decoder, const hb_hfile *file,
                           const hb_hfile_block *block);

/* Reads the next cell. There must be input left. */
int hb_hfile_decoder_next(hb_hfile_decoder *decoder);

/* Skips cells of rows before `row`, if the encoding allows that without reading them. */
void hb_hfile_decoder_approach(hb_hfile_decoder *decoder, hb_slice row);

void hb_hfile_decoder_free(hb_hfile_decoder *decoder);

#endif
