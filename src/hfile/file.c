#include "hfile/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  V2_TRAILER_SIZE = 212,
  MAX_DESCRIPTORS = 64,
  MAX_INDEX_LEVELS = 16,
  MAX_HASH_COUNT = 1024,
  MID_KEY_SIZE = 16,
};

int hb_hfile_fail(const hb_hfile *file, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *cause = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  if (!cause) return SQLITE_NOMEM;
  return hb_fail(&file->context->error, SQLITE_ERROR, "%s: %z", file->path, cause);
}

const char *hb_hfile_name(const hb_hfile *file) {
  const char *slash = strrchr(file->path, '/');
  return slash ? slash + 1 : file->path;
}

bool hb_hfile_property_find(const hb_hfile *file, const char *name, hb_slice *value) {
  const hb_hfile_property *properties = (const hb_hfile_property *)file->properties.data;
  for (size_t i = 0; i < file->properties.size / sizeof *properties; i++) {
    if (hb_slice_equal(properties[i].name, hb_slice_of_string(name))) {
      if (value) *value = properties[i].value;
      return true;
    }
  }
  return false;
}

/* Zero if the property is absent. */
static uint64_t property_number(const hb_hfile *file, const char *name) {
  hb_slice value;
  if (!hb_hfile_property_find(file, name, &value) || !value.size || value.size > 8) return 0;
  return hb_be_load(value.data, value.size);
}

/* Before version 2.2. Returns the comparator's name. */
static hb_slice parse_fixed_trailer(hb_hfile *file, hb_decoder *input) {
  static const struct {
    uint8_t field;
    uint8_t size;
  } layout[] = {
      {HB_HFILE_FILE_INFO_OFFSET, 8}, {HB_HFILE_ROOT_INDEX_OFFSET, 8},
      {HB_HFILE_ROOT_ENTRIES, 4},     {HB_HFILE_INDEX_BYTES, 8},
      {HB_HFILE_META_ENTRIES, 4},     {HB_HFILE_UNCOMPRESSED_BYTES, 8},
      {HB_HFILE_CELL_COUNT, 8},       {HB_HFILE_CODEC, 4},
      {HB_HFILE_INDEX_LEVELS, 4},     {HB_HFILE_FIRST_DATA_OFFSET, 8},
      {HB_HFILE_LAST_DATA_OFFSET, 8},
  };
  for (size_t i = 0; i < HB_COUNT(layout); i++) {
    file->trailer[layout[i].field] = hb_decode_be(input, layout[i].size);
  }
  return hb_decode_raw(input, input->rest.size);
}

/* Returns the comparator's name. */
static hb_slice parse_protobuf_trailer(hb_hfile *file, hb_decoder *input) {
  hb_slice comparator = HB_LITERAL("");
  *input = hb_decode_message(input);
  file->trailer[HB_HFILE_CODEC] = HB_HFILE_UNCOMPRESSED;
  for (hb_field field; hb_decode_field(input, &field);) {
    if (field.id == HB_HFILE_COMPARATOR && field.bytes.size) comparator = field.bytes;
    if (field.id == HB_HFILE_ENCRYPTION_KEY) field.number = 1;
    if (field.id < HB_HFILE_TRAILER_FIELDS) file->trailer[field.id] = field.number;
  }
  return comparator;
}

static int read_trailer(hb_hfile *file) {
  uint8_t tail[HB_HFILE_TRAILER_SIZE];
  if (file->size < V2_TRAILER_SIZE) return hb_hfile_fail(file, "not an HFile: it is too short");
  size_t tail_size = HB_MIN(file->size, sizeof tail);
  HB_TRY(hb_hfile_read(file, file->size - tail_size, tail_size, tail));
  file->minor_version = tail[tail_size - 4];
  file->major_version = (unsigned)hb_be_load(tail + tail_size - 3, 3);
  size_t size = file->major_version == 2 ? V2_TRAILER_SIZE : tail_size;
  hb_decoder input = hb_decoder_of((hb_slice){tail + tail_size - size, size - 4});
  bool has_magic = hb_decode_accept(&input, HB_HFILE_TRAILER_MAGIC);
  if (has_magic ? file->major_version != 2 && file->major_version != 3 : file->major_version == 1) {
    return hb_hfile_fail(file, "HFile version %u is not supported, only 2 and 3",
                         file->major_version);
  }
  if (!has_magic) return hb_hfile_fail(file, "not an HFile, or a truncated one: it has no trailer");
  file->blocks_end = file->size - size;

  bool fixed = file->major_version == 2 && file->minor_version < 2;
  hb_slice comparator =
      fixed ? parse_fixed_trailer(file, &input) : parse_protobuf_trailer(file, &input);
  file->comparator = sqlite3_mprintf("%.*s", (int)comparator.size, comparator.data);
  if (!file->comparator) return SQLITE_NOMEM;

  const uint64_t *trailer = file->trailer;
  if (input.failed || !trailer[HB_HFILE_INDEX_LEVELS] ||
      trailer[HB_HFILE_INDEX_LEVELS] > MAX_INDEX_LEVELS ||
      !trailer[HB_HFILE_CELL_COUNT] != !trailer[HB_HFILE_ROOT_ENTRIES]) {
    return hb_hfile_fail(file, "its trailer is malformed");
  }
  if (trailer[HB_HFILE_ENCRYPTION_KEY]) {
    return hb_hfile_fail(file, "it is encrypted; have HBase rewrite it without ENCRYPTION");
  }
  if (!hb_hfile_codec_supported(trailer[HB_HFILE_CODEC])) {
    return hb_hfile_fail(file, "it is compressed with %s, not NONE, GZ, SNAPPY, LZ4 or ZSTD",
                         hb_hfile_codec_name(trailer[HB_HFILE_CODEC]));
  }
  return SQLITE_OK;
}

static int read_root_index(hb_hfile *file) {
  uint64_t count = file->trailer[HB_HFILE_ROOT_ENTRIES];
  HB_TRY(hb_hfile_block_expect(file, file->trailer[HB_HFILE_ROOT_INDEX_OFFSET], HB_HFILE_ROOT_INDEX,
                               &file->root_block));
  hb_decoder input = hb_decoder_of(file->root_block.payload);
  HB_TRY(hb_hfile_entries_read(&input, count, &file->root));
  if (file->trailer[HB_HFILE_INDEX_LEVELS] > 1) hb_decode_raw(&input, MID_KEY_SIZE);
  if (input.failed || input.rest.size ||
      (count && !hb_hfile_key_parse(file->root[0].key, &file->first_key))) {
    return hb_hfile_fail(file, "its root index is malformed");
  }
  return SQLITE_OK;
}

static int parse_protobuf_properties(hb_hfile *file, hb_decoder *input) {
  *input = hb_decode_message(input);
  for (hb_field entry; hb_decode_field(input, &entry);) {
    hb_hfile_property property = {0};
    hb_decoder pair = hb_decoder_of(entry.bytes);
    for (hb_field field; hb_decode_field(&pair, &field);) {
      if (field.id == 1) property.name = field.bytes;
      if (field.id == 2) property.value = field.bytes;
    }
    if (pair.failed) hb_decoder_fail(input);
    HB_TRY(hb_buffer_append(&file->properties, &property, sizeof property));
  }
  return SQLITE_OK;
}

/* The form of HBase 0.94 and before. */
static int parse_writable_properties(hb_hfile *file, hb_decoder *input) {
  for (uint64_t count = hb_decode_be(input, 4); count && !input->failed; count--) {
    hb_hfile_property property = {.name = hb_decode_sized(input)};
    hb_decode_raw(input, 1); /* the value's Java class */
    property.value = hb_decode_sized(input);
    HB_TRY(hb_buffer_append(&file->properties, &property, sizeof property));
  }
  return SQLITE_OK;
}

/* A bulk load gives a file its sequence id by renaming it. */
static void find_sequence(hb_hfile *file) {
  static const char marker[] = "_SeqId_";
  file->sequence = (int64_t)property_number(file, "MAX_SEQ_ID_KEY");
  for (const char *at = hb_hfile_name(file); (at = strstr(at, marker)); at++) {
    file->sequence = strtoll(at + sizeof marker - 1, NULL, 10);
    file->bulk_loaded = true;
  }
}

static int read_file_info(hb_hfile *file) {
  HB_TRY(hb_hfile_block_expect(file, file->trailer[HB_HFILE_FILE_INFO_OFFSET], HB_HFILE_FILE_INFO,
                               &file->info_block));
  hb_decoder input = hb_decoder_of(file->info_block.payload);
  HB_TRY(hb_decode_accept(&input, HB_HFILE_PROTOBUF_MAGIC)
             ? parse_protobuf_properties(file, &input)
             : parse_writable_properties(file, &input));
  hb_slice last_key = {0};
  hb_hfile_property_find(file, "hfile.LASTKEY", &last_key);
  if (input.failed ||
      (file->trailer[HB_HFILE_CELL_COUNT] && !hb_hfile_key_parse(last_key, &file->last_key))) {
    return hb_hfile_fail(file, "its file info is malformed");
  }
  file->has_tags = hb_hfile_property_find(file, "hfile.MAX_TAGS_LEN", NULL);
  file->tags_compressed = property_number(file, "hfile.TAGS_COMPRESSED") != 0;
  file->has_sequences = property_number(file, "KEY_VALUE_VERSION") == 1;
  find_sequence(file);
  return SQLITE_OK;
}

/* Reads the filter's metadata if that is what lies at *offset, and then moves past it. */
static int read_filter(hb_hfile *file, hb_hfile_block_type type, uint64_t *offset,
                       hb_hfile_filter *filter) {
  if (*offset == file->blocks_end) return SQLITE_OK;
  HB_TRY(hb_hfile_block_read(file, *offset, &filter->block));
  if (filter->block.type != type) return SQLITE_OK;
  *offset = filter->block.end;
  hb_decoder input = hb_decoder_of(filter->block.payload);
  filter->meta = hb_hfile_bloom_meta_read(&input);
  HB_TRY(hb_hfile_entries_read(&input, filter->meta.chunk_count, &filter->chunks));
  return input.failed ? hb_hfile_fail(file, "its Bloom metadata is malformed") : SQLITE_OK;
}

/* A filter of an unknown kind or hash is left unused: it only costs reads. */
static void choose_filter(hb_hfile *file) {
  const hb_hfile_bloom_meta *meta = &file->filter.meta;
  hb_slice name;
  if (!meta->chunk_count || meta->hash_type != HB_HFILE_MURMUR_HASH ||
      meta->hash_count > MAX_HASH_COUNT ||
      !hb_hfile_property_find(file, "BLOOM_FILTER_TYPE", &name)) {
    return;
  }
  hb_hfile_property_find(file, "LAST_BLOOM_KEY", &file->last_bloom_key);
  file->bloom.prefix_length = property_number(file, "BLOOM_FILTER_PARAM");
  for (hb_hfile_bloom_type type = 0; type < HB_HFILE_BLOOM_TYPES; type++) {
    if (type == HB_HFILE_BLOOM_ROWPREFIX && !file->bloom.prefix_length) continue;
    if (hb_slice_equal(name, hb_slice_of_string(hb_hfile_bloom_type_name(type)))) {
      file->bloom.type = type;
    }
  }
}

static int load(hb_hfile *file) {
  /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
  file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file->descriptor < 0) return hb_hfile_fail(file, "%s", strerror(errno));
  file->context->descriptors++;
  struct stat status;
  if (fstat(file->descriptor, &status) != 0) return hb_hfile_fail(file, "%s", strerror(errno));
  if (!S_ISREG(status.st_mode)) return hb_hfile_fail(file, "not a regular file");
  file->inode = status.st_ino;
  file->size = (uint64_t)status.st_size;
  HB_TRY(read_trailer(file));
  HB_TRY(read_root_index(file));
  HB_TRY(read_file_info(file));
  uint64_t offset = file->info_block.end;
  HB_TRY(read_filter(file, HB_HFILE_BLOOM_META, &offset, &file->filter));
  HB_TRY(read_filter(file, HB_HFILE_DELETE_BLOOM_META, &offset, &file->delete_filter));
  choose_filter(file);
  return SQLITE_OK;
}

static void close_descriptor(hb_hfile *file) {
  if (file->descriptor < 0) return;
  close(file->descriptor);
  file->descriptor = -1;
  file->context->descriptors--;
}

int hb_hfile_open(hb_hfile_context *context, const char *path, hb_hfile **result) {
  *result = NULL;
  hb_hfile *file = hb_zalloc(sizeof *file);
  if (!file) return SQLITE_NOMEM;
  file->context = context;
  file->id = ++context->files_opened;
  file->descriptor = -1;
  file->path = sqlite3_mprintf("%s", path);
  int rc = file->path ? load(file) : SQLITE_NOMEM;
  if (rc != SQLITE_OK) {
    hb_hfile_close(file);
    return rc;
  }
  if (context->descriptors > MAX_DESCRIPTORS) close_descriptor(file);
  *result = file;
  return SQLITE_OK;
}

static void free_filter(hb_hfile_filter *filter) {
  hb_buffer_free(&filter->block.memory);
  sqlite3_free(filter->chunks);
}

void hb_hfile_close(hb_hfile *file) {
  if (!file) return;
  close_descriptor(file);
  free_filter(&file->filter);
  free_filter(&file->delete_filter);
  hb_buffer_free(&file->root_block.memory);
  hb_buffer_free(&file->info_block.memory);
  hb_buffer_free(&file->properties);
  sqlite3_free(file->root);
  sqlite3_free(file->comparator);
  sqlite3_free(file->path);
  sqlite3_free(file);
}
