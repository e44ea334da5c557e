/* The constants of the HFile format, and its keys and cells.
 *
 * A file is a run of blocks and a trailer. Data blocks come first, with leaf index blocks and Bloom
 * chunks among them. The blocks that are read on opening come last: root index, meta index, file
 * info, Bloom metadata. */
#ifndef HB_HFILE_FORMAT_H
#define HB_HFILE_FORMAT_H

#include "hfile/bytes.h"

#define HB_HFILE_TRAILER_MAGIC HB_LITERAL("TRABLK\"$")
#define HB_HFILE_PROTOBUF_MAGIC HB_LITERAL("PBUF")

enum {
  HB_HFILE_TRAILER_SIZE = 4096,
  HB_HFILE_HEADER_SIZE = 33,
  /* Bounds what a length read from a file can make us allocate. */
  HB_HFILE_MAX_BLOCK_SIZE = 256 << 20,
  HB_HFILE_MAX_ROW_SIZE = 32767,
  HB_HFILE_MAX_FAMILY_SIZE = 127,
  /* What follows the qualifier in a key: timestamp and type. */
  HB_HFILE_KEY_TAIL = 9,
  /* The tail, and the sizes of row and family. */
  HB_HFILE_KEY_OVERHEAD = 12,
};

typedef enum {
  HB_HFILE_DATA,
  HB_HFILE_ENCODED_DATA,
  HB_HFILE_LEAF_INDEX,
  HB_HFILE_INTERMEDIATE_INDEX,
  HB_HFILE_ROOT_INDEX,
  HB_HFILE_META,
  HB_HFILE_FILE_INFO,
  HB_HFILE_BLOOM_CHUNK,
  HB_HFILE_BLOOM_META,
  HB_HFILE_DELETE_BLOOM_META,
  HB_HFILE_BLOCK_TYPES
} hb_hfile_block_type;

hb_slice hb_hfile_block_magic(hb_hfile_block_type type);

/* The trailer's fields, by protobuf number. */
enum {
  HB_HFILE_FILE_INFO_OFFSET = 1,
  HB_HFILE_ROOT_INDEX_OFFSET,
  HB_HFILE_INDEX_BYTES,
  HB_HFILE_UNCOMPRESSED_BYTES,
  HB_HFILE_ROOT_ENTRIES,
  HB_HFILE_META_ENTRIES,
  HB_HFILE_CELL_COUNT,
  HB_HFILE_INDEX_LEVELS,
  HB_HFILE_FIRST_DATA_OFFSET,
  HB_HFILE_LAST_DATA_OFFSET,
  HB_HFILE_COMPARATOR,
  HB_HFILE_CODEC,
  HB_HFILE_ENCRYPTION_KEY,
  HB_HFILE_TRAILER_FIELDS
};

enum {
  HB_HFILE_PUT = 4,
  HB_HFILE_DELETE = 8,
  HB_HFILE_DELETE_FAMILY_VERSION = 10,
  HB_HFILE_DELETE_COLUMN = 12,
  HB_HFILE_DELETE_FAMILY = 14,
  /* In search keys: sorts before every real type. */
  HB_HFILE_FIRST_TYPE = 255,
};

/* HBase's name for a cell type; NULL if no cell can have it. */
const char *hb_hfile_type_name(uint8_t type);

enum { HB_HFILE_TAG_MOB_REFERENCE = 5, HB_HFILE_TAG_TTL = 8 };

/* Finds the first tag of a type among a cell's tags. */
bool hb_hfile_tag_find(hb_slice tags, uint8_t type, hb_slice *data);

typedef struct {
  hb_slice row;
  hb_slice family;
  hb_slice qualifier;
  int64_t ts;
  uint8_t type;
} hb_hfile_key;

typedef struct {
  hb_hfile_key key;
  hb_slice value;
  hb_slice tags;
  int64_t sequence;
} hb_hfile_cell;

/* Sorts before every cell of the column. */
HB_INLINE hb_hfile_key hb_hfile_key_before(hb_slice row, hb_slice family, hb_slice qualifier) {
  return (hb_hfile_key){row, family, qualifier, INT64_MAX, HB_HFILE_FIRST_TYPE};
}

HB_INLINE hb_hfile_key hb_hfile_key_before_row(hb_slice row) {
  return hb_hfile_key_before(row, (hb_slice){0}, (hb_slice){0});
}

/* Points `key` into `bytes`; false if they are no key. */
HB_INLINE bool hb_hfile_key_parse(hb_slice bytes, hb_hfile_key *key) {
  if (HB_UNLIKELY(bytes.size < HB_HFILE_KEY_OVERHEAD)) return false;
  size_t names_size = bytes.size - HB_HFILE_KEY_OVERHEAD;
  size_t row_size = hb_be_load(bytes.data, 2);
  if (HB_UNLIKELY(row_size > names_size)) return false;
  size_t family_size = bytes.data[2 + row_size];
  if (HB_UNLIKELY(family_size > names_size - row_size)) return false;
  const uint8_t *family = bytes.data + 3 + row_size;
  key->row = (hb_slice){bytes.data + 2, row_size};
  key->family = (hb_slice){family, family_size};
  key->qualifier = (hb_slice){family + family_size, names_size - row_size - family_size};
  key->ts = (int64_t)hb_be_load(bytes.data + bytes.size - HB_HFILE_KEY_TAIL, 8);
  key->type = bytes.data[bytes.size - 1];
  return true;
}

HB_INLINE size_t hb_hfile_key_size(const hb_hfile_key *key) {
  return HB_HFILE_KEY_OVERHEAD + key->row.size + key->family.size + key->qualifier.size;
}

/* Writes hb_hfile_key_size bytes and returns the position after them. */
HB_INLINE uint8_t *hb_hfile_key_store(uint8_t *to, const hb_hfile_key *key) {
  to = hb_bytes_store(hb_be_store(to, key->row.size, 2), key->row);
  to = hb_bytes_store(hb_be_store(to, key->family.size, 1), key->family);
  to = hb_bytes_store(to, key->qualifier);
  return hb_be_store(hb_be_store(to, (uint64_t)key->ts, 8), key->type, 1);
}

/* Replaces the contents of `buffer`, which `key` must not point into. */
int hb_hfile_key_serialize(const hb_hfile_key *key, hb_buffer *buffer);

/* Row, family and qualifier ascend; timestamp and type descend. */
HB_INLINE int hb_hfile_key_compare(const hb_hfile_key *a, const hb_hfile_key *b) {
  int order = hb_slice_compare(a->row, b->row);
  if (!order) order = hb_slice_compare(a->family, b->family);
  if (!order) order = hb_slice_compare(a->qualifier, b->qualifier);
  if (!order) order = (a->ts < b->ts) - (a->ts > b->ts);
  return order ? order : b->type - a->type;
}

/* Where a block lies, and the least key it covers: an entry of a root index or of a filter. */
typedef struct {
  uint64_t offset;
  uint32_t size;
  hb_slice key;
} hb_hfile_entry;

/* Reads `count` entries into a new array, which the caller releases with sqlite3_free. */
int hb_hfile_entries_read(hb_decoder *input, uint64_t count, hb_hfile_entry **entries);
hb_hfile_entry hb_hfile_entry_read(hb_decoder *input);
void hb_hfile_entry_write(hb_encoder *output, hb_hfile_entry entry);

#endif
