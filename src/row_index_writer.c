#include "row_index_writer.h"

#include "bloom.h"

#define MIN_TAG_BITS 3
/* Only keys made to collide get this far from their slot. */
#define PROBE_LIMIT 4096
#define PREFETCH_DISTANCE 16

/* These bound the memory that an index takes to build. A segment cannot end within a row, so if
 * one takes it past the last limit, no column is indexed. */
#define ENOUGH_ROWS (1 << 20)
#define ENOUGH_COLUMNS (1 << 19)
#define COLUMN_LIMIT (3 << 18)

typedef struct {
  uint64_t hash;
  uint32_t block, offset;
} key_place;

static int add_place(hb_row_index_writer *writer, hb_buffer *places, key_place place) {
  writer->largest_offset = HB_MAX(writer->largest_offset, place.offset);
  return hb_buffer_append(places, &place, sizeof place);
}

int hb_row_index_add_row(hb_row_index_writer *writer, uint64_t hash, size_t block, size_t offset) {
  return add_place(writer, &writer->rows, (key_place){hash, (uint32_t)block, (uint32_t)offset});
}

int hb_row_index_add_column(hb_row_index_writer *writer, uint64_t hash, size_t block,
                            size_t offset) {
  if (writer->columns.size == COLUMN_LIMIT * sizeof(key_place)) {
    writer->too_many_columns = true;
    hb_buffer_free(&writer->columns);
  }
  if (writer->too_many_columns) return SQLITE_OK;
  return add_place(writer, &writer->columns, (key_place){hash, (uint32_t)block, (uint32_t)offset});
}

bool hb_row_index_is_full(const hb_row_index_writer *writer) {
  return writer->rows.size >= ENOUGH_ROWS * sizeof(key_place) ||
         writer->columns.size >= ENOUGH_COLUMNS * sizeof(key_place) || writer->too_many_columns;
}

static bool fill_slots(const hb_buffer *places, const hb_row_index *index, uint32_t *slots) {
  const key_place *keys = (const void *)places->data;
  size_t count = places->size / sizeof *keys;
  for (size_t i = 0; i < count; i++) {
    if (i + PREFETCH_DISTANCE < count)
      __builtin_prefetch(slots + hb_hash_reduce(keys[i + PREFETCH_DISTANCE].hash, index->slots));
    size_t slot = hb_hash_reduce(keys[i].hash, index->slots);
    for (size_t probes = 0; slots[slot]; slot = slot + 1 == index->slots ? 0 : slot + 1)
      if (++probes == PROBE_LIMIT) return false;
    slots[slot] = hb_row_index_tag(index, keys[i].hash) << index->position_bits |
                  (keys[i].block + 1) << index->offset_bits | keys[i].offset;
  }
  return true;
}

int hb_row_index_write(hb_row_index_writer *writer, hb_output *output, size_t data_blocks) {
  size_t count = (writer->rows.size + writer->columns.size) / sizeof(key_place);
  hb_row_index index = {.slots = count + count / 4 + 1,
                        .offset_bits = hb_bit_width(writer->largest_offset),
                        .has_columns = writer->columns.size};
  index.position_bits = index.offset_bits + hb_bit_width(data_blocks);
  if (!count || index.position_bits > 32 - MIN_TAG_BITS) return SQLITE_OK;
  uint32_t *slots = hb_zalloc(index.slots * sizeof *slots);
  if (!slots) return SQLITE_NOMEM;
  int rc = SQLITE_OK;
  if (fill_slots(&writer->rows, &index, slots) && fill_slots(&writer->columns, &index, slots))
    writer->index = index;
  for (size_t at = 0; rc == SQLITE_OK && at < writer->index.slots; at += HB_ROW_INDEX_PAGE) {
    hb_slice page = {(const uint8_t *)(slots + at),
                     HB_MIN(index.slots - at, HB_ROW_INDEX_PAGE) * sizeof *slots};
    rc = hb_output_block(output, page, page.size, HB_BLOOM_LINE, &writer->blocks);
  }
  sqlite3_free(slots);
  return rc;
}

void hb_row_index_encode(hb_encoder *tail, const hb_row_index_writer *writer) {
  hb_encode_varint(tail, writer->index.slots);
  hb_encode_varint(tail, writer->index.position_bits);
  hb_encode_varint(tail, writer->index.offset_bits);
  hb_encode_varint(tail, writer->index.has_columns);
}

void hb_row_index_writer_free(hb_row_index_writer *writer) {
  hb_buffer_free(&writer->rows);
  hb_buffer_free(&writer->columns);
  hb_buffer_free(&writer->blocks);
}
