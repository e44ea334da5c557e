#include "options.h"

const char *const hb_bloom_names[] = {"NONE", "ROW", "ROWCOL", "ROWPREFIX", NULL};
const char *const hb_compression_names[] = {"NONE", "LZ4", "ZSTD", NULL};
const char *const hb_row_type_names[] = {"TEXT", "INTEGER", NULL};
static const char *const storage_names[] = {"both", "files", "database", NULL};

#define FAMILY(field, hbase_name) #field, hbase_name, offsetof(hb_family_options, field), true
#define TABLE(field, hbase_name) #field, hbase_name, offsetof(hb_options, field), false
#define KEYWORDS(initial, names) HB_KEYWORD, initial, 0, HB_COUNT(names) - 2, names, NULL
#define BOOLEAN(initial) HB_BOOLEAN, initial, 0, 1, NULL, NULL
#define NUMBER(kind, initial, min, max) kind, initial, min, max, NULL, NULL

/* The order is that of the stored form. */
const hb_option hb_option_table[] = {
    {FAMILY(bloom, "BLOOMFILTER"), KEYWORDS(HB_BLOOM_ROW, hb_bloom_names)},
    {FAMILY(prefix_length, "RowPrefixBloomFilter.prefix_length"), NUMBER(HB_WHOLE, 0, 1, 32767)},
    {FAMILY(error_rate, "io.storefile.bloom.error.rate"),
     NUMBER(HB_RATE, 10000000, 1000, 500000000)},
    {FAMILY(bloom_block_size, "io.storefile.bloom.block.size"),
     NUMBER(HB_SIZE, 128 << 10, 64, 16 << 20)},
    {FAMILY(max_keys, "io.storefile.bloom.max.keys"), NUMBER(HB_WHOLE, 128000000, 1, INT32_MAX)},
    {FAMILY(max_fold, "io.storefile.bloom.max.fold"), NUMBER(HB_WHOLE, 7, 0, 30)},
    {FAMILY(delete_family_bloom, "io.storefile.delete.family.bloom.enabled"), BOOLEAN(1)},
    {FAMILY(cache_on_write, "CACHE_BLOOMS_ON_WRITE"), BOOLEAN(0)},
    {FAMILY(versions, NULL), HB_WHOLE, 1, 1, INT32_MAX, NULL, "ALL"},
    {FAMILY(min_versions, NULL), NUMBER(HB_WHOLE, 0, 0, INT32_MAX)},
    {FAMILY(ttl, NULL), HB_WHOLE, HB_UNLIMITED, 1, INT32_MAX, NULL, "FOREVER"},
    {FAMILY(compression, NULL), KEYWORDS(HB_COMPRESSION_NONE, hb_compression_names)},
    {FAMILY(block_size, "BLOCKSIZE"), NUMBER(HB_SIZE, 0, 1, 16 << 20)},
    {TABLE(row_type, NULL), KEYWORDS(HB_ROW_TEXT, hb_row_type_names)},
    {TABLE(flush_size, "MEMSTORE_FLUSHSIZE"), NUMBER(HB_SIZE, 4 << 20, 1, 256 << 20)},
    {TABLE(auto_compact, "COMPACTION_ENABLED"), BOOLEAN(1)},
    {TABLE(storage, NULL), KEYWORDS(HB_STORAGE_BOTH, storage_names)},
    {0}};

void hb_options_init(hb_options *options) {
  *options = (hb_options){0};
  for (const hb_option *option = hb_option_table; option->name; option++) {
    void *owner = option->per_family ? (void *)&options->defaults : options;
    *hb_option_field(option, owner) = option->initial;
  }
}

int hb_options_copy(hb_options *copy, const hb_options *options) {
  *copy = *options;
  size_t size = options->family_count * sizeof *options->families;
  copy->families = hb_zalloc(size);
  if (!copy->families) {
    copy->family_count = 0;
    return SQLITE_NOMEM;
  }
  if (size) memcpy(copy->families, options->families, size);
  return SQLITE_OK;
}

void hb_options_free(hb_options *options) {
  sqlite3_free(options->families);
  options->families = NULL;
  options->family_count = 0;
}

int hb_options_find_family(const hb_options *options, hb_slice name) {
  for (size_t i = 0; i < options->family_count; i++)
    if (hb_slice_equal(hb_family_name(&options->families[i]), name)) return (int)i;
  return -1;
}

static bool is_family_name(hb_slice name) {
  for (size_t i = 0; i < name.size; i++)
    if (name.data[i] < ' ' || name.data[i] == ':' || name.data[i] == 0xff) return false;
  return name.size >= 1 && name.size <= HB_FAMILY_NAME_LIMIT;
}

static int append_family(hb_options *options, hb_slice name) {
  size_t capacity = options->family_count;
  HB_TRY(hb_array_reserve(&options->families, &capacity, capacity + 1, sizeof *options->families));
  hb_family_options *family = &options->families[options->family_count++];
  *family = options->defaults;
  memcpy(family->name, name.data, name.size);
  family->name_size = name.size;
  return SQLITE_OK;
}

int hb_options_add_family(hb_options *options, hb_slice name, char **error) {
  if (!is_family_name(name)) {
    return hb_fail(error, SQLITE_ERROR,
                   "bad family name '%.*s': a name has 1 to %d bytes, and no ':' or control "
                   "character",
                   (int)HB_MIN(name.size, 40), name.data, HB_FAMILY_NAME_LIMIT);
  }
  if (options->family_count == HB_FAMILY_LIMIT)
    return hb_fail(error, SQLITE_ERROR, "too many families: the limit is %d", HB_FAMILY_LIMIT);
  return append_family(options, name);
}

static void encode_values(hb_encoder *encoder, const void *owner, bool per_family) {
  for (const hb_option *option = hb_option_table; option->name; option++)
    if (option->per_family == per_family)
      hb_encode_varint(encoder, (uint64_t)*hb_option_field(option, owner));
}

static void decode_values(hb_decoder *decoder, void *owner, bool per_family) {
  for (const hb_option *option = hb_option_table; option->name; option++) {
    if (option->per_family != per_family) continue;
    int64_t value = (int64_t)hb_decode_varint(decoder, INT64_MAX);
    if ((value >= option->min && value <= option->max) || value == option->initial ||
        (value == HB_UNLIMITED && option->unlimited)) {
      *hb_option_field(option, owner) = value;
    } else {
      hb_decoder_fail(decoder);
    }
  }
}

void hb_options_encode(hb_encoder *encoder, const hb_options *options) {
  encode_values(encoder, options, false);
  encode_values(encoder, &options->defaults, true);
  hb_encode_varint(encoder, options->family_count);
  for (size_t i = 0; i < options->family_count; i++) {
    hb_encode_bytes(encoder, hb_family_name(&options->families[i]));
    encode_values(encoder, &options->families[i], true);
  }
}

int hb_options_decode(hb_decoder *decoder, hb_options *options) {
  hb_options_init(options);
  decode_values(decoder, options, false);
  decode_values(decoder, &options->defaults, true);
  size_t count = hb_decode_varint(decoder, HB_FAMILY_LIMIT);
  if (count == 0) hb_decoder_fail(decoder);
  for (size_t i = 0; i < count && !decoder->failed; i++) {
    hb_slice name = hb_decode_bytes(decoder, HB_FAMILY_NAME_LIMIT);
    if (!is_family_name(name)) {
      hb_decoder_fail(decoder);
    } else {
      HB_TRY(append_family(options, name));
      decode_values(decoder, &options->families[i], true);
    }
  }
  return SQLITE_OK;
}
