/* A table's options and its families': their ranges, their text and their stored form. */
#ifndef HB_OPTIONS_H
#define HB_OPTIONS_H

#include "coding.h"

#define HB_FAMILY_LIMIT 1000
#define HB_FAMILY_NAME_LIMIT 255

/* `versions=ALL` and `ttl=FOREVER`. */
#define HB_UNLIMITED INT64_MAX
#define HB_ERROR_RATE_UNIT 1e-9

enum { HB_BLOOM_NONE, HB_BLOOM_ROW, HB_BLOOM_ROWCOL, HB_BLOOM_ROWPREFIX };
enum { HB_COMPRESSION_NONE, HB_COMPRESSION_LZ4, HB_COMPRESSION_ZSTD };
enum { HB_ROW_TEXT, HB_ROW_INTEGER };
enum { HB_STORAGE_BOTH, HB_STORAGE_FILES, HB_STORAGE_DATABASE };

/* Indexed by the values above; NULL ends each. */
extern const char *const hb_bloom_names[];
extern const char *const hb_compression_names[];
extern const char *const hb_row_type_names[];

/* Every option is an int64_t, so that one table describes them all. */
typedef struct {
  int64_t bloom;
  int64_t prefix_length;
  int64_t error_rate; /* in HB_ERROR_RATE_UNIT */
  int64_t bloom_block_size;
  int64_t max_keys;
  int64_t max_fold;
  int64_t delete_family_bloom;
  int64_t cache_on_write;
  int64_t versions;
  int64_t min_versions;
  int64_t ttl; /* seconds */
  int64_t compression;
  int64_t block_size; /* 0 if unset: see hb_family_block_size */
  size_t name_size;
  char name[HB_FAMILY_NAME_LIMIT + 1 + HB_PADDING];
} hb_family_options;

typedef struct {
  int64_t row_type;
  int64_t flush_size;
  int64_t auto_compact;
  int64_t storage;
  hb_family_options defaults;  /* for families added later */
  hb_family_options *families; /* in the order declared */
  size_t family_count;
} hb_options;

typedef enum { HB_KEYWORD, HB_BOOLEAN, HB_WHOLE, HB_SIZE, HB_RATE } hb_option_kind;

typedef struct {
  const char *name;
  const char *hbase_name;
  size_t offset; /* in hb_family_options or hb_options */
  bool per_family;
  hb_option_kind kind;
  int64_t initial, min, max;
  const char *const *keywords;
  const char *unlimited; /* the word for HB_UNLIMITED, where it is allowed */
} hb_option;

/* Ends with an entry that has no name. */
extern const hb_option hb_option_table[];

/* `owner` is the hb_family_options or the hb_options that the option belongs to. */
static inline int64_t *hb_option_field(const hb_option *option, const void *owner) {
  return (int64_t *)((const char *)owner + option->offset);
}

static inline hb_slice hb_family_name(const hb_family_options *family) {
  return (hb_slice){(const uint8_t *)family->name, family->name_size};
}

/* A lookup may have to unpack a whole compressed block, so those are smaller by default. */
static inline size_t hb_family_block_size(const hb_family_options *family) {
  if (family->block_size) return (size_t)family->block_size;
  return family->compression == HB_COMPRESSION_NONE ? 16 << 10 : 4 << 10;
}

/* The defaults, with no family. */
void hb_options_init(hb_options *options);
int hb_options_copy(hb_options *copy, const hb_options *options);
void hb_options_free(hb_options *options);

/* The family's index, or -1. */
int hb_options_find_family(const hb_options *options, hb_slice name);
int hb_options_add_family(hb_options *options, hb_slice name, char **error);

/* Applies text written as in CREATE. On failure the options are fit only to be freed. */
int hb_options_parse(hb_options *options, const char *text, char **error);

/* Reads one option's value from its text, such as `4 MB`. */
int hb_option_parse_value(const hb_option *option, const char *text, int64_t *value, char **error);

void hb_options_encode(hb_encoder *encoder, const hb_options *options);
int hb_options_decode(hb_decoder *decoder, hb_options *options);

#endif
