/* A position among the cells of one file. It holds one block at a time. */
#ifndef HB_HFILE_CURSOR_H
#define HB_HFILE_CURSOR_H

#include "hfile/decoder.h"

/* Start with all zeroes but `file`, which must outlive the cursor. After a failure, only
 * hb_hfile_cursor_free may be called. */
typedef struct {
  hb_hfile *file;
  bool valid; /* decoder.cell is a cell, which lasts until the cursor moves */
  hb_hfile_decoder decoder;
  hb_hfile_block block;
  bool counting; /* every cell so far has been read, so their number can be checked */
  uint64_t cells_read;
} hb_hfile_cursor;

/* Moves to the first cell that does not sort before `key`, or with NULL to the file's first.
 * A key may be given only if the file has cells. */
int hb_hfile_cursor_seek(hb_hfile_cursor *cursor, const hb_hfile_key *key);

/* Moves to the first cell of the next block that has one. */
int hb_hfile_cursor_next_block(hb_hfile_cursor *cursor);

HB_INLINE int hb_hfile_cursor_next(hb_hfile_cursor *cursor) {
  if (HB_UNLIKELY(!cursor->decoder.input.rest.size)) return hb_hfile_cursor_next_block(cursor);
  cursor->cells_read++;
  return hb_hfile_decoder_next(&cursor->decoder);
}

/* Releases the cursor's memory. It can seek again afterwards. */
void hb_hfile_cursor_free(hb_hfile_cursor *cursor);

#endif
