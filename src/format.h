/* The layout of a segment, shared by its writer and its readers. doc/format.md has every byte. */
#ifndef HB_FORMAT_H
#define HB_FORMAT_H

#include "cell.h"
#include "fence.h"

#define HB_FORMAT_VERSION 1
#define HB_SEGMENT_MAGIC "hbloomSG"
#define HB_FOOTER_SIZE 32
#define HB_SEGMENT_SIZE_LIMIT ((uint64_t)1 << 40)
#define HB_BLOCK_SIZE_LIMIT (64 << 20)

/* A data block is fragments, their offsets and their count. A fragment is up to 15 cells of one
 * row, after a byte that holds their number and these flags. */
enum {
  HB_FRAGMENT_CELLS = 15,
  HB_FRAGMENT_ROW_MARKER = 16, /* in a row's first fragment */
  HB_FRAGMENT_MID_COLUMN = 16, /* in a later one: its first column began earlier */
  HB_FRAGMENT_CONTINUED = 32,  /* the row began in an earlier fragment */
  HB_FRAGMENT_MORE = 64,       /* the row goes on in the next */
  HB_FRAGMENT_LAST = 128       /* of its block */
};

/* Offsets take two bytes in a block of at most this size, and otherwise four. */
#define HB_SMALL_BLOCK 65536

/* A cell's first byte: its type, the width of its timestamp, and whether its qualifier is a number
 * in the segment's dictionary. */
enum { HB_TAG_TYPE = 7, HB_TAG_TS_SHIFT = 3, HB_TAG_TS_WIDTH = 15, HB_TAG_DICTIONARY = 128 };

#define HB_DICTIONARY_LIMIT 256
#define HB_DICTIONARY_WORD_LIMIT 64

/* The row index is a hash table of u32 slots, stored in blocks of this many. */
#define HB_ROW_INDEX_PAGE 16384

typedef enum { HB_ROW_FILTER, HB_COLUMN_FILTER, HB_DELETE_FILTER, HB_FILTER_KINDS } hb_filter_kind;

/* An entry of the block table. */
typedef struct {
  uint64_t offset;
  uint32_t stored_size; /* less than `size` if compressed */
  uint32_t size;
  uint64_t checksum; /* of the stored bytes */
} hb_block_entry;

/* What is known of a segment without opening it: in its tail, and in the manifest too. */
typedef struct {
  uint64_t cells; /* markers included */
  uint64_t column_markers, row_markers, rows;
  uint64_t weight;        /* the sum of hb_cell_weight */
  int64_t min_ts, max_ts; /* max_ts is negative if there are only row markers */
  unsigned spellings;
  hb_slice first_row, last_row;
} hb_summary;

/* A compound filter: chunks that each cover a range of keys. It is absent if it has none. */
typedef struct {
  hb_fence fence;
  size_t first_block;
  uint64_t keys, capacity, bytes;
} hb_filter;

/* A slot is 0 if empty, and otherwise, from the top: a tag from the key's hash, its block's number
 * plus one, and its fragment's offset. */
typedef struct {
  size_t slots; /* 0 if there is no index */
  size_t first_block;
  unsigned offset_bits, position_bits;
  bool has_columns; /* each column that begins after its row's first fragment is a key too */
} hb_row_index;

typedef struct {
  hb_slice qualifier;
  uint64_t head;
} hb_word;

/* A decoded tail; it points into the stored one. Blocks are numbered with the data blocks first. */
typedef struct {
  hb_row_index row_index;
  int64_t base_ts;
  hb_word *words;
  size_t word_count;
  hb_summary summary;
  int64_t bloom, compression;
  size_t prefix_length, longest_row;
  hb_fence data;
  hb_filter filters[HB_FILTER_KINDS];
  size_t block_count;
  const uint8_t *block_table;
} hb_tail;

void hb_summary_encode(hb_encoder *encoder, const hb_summary *summary);
void hb_summary_decode(hb_decoder *decoder, hb_summary *summary);

void hb_footer_encode(uint8_t footer[HB_FOOTER_SIZE], uint64_t tail_size, uint64_t tail_checksum);

/* `bytes` is padded and begins at `offset` in its file. Release the tail even after a failure. */
int hb_tail_decode(hb_tail *tail, hb_slice bytes, uint64_t offset);
void hb_tail_free(hb_tail *tail);

HB_INLINE hb_block_entry hb_tail_block(const hb_tail *tail, size_t number) {
  hb_block_entry entry;
  memcpy(&entry, tail->block_table + number * sizeof entry, sizeof entry);
  return entry;
}

HB_INLINE uint32_t hb_row_index_tag(const hb_row_index *index, uint64_t hash) {
  return (uint32_t)hash >> index->position_bits;
}

#endif
