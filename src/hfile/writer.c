#include "hfile/writer.h"

#include "hfile/checksum.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BYTES_PER_CHECKSUM = 16384, LEAF_SIZE = 128 << 10, CELL_HEADER_SIZE = 8 };

/* Index or filter entries, in the root index's form. */
typedef struct {
  hb_encoder bytes;
  uint32_t count;
} entry_list;

struct hb_hfile_writer {
  hb_hfile_settings settings;
  const char *path;
  char **error;
  int descriptor;
  uint64_t offset;
  uint64_t previous_offsets[HB_HFILE_BLOCK_TYPES];
  uint64_t trailer[HB_HFILE_TRAILER_FIELDS];
  hb_hfile_codecs codecs;
  hb_encoder stored;  /* a block as it goes to the file */
  hb_encoder payload; /* of any block but a data block */

  hb_buffer cells;        /* of the data block being filled */
  hb_slice last_in_block; /* the key last added to `cells` */
  hb_buffer index_key;
  hb_buffer last_key; /* of the last data block written */
  uint64_t key_bytes;
  uint64_t value_bytes;
  int64_t min_ts;
  int64_t max_ts;

  entry_list leaf;
  entry_list root;
  hb_buffer leaf_counts; /* of uint32_t: the entries in each leaf written */
  uint64_t data_blocks;

  hb_hfile_bloom_chunk empty_chunk;
  hb_hfile_bloom_chunk chunk;
  hb_hfile_bloom_meta filter;
  entry_list chunks;
  hb_buffer chunk_key;
  hb_buffer bloom_key;
  hb_buffer last_bloom_key;
};

static int system_failure(const hb_hfile_writer *writer) {
  return hb_fail(writer->error, SQLITE_ERROR, "%s: %s", writer->path, strerror(errno));
}

/* Appends `stored` to the file, and empties it. */
static int write_stored(hb_hfile_writer *writer) {
  HB_TRY(writer->stored.rc);
  for (hb_decoder input = hb_decoder_of(hb_buffer_slice(&writer->stored.bytes)); input.rest.size;) {
    ssize_t count = write(writer->descriptor, input.rest.data, input.rest.size);
    if (count < 0 && errno != EINTR) return system_failure(writer);
    if (count > 0) hb_decode_raw(&input, (uint64_t)count);
  }
  writer->offset += writer->stored.bytes.size;
  writer->stored.bytes.size = 0;
  return SQLITE_OK;
}

/* If `list` is given, it gains an entry for the block under `key`. */
static int write_block(hb_hfile_writer *writer, hb_hfile_block_type type, hb_slice payload,
                       entry_list *list, hb_slice key) {
  hb_buffer *stored = &writer->stored.bytes;
  HB_TRY(hb_buffer_reserve(stored, HB_HFILE_HEADER_SIZE));
  stored->size = HB_HFILE_HEADER_SIZE;
  HB_TRY(hb_hfile_compress(&writer->codecs, writer->settings.codec, payload, stored));
  size_t checked_size = stored->size;
  size_t sums_size = hb_hfile_checksums_size(checked_size, BYTES_PER_CHECKSUM);
  HB_TRY(hb_buffer_reserve(stored, sums_size));
  stored->size += sums_size;
  if (HB_MAX(stored->size, payload.size) > HB_HFILE_MAX_BLOCK_SIZE) {
    return hb_fail(writer->error, SQLITE_TOOBIG, "an HFile block would exceed 256 MiB");
  }

  uint8_t *at = hb_bytes_store(stored->data, hb_hfile_block_magic(type));
  at = hb_be_store(at, stored->size - HB_HFILE_HEADER_SIZE, 4);
  at = hb_be_store(at, payload.size, 4);
  at = hb_be_store(at, writer->previous_offsets[type], 8);
  at = hb_be_store(at, HB_HFILE_CRC32C, 1);
  at = hb_be_store(at, BYTES_PER_CHECKSUM, 4);
  hb_be_store(at, checked_size, 4);
  hb_hfile_checksums(HB_HFILE_CRC32C, (hb_slice){stored->data, checked_size}, BYTES_PER_CHECKSUM,
                     stored->data + checked_size);

  writer->previous_offsets[type] = writer->offset;
  writer->trailer[HB_HFILE_UNCOMPRESSED_BYTES] += HB_HFILE_HEADER_SIZE + payload.size;
  if (list) {
    hb_hfile_entry_write(&list->bytes,
                         (hb_hfile_entry){writer->offset, (uint32_t)stored->size, key});
    list->count++;
    HB_TRY(list->bytes.rc);
  }
  return write_stored(writer);
}

/* Writes `payload` as a block, and empties it. */
static int write_payload(hb_hfile_writer *writer, hb_hfile_block_type type, entry_list *list,
                         hb_slice key) {
  HB_TRY(writer->payload.rc);
  hb_slice payload = hb_buffer_slice(&writer->payload.bytes);
  writer->payload.bytes.size = 0;
  if (type == HB_HFILE_LEAF_INDEX || type == HB_HFILE_ROOT_INDEX) {
    writer->trailer[HB_HFILE_INDEX_BYTES] += payload.size;
  }
  return write_block(writer, type, payload, list, key);
}

static hb_decoder entries_of(const entry_list *list) {
  return hb_decoder_of(hb_buffer_slice(&list->bytes.bytes));
}

/* A leaf is its entry count, each entry's position, and the entries. */
static int write_leaf(hb_hfile_writer *writer) {
  entry_list *leaf = &writer->leaf;
  hb_encoder *payload = &writer->payload;
  hb_encode_be(payload, leaf->count, 4);
  size_t position = 0;
  for (hb_decoder input = entries_of(leaf); input.rest.size;) {
    hb_encode_be(payload, position, 4);
    position += 12 + hb_hfile_entry_read(&input).key.size;
  }
  hb_encode_be(payload, position, 4);
  for (hb_decoder input = entries_of(leaf); input.rest.size;) {
    hb_hfile_entry entry = hb_hfile_entry_read(&input);
    hb_encode_be(payload, entry.offset, 8);
    hb_encode_be(payload, entry.size, 4);
    hb_encode_slice(payload, entry.key);
  }
  hb_decoder first = entries_of(leaf);
  HB_TRY(
      write_payload(writer, HB_HFILE_LEAF_INDEX, &writer->root, hb_hfile_entry_read(&first).key));
  HB_TRY(hb_buffer_append(&writer->leaf_counts, &leaf->count, sizeof leaf->count));
  leaf->count = 0;
  leaf->bytes.bytes.size = 0;
  return SQLITE_OK;
}

static int write_data_block(hb_hfile_writer *writer) {
  if (!writer->data_blocks++) writer->trailer[HB_HFILE_FIRST_DATA_OFFSET] = writer->offset;
  writer->trailer[HB_HFILE_LAST_DATA_OFFSET] = writer->offset;
  HB_TRY(write_block(writer, HB_HFILE_DATA, hb_buffer_slice(&writer->cells), &writer->leaf,
                     hb_buffer_slice(&writer->index_key)));
  HB_TRY(hb_buffer_set(&writer->last_key, writer->last_in_block));
  writer->cells.size = 0;
  return writer->leaf.bytes.bytes.size >= LEAF_SIZE ? write_leaf(writer) : SQLITE_OK;
}

/* A block that starts a row is indexed from before that row, so that a Get of it reads no other. */
static int choose_index_key(hb_hfile_writer *writer, const hb_hfile_key *key) {
  hb_hfile_key previous;
  bool starts_row = hb_hfile_key_parse(hb_buffer_slice(&writer->last_key), &previous) &&
                    !hb_slice_equal(previous.row, key->row);
  hb_hfile_key index_key = starts_row ? hb_hfile_key_before_row(key->row) : *key;
  return hb_hfile_key_serialize(&index_key, &writer->index_key);
}

static int write_chunk(hb_hfile_writer *writer) {
  hb_hfile_bloom_chunk *chunk = &writer->chunk;
  hb_hfile_bloom_fold(chunk);
  writer->filter.bytes += chunk->size;
  writer->filter.keys += chunk->keys;
  writer->filter.key_capacity += chunk->key_capacity;
  chunk->keys = 0;
  return write_block(writer, HB_HFILE_BLOOM_CHUNK, (hb_slice){chunk->bits, chunk->size},
                     &writer->chunks, hb_buffer_slice(&writer->chunk_key));
}

static int add_to_filter(hb_hfile_writer *writer, const hb_hfile_key *cell) {
  HB_TRY(
      hb_hfile_bloom_key(writer->settings.bloom, cell->row, cell->qualifier, &writer->bloom_key));
  hb_slice key = hb_buffer_slice(&writer->bloom_key);
  if (hb_slice_equal(key, hb_buffer_slice(&writer->last_bloom_key))) return SQLITE_OK;
  hb_hfile_bloom_chunk *chunk = &writer->chunk;
  if (!chunk->keys) {
    *chunk = writer->empty_chunk;
    memset(chunk->bits, 0, chunk->size);
    HB_TRY(hb_buffer_set(&writer->chunk_key, key));
  }
  hb_hfile_bloom_add(chunk, key);
  hb_buffer spare = writer->last_bloom_key;
  writer->last_bloom_key = writer->bloom_key;
  writer->bloom_key = spare;
  return chunk->keys == chunk->key_capacity ? write_chunk(writer) : SQLITE_OK;
}

int hb_hfile_writer_add(hb_hfile_writer *writer, const hb_hfile_key *key, hb_slice value) {
  hb_buffer *cells = &writer->cells;
  if (!cells->size) HB_TRY(choose_index_key(writer, key));
  size_t key_size = hb_hfile_key_size(key);
  HB_TRY(hb_buffer_reserve(cells, CELL_HEADER_SIZE + key_size + value.size));
  uint8_t *at = hb_be_store(hb_be_store(cells->data + cells->size, key_size, 4), value.size, 4);
  hb_bytes_store(hb_hfile_key_store(at, key), value);
  cells->size += CELL_HEADER_SIZE + key_size + value.size;
  writer->last_in_block = (hb_slice){at, key_size};

  writer->trailer[HB_HFILE_CELL_COUNT]++;
  writer->key_bytes += key_size;
  writer->value_bytes += value.size;
  writer->min_ts = HB_MIN(writer->min_ts, key->ts);
  writer->max_ts = HB_MAX(writer->max_ts, key->ts);
  if (cells->size >= writer->settings.block_size) HB_TRY(write_data_block(writer));
  return writer->empty_chunk.bits ? add_to_filter(writer, key) : SQLITE_OK;
}

/* Locates the middle data block, at which HBase would split the region. */
static void add_mid_key(hb_hfile_writer *writer) {
  const uint32_t *counts = (const uint32_t *)writer->leaf_counts.data;
  uint64_t position = (writer->data_blocks - 1) / 2;
  hb_decoder input = entries_of(&writer->root);
  hb_hfile_entry leaf = hb_hfile_entry_read(&input);
  for (; position >= *counts; position -= *counts++) {
    leaf = hb_hfile_entry_read(&input);
  }
  hb_encode_be(&writer->payload, leaf.offset, 8);
  hb_encode_be(&writer->payload, leaf.size, 4);
  hb_encode_be(&writer->payload, position, 4);
}

/* Two levels are enough: each entry of the root then covers thousands of data blocks. */
static int write_indexes(hb_hfile_writer *writer) {
  bool has_leaves = writer->root.count;
  if (has_leaves && writer->leaf.count) HB_TRY(write_leaf(writer));
  const entry_list *root = has_leaves ? &writer->root : &writer->leaf;
  hb_encode_slice(&writer->payload, hb_buffer_slice(&root->bytes.bytes));
  if (has_leaves) add_mid_key(writer);
  writer->trailer[HB_HFILE_ROOT_INDEX_OFFSET] = writer->offset;
  writer->trailer[HB_HFILE_ROOT_ENTRIES] = root->count;
  writer->trailer[HB_HFILE_INDEX_LEVELS] = has_leaves ? 2 : 1;
  /* HBase leaves the root out of this total. */
  writer->trailer[HB_HFILE_UNCOMPRESSED_BYTES] -= HB_HFILE_HEADER_SIZE + writer->payload.bytes.size;
  HB_TRY(write_payload(writer, HB_HFILE_ROOT_INDEX, NULL, (hb_slice){0}));
  return write_payload(writer, HB_HFILE_ROOT_INDEX, NULL, (hb_slice){0}); /* no meta blocks */
}

static void add_property(hb_encoder *info, const char *name, hb_slice value) {
  hb_encoder pair = {0};
  hb_encode_bytes_field(&pair, 1, hb_slice_of_string(name));
  hb_encode_bytes_field(&pair, 2, value);
  hb_encode_bytes_field(info, 1, hb_encode_part(info, &pair));
  hb_buffer_free(&pair.bytes);
}

static void add_number(hb_encoder *info, const char *name, uint64_t value, size_t size) {
  uint8_t bytes[8];
  hb_be_store(bytes, value, size);
  add_property(info, name, (hb_slice){bytes, size});
}

static int write_file_info(hb_hfile_writer *writer) {
  hb_hfile_bloom_kind bloom = writer->settings.bloom;
  uint64_t cells = writer->trailer[HB_HFILE_CELL_COUNT];
  uint8_t time_range[16];
  hb_be_store(hb_be_store(time_range, (uint64_t)writer->min_ts, 8), (uint64_t)writer->max_ts, 8);

  hb_encoder info = {0};
  if (bloom.type == HB_HFILE_BLOOM_ROWPREFIX) {
    add_number(&info, "BLOOM_FILTER_PARAM", bloom.prefix_length, 4);
  }
  if (bloom.type != HB_HFILE_BLOOM_NONE) {
    add_property(&info, "BLOOM_FILTER_TYPE",
                 hb_slice_of_string(hb_hfile_bloom_type_name(bloom.type)));
    add_property(&info, "LAST_BLOOM_KEY", hb_buffer_slice(&writer->last_bloom_key));
  }
  add_property(&info, "BULKLOAD_SOURCE_TASK", HB_LITERAL("hbloom"));
  add_number(&info, "BULKLOAD_TIMESTAMP", (uint64_t)writer->settings.created, 8);
  add_number(&info, "DELETE_FAMILY_COUNT", 0, 8);
  add_number(&info, "EARLIEST_PUT_TS", (uint64_t)writer->min_ts, 8);
  add_number(&info, "EXCLUDE_FROM_MINOR_COMPACTION", 0, 1);
  add_number(&info, "MAJOR_COMPACTION_KEY", 0xFF, 1);
  add_property(&info, "TIMERANGE", (hb_slice){time_range, sizeof time_range});
  add_number(&info, "hfile.AVG_KEY_LEN", writer->key_bytes / cells, 4);
  add_number(&info, "hfile.AVG_VALUE_LEN", writer->value_bytes / cells, 4);
  add_number(&info, "hfile.CREATE_TIME_TS", (uint64_t)writer->settings.created, 8);
  add_property(&info, "hfile.LASTKEY", hb_buffer_slice(&writer->last_key));

  hb_encode_slice(&writer->payload, HB_HFILE_PROTOBUF_MAGIC);
  hb_encode_message(&writer->payload, &info);
  hb_buffer_free(&info.bytes);
  writer->trailer[HB_HFILE_FILE_INFO_OFFSET] = writer->offset;
  return write_payload(writer, HB_HFILE_FILE_INFO, NULL, (hb_slice){0});
}

static int write_filter_meta(hb_hfile_writer *writer) {
  hb_hfile_bloom_meta *meta = &writer->filter;
  meta->version = HB_HFILE_BLOOM_VERSION;
  meta->hash_type = HB_HFILE_MURMUR_HASH;
  meta->hash_count = writer->empty_chunk.hash_count;
  meta->chunk_count = writer->chunks.count;
  if (writer->settings.bloom.type == HB_HFILE_BLOOM_ROWCOL) {
    meta->comparator = HB_LITERAL("org.apache.hadoop.hbase.CellComparatorImpl");
  }
  hb_hfile_bloom_meta_write(&writer->payload, meta);
  hb_encode_slice(&writer->payload, hb_buffer_slice(&writer->chunks.bytes.bytes));
  return write_payload(writer, HB_HFILE_BLOOM_META, NULL, (hb_slice){0});
}

static int write_trailer(hb_hfile_writer *writer) {
  static const uint8_t padding[HB_HFILE_TRAILER_SIZE] = {0};
  writer->trailer[HB_HFILE_UNCOMPRESSED_BYTES] += HB_HFILE_TRAILER_SIZE;
  hb_encoder *fields = &writer->payload;
  for (unsigned id = 1; id < HB_HFILE_COMPARATOR; id++) {
    hb_encode_number_field(fields, id, writer->trailer[id]);
  }
  hb_encode_bytes_field(fields, HB_HFILE_COMPARATOR,
                        HB_LITERAL("org.apache.hadoop.hbase.KeyValue$KVComparator"));
  hb_encode_number_field(fields, HB_HFILE_CODEC, writer->settings.codec);

  hb_encoder *trailer = &writer->stored;
  hb_encode_slice(trailer, HB_HFILE_TRAILER_MAGIC);
  hb_encode_message(trailer, fields);
  hb_encode_slice(trailer, (hb_slice){padding, sizeof padding - trailer->bytes.size - 4});
  hb_encode_be(trailer, 3, 1); /* minor version */
  hb_encode_be(trailer, 3, 3);
  return write_stored(writer);
}

int hb_hfile_writer_finish(hb_hfile_writer *writer, uint64_t *size) {
  if (writer->cells.size) HB_TRY(write_data_block(writer));
  if (writer->chunk.keys) HB_TRY(write_chunk(writer));
  HB_TRY(write_indexes(writer));
  HB_TRY(write_file_info(writer));
  if (writer->chunks.count) HB_TRY(write_filter_meta(writer));
  HB_TRY(write_trailer(writer));
  *size = writer->offset;
  return fsync(writer->descriptor) == 0 ? SQLITE_OK : system_failure(writer);
}

int hb_hfile_writer_open(const char *path, const hb_hfile_settings *settings, char **error,
                         hb_hfile_writer **result) {
  hb_hfile_writer *writer = *result = hb_zalloc(sizeof *writer);
  if (!writer) return SQLITE_NOMEM;
  writer->settings = *settings;
  writer->path = path;
  writer->error = error;
  writer->min_ts = INT64_MAX;
  memset(writer->previous_offsets, 0xFF, sizeof writer->previous_offsets);
  writer->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (writer->descriptor < 0) return system_failure(writer);
  if (settings->bloom.type == HB_HFILE_BLOOM_NONE) return SQLITE_OK;
  writer->empty_chunk = hb_hfile_bloom_plan(settings->bloom.type, settings->error_rate,
                                            settings->bloom_block_size, settings->max_fold);
  writer->empty_chunk.bits = sqlite3_malloc64(writer->empty_chunk.size);
  return writer->empty_chunk.bits ? SQLITE_OK : SQLITE_NOMEM;
}

void hb_hfile_writer_free(hb_hfile_writer *writer) {
  if (!writer) return;
  if (writer->descriptor >= 0) close(writer->descriptor);
  hb_buffer *buffers[] = {
      &writer->stored.bytes,     &writer->payload.bytes,    &writer->cells,
      &writer->index_key,        &writer->last_key,         &writer->leaf_counts,
      &writer->leaf.bytes.bytes, &writer->root.bytes.bytes, &writer->chunks.bytes.bytes,
      &writer->chunk_key,        &writer->bloom_key,        &writer->last_bloom_key,
  };
  for (size_t i = 0; i < HB_COUNT(buffers); i++) {
    hb_buffer_free(buffers[i]);
  }
  hb_hfile_codecs_free(&writer->codecs);
  sqlite3_free(writer->empty_chunk.bits);
  sqlite3_free(writer);
}
