#include "segment_writer.h"

#include "hash.h"
#include "settings.h"
#include "spelling.h"

/* The most that a fragment's or a cell's fixed fields take. */
#define HEADER_ROOM 24

hb_segment_writer *hb_segment_writer_new(int fd, const hb_family_options *options,
                                         double error_rate) {
  hb_segment_writer *writer = hb_zalloc(sizeof *writer);
  if (!writer) return NULL;
  bool enabled = hb_settings[HB_BLOOM_ENABLED];
  writer->output.fd = fd;
  writer->options = options;
  writer->block_size = hb_family_block_size(options);
  writer->bloom = enabled ? options->bloom : HB_BLOOM_NONE;
  writer->summary.min_ts = INT64_MAX;
  writer->summary.max_ts = -1;
  const bool wanted[HB_FILTER_KINDS] = {[HB_ROW_FILTER] = writer->bloom != HB_BLOOM_NONE,
                                        [HB_COLUMN_FILTER] = writer->bloom == HB_BLOOM_ROWCOL,
                                        [HB_DELETE_FILTER] =
                                            enabled && options->delete_family_bloom};
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    if (wanted[kind])
      hb_filter_writer_init(&writer->filters[kind], &writer->output, options, error_rate);
  return writer;
}

void hb_segment_writer_free(hb_segment_writer *writer) {
  if (!writer) return;
  hb_buffer *buffers[] = {&writer->first_row, &writer->row,    &writer->qualifier, &writer->block,
                          &writer->offsets,   &writer->packed, &writer->blocks};
  for (size_t i = 0; i < HB_COUNT(buffers); i++)
    hb_buffer_free(buffers[i]);
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    hb_filter_writer_free(&writer->filters[kind]);
  hb_row_index_writer_free(&writer->row_index);
  hb_fence_builder_free(&writer->fence);
  hb_codec_free(&writer->codec);
  hb_output_free(&writer->output);
  sqlite3_free(writer);
}

static size_t finished_blocks(const hb_segment_writer *writer) {
  return writer->blocks.size / sizeof(hb_block_entry);
}

static int append_trailer(hb_segment_writer *writer) {
  hb_buffer *block = &writer->block;
  uint32_t count = (uint32_t)(writer->offsets.size / 4);
  size_t width = block->size + (size_t)count * 2 + 4 <= HB_SMALL_BLOCK ? 2 : 4;
  HB_TRY(hb_buffer_reserve(block, count * width + 4));
  for (size_t i = 0; i < count; i++, block->size += width)
    hb_store32(block->data + block->size, hb_load32(writer->offsets.data + i * 4));
  return hb_buffer_append(block, &count, sizeof count);
}

static int finish_block(hb_segment_writer *writer) {
  writer->block.data[writer->fragment] |= HB_FRAGMENT_LAST;
  HB_TRY(append_trailer(writer));
  hb_slice raw = hb_buffer_slice(&writer->block);
  hb_slice stored = raw;
  if (writer->options->compression != HB_COMPRESSION_NONE) {
    writer->packed.size = 0;
    HB_TRY(hb_buffer_reserve(&writer->packed, hb_compress_bound(raw.size)));
    HB_TRY(hb_compress(&writer->codec, writer->options->compression, raw, &writer->packed));
    if (writer->packed.size < raw.size) stored = hb_buffer_slice(&writer->packed);
  }
  writer->raw_size += raw.size;
  writer->block.size = writer->offsets.size = 0;
  return hb_output_block(&writer->output, stored, raw.size, 1, &writer->blocks);
}

/* A row's key is stored once in a block, less what it shares with the segment's first row. */
static int open_fragment(hb_segment_writer *writer, uint8_t flags) {
  hb_buffer *block = &writer->block;
  uint32_t offset = (uint32_t)block->size;
  HB_TRY(hb_buffer_append(&writer->offsets, &offset, sizeof offset));
  HB_TRY(hb_buffer_reserve(block, HEADER_ROOM + writer->row.size));
  writer->fragment = offset;
  uint8_t *at = block->data + offset;
  *at++ = flags;
  if (flags & HB_FRAGMENT_CONTINUED && offset) {
    at = hb_put_varint(at, writer->row_start);
  } else {
    hb_slice row = hb_buffer_slice(&writer->row);
    size_t shared = hb_key_shared(row, hb_buffer_slice(&writer->first_row));
    at = hb_put_varint(hb_put_varint(at, shared), row.size - shared);
    at = hb_copy_padded(at, row.data + shared, row.size - shared);
    writer->row_start = offset;
  }
  block->size = (size_t)(at - block->data);
  return SQLITE_OK;
}

/* Called while `writer->row` is still the previous row. */
static int filter_row(hb_segment_writer *writer, hb_slice row) {
  hb_filter_writer *filter = &writer->filters[HB_ROW_FILTER];
  if (writer->bloom != HB_BLOOM_ROWPREFIX)
    return hb_filter_writer_add(filter, writer->row_hash, row, hb_key_first);
  size_t length = (size_t)writer->options->prefix_length;
  hb_slice prefix = hb_key_prefix(row, length);
  if (writer->summary.rows &&
      hb_key_equal(prefix, hb_key_prefix(hb_buffer_slice(&writer->row), length)))
    return SQLITE_OK;
  return hb_filter_writer_add(filter, hb_hash_row(prefix), prefix, hb_key_first);
}

int hb_segment_writer_row(hb_segment_writer *writer, hb_slice row) {
  if (writer->block.size >= writer->block_size) HB_TRY(finish_block(writer));
  if (!writer->block.size) HB_TRY(hb_fence_add(&writer->fence, row, hb_key_first));
  if (!writer->summary.rows) HB_TRY(hb_buffer_set(&writer->first_row, row));
  writer->row_hash = hb_hash_row(row);
  HB_TRY(filter_row(writer, row));
  if (writer->bloom != HB_BLOOM_NONE) {
    HB_TRY(hb_row_index_add_row(&writer->row_index, writer->row_hash, finished_blocks(writer),
                                writer->block.size));
  }
  HB_TRY(hb_buffer_set_padded(&writer->row, row));
  writer->summary.rows++;
  writer->summary.spellings |= hb_key_spelling(row);
  writer->longest_row = HB_MAX(writer->longest_row, row.size);
  writer->row_has_cells = false;
  return open_fragment(writer, 0);
}

/* Blocks end between rows where they can, so that a narrow row is read from one block. */
static bool block_must_end(const hb_segment_writer *writer) {
  size_t limit = writer->block_size;
  return writer->block.size >= limit && writer->block.size - writer->row_start >= limit / 4;
}

/* A block that continues a column is indexed under the next possible qualifier, so that a search
 * for the column finds the block where it begins. */
static int continue_in_new_block(hb_segment_writer *writer, hb_slice qualifier, bool same_column) {
  HB_TRY(finish_block(writer));
  if (same_column) {
    HB_TRY(hb_key_successor(&writer->packed, qualifier));
    qualifier = hb_buffer_slice(&writer->packed);
  }
  return hb_fence_add(&writer->fence, hb_buffer_slice(&writer->row), qualifier);
}

static int make_room_in_row(hb_segment_writer *writer, const hb_cell *cell, bool same_column) {
  uint8_t *flags = writer->block.data + writer->fragment;
  bool ends = block_must_end(writer);
  if (!ends && (*flags & HB_FRAGMENT_CELLS) < HB_FRAGMENT_CELLS) return SQLITE_OK;
  *flags |= HB_FRAGMENT_MORE;
  if (ends) HB_TRY(continue_in_new_block(writer, cell->qualifier, same_column));
  return open_fragment(writer, HB_FRAGMENT_CONTINUED | (same_column ? HB_FRAGMENT_MID_COLUMN : 0));
}

static int start_column(hb_segment_writer *writer, const hb_cell *cell) {
  writer->head = cell->head;
  if (hb_head_is_partial(cell->head))
    HB_TRY(hb_buffer_set_padded(&writer->qualifier, cell->qualifier));
  writer->summary.spellings |= hb_key_spelling(cell->qualifier) << HB_QUALIFIER_SPELLING_SHIFT;
  bool indexed = writer->bloom != HB_BLOOM_NONE &&
                 writer->block.data[writer->fragment] & HB_FRAGMENT_CONTINUED;
  if (!indexed && writer->bloom != HB_BLOOM_ROWCOL) return SQLITE_OK;
  uint64_t hash = hb_hash_column(writer->row_hash, cell->qualifier);
  if (indexed)
    HB_TRY(hb_row_index_add_column(&writer->row_index, hash, finished_blocks(writer),
                                   writer->fragment));
  if (writer->bloom != HB_BLOOM_ROWCOL) return SQLITE_OK;
  return hb_filter_writer_add(&writer->filters[HB_COLUMN_FILTER], hash,
                              hb_buffer_slice(&writer->row), cell->qualifier);
}

static int append_cell(hb_segment_writer *writer, const hb_cell *cell) {
  hb_buffer *block = &writer->block;
  HB_TRY(hb_buffer_reserve(block, HEADER_ROOM + cell->qualifier.size + cell->value.size));
  block->data[writer->fragment]++;
  int word = hb_dictionary_number(&writer->dictionary, cell);
  uint64_t ts = hb_zigzag(cell->ts - writer->base_ts);
  unsigned ts_width = hb_byte_width(ts);
  uint8_t *at = block->data + block->size;
  *at++ = (uint8_t)(cell->type | ts_width << HB_TAG_TS_SHIFT | (word < 0 ? 0 : HB_TAG_DICTIONARY));
  at = hb_put_varint(at, word < 0 ? cell->qualifier.size : (size_t)word);
  at = hb_put_varint(at, cell->value.size);
  hb_store64(at, ts);
  at += ts_width;
  if (word < 0) at = hb_copy_padded(at, cell->qualifier.data, cell->qualifier.size);
  at = hb_copy_padded(at, cell->value.data, cell->value.size);
  block->size = (size_t)(at - block->data);
  return SQLITE_OK;
}

int hb_segment_writer_cell(hb_segment_writer *writer, const hb_cell *cell) {
  hb_summary *summary = &writer->summary;
  summary->cells++;
  summary->weight += hb_cell_weight(hb_buffer_slice(&writer->row), cell);
  if (HB_UNLIKELY(cell->type == HB_ROW_MARKER)) {
    summary->row_markers++;
    writer->block.data[writer->fragment] |= HB_FRAGMENT_ROW_MARKER;
    return hb_filter_writer_add(&writer->filters[HB_DELETE_FILTER], writer->row_hash,
                                hb_buffer_slice(&writer->row), hb_key_first);
  }
  bool same_column = false;
  if (writer->row_has_cells) {
    same_column =
        hb_cell_compare_qualifier(cell, hb_buffer_slice(&writer->qualifier), writer->head) == 0;
    HB_TRY(make_room_in_row(writer, cell, same_column));
  }
  if (!same_column) HB_TRY(start_column(writer, cell));
  writer->row_has_cells = true;
  if (HB_UNLIKELY(summary->max_ts < 0)) writer->base_ts = cell->ts;
  summary->min_ts = HB_MIN(summary->min_ts, cell->ts);
  summary->max_ts = HB_MAX(summary->max_ts, cell->ts);
  summary->column_markers += cell->type == HB_MARKER;
  return append_cell(writer, cell);
}

/* hb_tail_decode reads this back. */
static void encode_tail(hb_encoder *tail, const hb_segment_writer *writer) {
  hb_summary_encode(tail, &writer->summary);
  hb_encode_varint(tail, (uint64_t)writer->bloom);
  hb_encode_varint(tail, (uint64_t)writer->options->prefix_length);
  hb_encode_varint(tail, (uint64_t)writer->options->compression);
  hb_encode_varint(tail, (uint64_t)writer->base_ts);
  hb_encode_varint(tail, writer->longest_row);
  hb_encode_varint(tail, writer->dictionary.count);
  for (size_t i = 0; i < writer->dictionary.count; i++)
    hb_encode_bytes(tail, writer->dictionary.words[i].qualifier);
  hb_fence_encode(tail, &writer->fence);
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    hb_filter_writer_encode(tail, &writer->filters[kind]);
  hb_row_index_encode(tail, &writer->row_index);
  hb_encode_raw(tail, writer->blocks.data, writer->blocks.size);
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    hb_encode_raw(tail, writer->filters[kind].blocks.data, writer->filters[kind].blocks.size);
  hb_encode_raw(tail, writer->row_index.blocks.data, writer->row_index.blocks.size);
}

int hb_segment_writer_finish(hb_segment_writer *writer) {
  HB_TRY(finish_block(writer));
  for (int kind = 0; kind < HB_FILTER_KINDS; kind++)
    HB_TRY(hb_filter_writer_close_chunk(&writer->filters[kind]));
  HB_TRY(hb_row_index_write(&writer->row_index, &writer->output, finished_blocks(writer)));
  writer->summary.first_row = hb_buffer_slice(&writer->first_row);
  writer->summary.last_row = hb_buffer_slice(&writer->row);

  hb_encoder tail = {0};
  encode_tail(&tail, writer);
  writer->tail_size = tail.bytes.size;
  writer->tail_checksum = hb_checksum(hb_buffer_slice(&tail.bytes), 0);
  uint8_t footer[HB_FOOTER_SIZE];
  hb_footer_encode(footer, writer->tail_size, writer->tail_checksum);
  hb_encode_raw(&tail, footer, sizeof footer);
  int rc = tail.rc;
  if (rc == SQLITE_OK) rc = hb_output_write(&writer->output, hb_buffer_slice(&tail.bytes));
  hb_buffer_free(&tail.bytes);
  return rc == SQLITE_OK ? hb_output_finish(&writer->output) : rc;
}
