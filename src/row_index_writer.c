#include "row_index_writer.h"

#include "bloom.h"

#define SPANNING UINT32_MAX
#define MIN_TAG_BITS 3
/* Only keys made to collide get this far from their slot. */
#define PROBE_LIMIT 4096
#define PREFETCH_DISTANCE 16

typedef struct {
  uint64_t hash;
  uint32_t block, offset;
} row_place;

int hb_row_index_add(hb_row_index_writer *writer, uint64_t hash, size_t block, size_t offset) {
  row_place place = {hash, (uint32_t)block, (uint32_t)offset};
  writer->largest_offset = HB_MAX(writer->largest_offset, offset);
  return hb_buffer_append(&writer->rows, &place, sizeof place);
}

void hb_row_index_mark_spanning(hb_row_index_writer *writer) {
  if (writer->rows.size)
    ((row_place *)(writer->rows.data + writer->rows.size))[-1].block = SPANNING;
}

static bool fill_slots(const hb_row_index_writer *writer, const hb_row_index *index,
                       size_t data_blocks, uint32_t *slots) {
  const row_place *rows = (const void *)writer->rows.data;
  size_t count = writer->rows.size / sizeof *rows;
  for (size_t i = 0; i < count; i++) {
    if (i + PREFETCH_DISTANCE < count)
      __builtin_prefetch(slots + hb_hash_reduce(rows[i + PREFETCH_DISTANCE].hash, index->slots));
    size_t slot = hb_hash_reduce(rows[i].hash, index->slots);
    for (size_t probes = 0; slots[slot]; slot = slot + 1 == index->slots ? 0 : slot + 1)
      if (++probes == PROBE_LIMIT) return false;
    uint32_t block = rows[i].block == SPANNING ? (uint32_t)data_blocks : rows[i].block;
    slots[slot] = hb_row_index_tag(index, rows[i].hash) << index->position_bits |
                  (block + 1) << index->offset_bits | rows[i].offset;
  }
  return true;
}

int hb_row_index_write(hb_row_index_writer *writer, hb_output *output, size_t data_blocks) {
  size_t count = writer->rows.size / sizeof(row_place);
  hb_row_index index = {.slots = count + count / 4 + 1,
                        .offset_bits = hb_bit_width(writer->largest_offset)};
  index.position_bits = index.offset_bits + hb_bit_width(data_blocks + 1);
  if (!count || index.position_bits > 32 - MIN_TAG_BITS) return SQLITE_OK;
  uint32_t *slots = hb_zalloc(index.slots * sizeof *slots);
  if (!slots) return SQLITE_NOMEM;
  int rc = SQLITE_OK;
  if (fill_slots(writer, &index, data_blocks, slots)) writer->index = index;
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
}

void hb_row_index_writer_free(hb_row_index_writer *writer) {
  hb_buffer_free(&writer->rows);
  hb_buffer_free(&writer->blocks);
}
