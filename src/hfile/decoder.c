#include "hfile/decoder.h"

enum { PLAIN = 0, PREFIX = 2, DIFF = 3, FAST_DIFF = 4, PREFIX_TREE = 6, ROW_INDEX_V1 = 7 };

enum {
  DIFF_SAME_KEY_SIZE = 0x01,
  DIFF_SAME_VALUE_SIZE = 0x02,
  DIFF_SAME_TYPE = 0x04,
  DIFF_TS_IS_DELTA = 0x08,
  DIFF_TS_SIZE_SHIFT = 4,
  DIFF_TS_NEGATED = 0x80,
};

enum {
  FAST_SHARED_TS_BYTES = 0x07,
  FAST_SAME_KEY_SIZE = 0x08,
  FAST_SAME_VALUE_SIZE = 0x10,
  FAST_SAME_TYPE = 0x20,
  FAST_SAME_VALUE = 0x40,
};

enum { DICTIONARY_SIZE = 127, NOT_IN_DICTIONARY = 0xFF, MAX_TAGS_SIZE = 0xFFFF };

/* The tags lately seen in this block. A new one replaces the least recently used. */
struct hb_hfile_tag_dictionary {
  hb_slice tags[DICTIONARY_SIZE];
  uint64_t last_use[DICTIONARY_SIZE];
  size_t count;
  uint64_t clock;
};

static int malformed(const hb_hfile_decoder *decoder) {
  return hb_hfile_fail(decoder->file, "the block at offset %llu holds a malformed cell",
                       (unsigned long long)decoder->block_offset);
}

/* The cells come first, then the row count and each row's offset, then the size of the cells. */
static void start_row_index(hb_hfile_decoder *decoder, hb_decoder *input) {
  hb_decoder body = hb_decoder_of(hb_decode_raw(input, input->rest.size - 4));
  decoder->cells = hb_decode_raw(&body, hb_decode_be(input, 4));
  decoder->row_offsets = hb_decode_raw(&body, hb_decode_be(&body, 4) * 4);
  *input = hb_decoder_of(decoder->cells);
  if (body.failed || body.rest.size) hb_decoder_fail(input);
}

static int start_delta(hb_hfile_decoder *decoder, hb_decoder *input) {
  hb_decode_raw(input, 4); /* the size of the cells once decoded */
  decoder->key.size = 0;
  decoder->cell = (hb_hfile_cell){0};
  if (decoder->encoding == DIFF) {
    decoder->cell.key.family = hb_decode_raw(input, hb_decode_be(input, 1));
  }
  if (!decoder->file->tags_compressed) return SQLITE_OK;
  if (!decoder->dictionary) decoder->dictionary = hb_zalloc(sizeof *decoder->dictionary);
  if (!decoder->dictionary) return SQLITE_NOMEM;
  decoder->dictionary->count = 0;
  return SQLITE_OK;
}

int hb_hfile_decoder_start(hb_hfile_decoder *decoder, const hb_hfile *file,
                           const hb_hfile_block *block) {
  hb_decoder input = hb_decoder_of(block->payload);
  decoder->input = (hb_decoder){0};
  decoder->file = file;
  decoder->block_offset = block->offset;
  decoder->row_offsets = (hb_slice){0};
  decoder->encoding = block->type == HB_HFILE_DATA ? PLAIN : (unsigned)hb_decode_be(&input, 2);
  if (decoder->encoding == ROW_INDEX_V1) {
    start_row_index(decoder, &input);
  } else if (decoder->encoding >= PREFIX && decoder->encoding <= FAST_DIFF) {
    HB_TRY(start_delta(decoder, &input));
  } else if (decoder->encoding == PREFIX_TREE) {
    return hb_hfile_fail(file, "the data block encoding PREFIX_TREE is not supported");
  } else if (decoder->encoding != PLAIN) {
    return hb_hfile_fail(file, "data block encoding %u is unknown", decoder->encoding);
  }
  if (input.failed) return malformed(decoder);
  decoder->input = input;
  return SQLITE_OK;
}

HB_INLINE hb_slice read_plain(hb_decoder *input, hb_slice *value) {
  uint64_t sizes = hb_decode_be(input, 8);
  hb_slice key = hb_decode_raw(input, sizes >> 32);
  *value = hb_decode_raw(input, sizes & UINT32_MAX);
  return key;
}

/* Resizes the key, keeping its first `shared` bytes. The rest must then come from the input, from
 * the family or from the tail, which bounds the size. SQLITE_CORRUPT if it cannot. */
HB_INLINE int resize_key(hb_hfile_decoder *decoder, const hb_decoder *input, uint64_t size,
                         uint64_t shared) {
  hb_buffer *key = &decoder->key;
  if (HB_UNLIKELY(shared > key->size || size < HB_HFILE_KEY_OVERHEAD || size < shared ||
                  size - shared > input->rest.size + 256 + HB_HFILE_KEY_TAIL)) {
    return SQLITE_CORRUPT;
  }
  if (HB_UNLIKELY(size > key->capacity)) HB_TRY(hb_buffer_grow(key, size - key->size));
  key->size = size;
  return SQLITE_OK;
}

/* Fills positions `from` to `to` of the key from the input, and spoils those after them. */
HB_INLINE void copy_to_key(hb_hfile_decoder *decoder, hb_decoder *input, size_t from, size_t to) {
  hb_slice bytes = hb_decode_raw(input, to - from);
  hb_copy_padded(decoder->key.data + from, bytes.data, bytes.size);
}

HB_INLINE int read_prefix(hb_hfile_decoder *decoder, hb_decoder *input) {
  uint64_t unshared = hb_decode_number(input);
  uint64_t value_size = hb_decode_number(input);
  uint64_t shared = hb_decode_number(input);
  HB_TRY(resize_key(decoder, input, shared + unshared, shared));
  copy_to_key(decoder, input, shared, decoder->key.size);
  decoder->cell.value = hb_decode_raw(input, value_size);
  return input->failed ? SQLITE_CORRUPT : SQLITE_OK;
}

/* Rebuilds a DIFF or FAST_DIFF key up to its tail. When the row changes, the family is left out of
 * the input: it is that of the cell before. */
HB_INLINE int read_key_names(hb_hfile_decoder *decoder, hb_decoder *input, uint64_t size) {
  uint64_t shared = hb_decode_number(input);
  hb_slice family = decoder->cell.key.family;
  bool first = !decoder->key.size;
  bool same_row = shared >= decoder->cell.key.row.size + 2;
  uint8_t saved_family[UINT8_MAX];
  if (!same_row) hb_bytes_store(saved_family, family);
  HB_TRY(resize_key(decoder, input, size, shared));
  uint8_t *key = decoder->key.data;
  size_t tail = size - HB_HFILE_KEY_TAIL;
  if (HB_UNLIKELY(shared > tail)) return SQLITE_CORRUPT;
  if (!same_row && !(first && decoder->encoding == FAST_DIFF)) {
    if (shared < 2) copy_to_key(decoder, input, shared, 2);
    if (HB_UNLIKELY(input->failed)) return SQLITE_CORRUPT;
    size_t row_start = HB_MAX(shared, 2);
    size_t row_end = 2 + hb_be_load(key, 2);
    if (HB_UNLIKELY(row_end + 1 + family.size > tail)) return SQLITE_CORRUPT;
    copy_to_key(decoder, input, row_start, row_end);
    key[row_end] = (uint8_t)family.size;
    hb_bytes_store(key + row_end + 1, (hb_slice){saved_family, family.size});
    shared = row_end + 1 + family.size;
  }
  copy_to_key(decoder, input, shared, tail);
  return SQLITE_OK;
}

/* Ends a DIFF or FAST_DIFF key. */
HB_INLINE void read_key_tail(hb_hfile_decoder *decoder, hb_decoder *input, uint64_t ts,
                             bool same_type) {
  uint8_t *tail = decoder->key.data + decoder->key.size - HB_HFILE_KEY_TAIL;
  *hb_be_store(tail, ts, 8) = same_type ? decoder->cell.key.type : (uint8_t)hb_decode_be(input, 1);
}

HB_INLINE int read_diff(hb_hfile_decoder *decoder, hb_decoder *input) {
  hb_hfile_cell *cell = &decoder->cell;
  uint64_t flags = hb_decode_be(input, 1);
  uint64_t key_size = flags & DIFF_SAME_KEY_SIZE ? decoder->key.size : hb_decode_number(input);
  uint64_t value_size = flags & DIFF_SAME_VALUE_SIZE ? cell->value.size : hb_decode_number(input);
  HB_TRY(read_key_names(decoder, input, key_size));
  uint64_t ts = 0;
  for (uint64_t i = 0; i <= (flags >> DIFF_TS_SIZE_SHIFT & 7); i++) {
    ts |= hb_decode_be(input, 1) << i * 8;
  }
  if (flags & DIFF_TS_NEGATED) ts = 0 - ts;
  if (flags & DIFF_TS_IS_DELTA) ts = (uint64_t)cell->key.ts - ts;
  read_key_tail(decoder, input, ts, flags & DIFF_SAME_TYPE);
  cell->value = hb_decode_raw(input, value_size);
  return input->failed ? SQLITE_CORRUPT : SQLITE_OK;
}

HB_INLINE int read_fast_diff(hb_hfile_decoder *decoder, hb_decoder *input) {
  hb_hfile_cell *cell = &decoder->cell;
  uint64_t flags = hb_decode_be(input, 1);
  uint64_t key_size = flags & FAST_SAME_KEY_SIZE ? decoder->key.size : hb_decode_number(input);
  uint64_t value_size = flags & FAST_SAME_VALUE_SIZE ? cell->value.size : hb_decode_number(input);
  HB_TRY(read_key_names(decoder, input, key_size));
  uint64_t shared = flags & FAST_SHARED_TS_BYTES;
  uint64_t ts = shared ? (uint64_t)cell->key.ts >> (64 - shared * 8) : 0;
  for (uint64_t i = shared; i < 8; i++) {
    ts = ts << 8 | hb_decode_be(input, 1);
  }
  read_key_tail(decoder, input, ts, flags & FAST_SAME_TYPE);
  if (!(flags & FAST_SAME_VALUE)) cell->value = hb_decode_raw(input, value_size);
  return input->failed ? SQLITE_CORRUPT : SQLITE_OK;
}

static hb_slice read_dictionary_tag(hb_hfile_tag_dictionary *dictionary, hb_decoder *input) {
  size_t slot = hb_decode_be(input, 1);
  if (slot != NOT_IN_DICTIONARY) {
    slot = slot << 8 | hb_decode_be(input, 1);
    if (slot >= dictionary->count) {
      hb_decoder_fail(input);
      return (hb_slice){0};
    }
  } else {
    if (dictionary->count < DICTIONARY_SIZE) {
      slot = dictionary->count++;
    } else {
      slot = 0;
      for (size_t i = 1; i < DICTIONARY_SIZE; i++) {
        if (dictionary->last_use[i] < dictionary->last_use[slot]) slot = i;
      }
    }
    dictionary->tags[slot] = hb_decode_raw(input, hb_decode_number(input));
  }
  dictionary->last_use[slot] = ++dictionary->clock;
  return dictionary->tags[slot];
}

/* Of a delta encoding. Advances the decoder's own input. */
static int read_compressed_tags(hb_hfile_decoder *decoder, uint64_t size) {
  hb_buffer *tags = &decoder->tags;
  if (size > MAX_TAGS_SIZE) return SQLITE_CORRUPT;
  tags->size = 0;
  HB_TRY(hb_buffer_reserve(tags, size));
  while (tags->size < size) {
    hb_slice tag = read_dictionary_tag(decoder->dictionary, &decoder->input);
    if (decoder->input.failed || tag.size + 2 > size - tags->size) return SQLITE_CORRUPT;
    hb_bytes_store(hb_be_store(tags->data + tags->size, tag.size, 2), tag);
    tags->size += tag.size + 2;
  }
  decoder->cell.tags = hb_buffer_slice(tags);
  return SQLITE_OK;
}

/* The input is copied to a local so that it can live in registers. */
HB_INLINE int read_cell(hb_hfile_decoder *decoder) {
  const hb_hfile *file = decoder->file;
  hb_hfile_cell *cell = &decoder->cell;
  hb_decoder input = decoder->input;
  hb_slice key;
  cell->tags.size = 0;
  if (decoder->encoding == PLAIN || decoder->encoding == ROW_INDEX_V1) {
    key = read_plain(&input, &cell->value);
    if (file->has_tags) cell->tags = hb_decode_raw(&input, hb_decode_be(&input, 2));
  } else {
    HB_TRY(decoder->encoding == FAST_DIFF ? read_fast_diff(decoder, &input)
           : decoder->encoding == DIFF    ? read_diff(decoder, &input)
                                          : read_prefix(decoder, &input));
    key = hb_buffer_slice(&decoder->key);
    uint64_t tags_size = file->has_tags ? hb_decode_number(&input) : 0;
    if (tags_size && file->tags_compressed) {
      decoder->input = input;
      HB_TRY(read_compressed_tags(decoder, tags_size));
      input = decoder->input;
    } else {
      cell->tags = hb_decode_raw(&input, tags_size);
    }
  }
  cell->sequence = file->has_sequences ? hb_decode_vlong(&input) : 0;
  if (file->bulk_loaded) cell->sequence = file->sequence;
  decoder->input = input;
  bool valid = !input.failed && hb_hfile_key_parse(key, &cell->key) &&
               (cell->key.type == HB_HFILE_PUT || hb_hfile_type_name(cell->key.type));
  return valid ? SQLITE_OK : SQLITE_CORRUPT;
}

int hb_hfile_decoder_next(hb_hfile_decoder *decoder) {
  int rc = read_cell(decoder);
  return HB_UNLIKELY(rc == SQLITE_CORRUPT) ? malformed(decoder) : rc;
}

void hb_hfile_decoder_approach(hb_hfile_decoder *decoder, hb_slice row) {
  size_t low = 0;
  size_t high = decoder->row_offsets.size / 4;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    hb_decoder start = hb_decoder_of(decoder->cells);
    hb_decode_raw(&start, hb_be_load(decoder->row_offsets.data + middle * 4, 4));
    hb_decoder input = start;
    hb_slice value;
    hb_hfile_key key;
    if (!hb_hfile_key_parse(read_plain(&input, &value), &key)) return;
    if (hb_slice_compare(key.row, row) > 0) {
      high = middle;
    } else {
      low = middle + 1;
      if (start.rest.size < decoder->input.rest.size) decoder->input = start;
    }
  }
}

void hb_hfile_decoder_free(hb_hfile_decoder *decoder) {
  hb_buffer_free(&decoder->key);
  hb_buffer_free(&decoder->tags);
  sqlite3_free(decoder->dictionary);
  *decoder = (hb_hfile_decoder){0};
}
