#include "hfile/cursor.h"

static bool holds_cells(const hb_hfile_block *block) {
  return block->payload.data &&
         (block->type == HB_HFILE_DATA || block->type == HB_HFILE_ENCODED_DATA);
}

/* Moves to the first cell at or after `offset`. Other kinds of block on the way are verified too:
 * a damaged size in one of them could carry us past cells. */
static int read_from(hb_hfile_cursor *cursor, uint64_t offset) {
  hb_hfile *file = cursor->file;
  cursor->valid = false;
  for (; offset < file->root_block.offset; offset = cursor->block.end) {
    if (cursor->block.offset != offset || !cursor->block.payload.data) {
      HB_TRY(hb_hfile_block_read(file, offset, &cursor->block));
    }
    if (!holds_cells(&cursor->block)) continue;
    HB_TRY(hb_hfile_decoder_start(&cursor->decoder, file, &cursor->block));
    if (cursor->decoder.input.rest.size) {
      cursor->valid = true;
      cursor->cells_read++;
      return hb_hfile_decoder_next(&cursor->decoder);
    }
  }
  if (!cursor->counting || cursor->cells_read == file->trailer[HB_HFILE_CELL_COUNT]) {
    return SQLITE_OK;
  }
  return hb_hfile_fail(file, "it holds %llu cells, but its trailer says %llu",
                       (unsigned long long)cursor->cells_read,
                       (unsigned long long)file->trailer[HB_HFILE_CELL_COUNT]);
}

int hb_hfile_cursor_next_block(hb_hfile_cursor *cursor) {
  return read_from(cursor, cursor->block.end);
}

static bool is_before(const hb_hfile_cursor *cursor, const hb_hfile_key *key) {
  return cursor->valid && hb_hfile_key_compare(&cursor->decoder.cell.key, key) < 0;
}

/* Moves to a cell from which `key` can be reached by reading on, as near to it as is cheap. */
static int approach(hb_hfile_cursor *cursor, const hb_hfile_key *key) {
  hb_hfile *file = cursor->file;
  uint64_t offset;
  HB_TRY(hb_hfile_index_find(file, key, &offset));
  if (offset >= file->root_block.offset) return hb_hfile_fail(file, "its index is malformed");
  if (offset > cursor->block.offset || !is_before(cursor, key)) HB_TRY(read_from(cursor, offset));
  if (is_before(cursor, key)) hb_hfile_decoder_approach(&cursor->decoder, key->row);
  return SQLITE_OK;
}

int hb_hfile_cursor_seek(hb_hfile_cursor *cursor, const hb_hfile_key *key) {
  cursor->cells_read = 0;
  cursor->counting = !key;
  if (!key) return read_from(cursor, 0);
  HB_TRY(approach(cursor, key));
  while (is_before(cursor, key)) {
    HB_TRY(hb_hfile_cursor_next(cursor));
  }
  return SQLITE_OK;
}

void hb_hfile_cursor_free(hb_hfile_cursor *cursor) {
  hb_hfile_decoder_free(&cursor->decoder);
  hb_buffer_free(&cursor->block.memory);
  *cursor = (hb_hfile_cursor){.file = cursor->file};
}
