#include "hfile/format.h"

hb_slice hb_hfile_block_magic(hb_hfile_block_type type) {
  static const char *const magics[HB_HFILE_BLOCK_TYPES] = {
      [HB_HFILE_DATA] = "DATABLK*",       [HB_HFILE_ENCODED_DATA] = "DATABLKE",
      [HB_HFILE_LEAF_INDEX] = "IDXLEAF2", [HB_HFILE_INTERMEDIATE_INDEX] = "IDXINTE2",
      [HB_HFILE_ROOT_INDEX] = "IDXROOT2", [HB_HFILE_META] = "METABLKc",
      [HB_HFILE_FILE_INFO] = "FILEINF2",  [HB_HFILE_BLOOM_CHUNK] = "BLMFBLK2",
      [HB_HFILE_BLOOM_META] = "BLMFMET2", [HB_HFILE_DELETE_BLOOM_META] = "DFBLMET2",
  };
  return hb_slice_of_string(magics[type]);
}

const char *hb_hfile_type_name(uint8_t type) {
  switch (type) {
  case HB_HFILE_PUT:
    return "Put";
  case HB_HFILE_DELETE:
    return "Delete";
  case HB_HFILE_DELETE_FAMILY_VERSION:
    return "DeleteFamilyVersion";
  case HB_HFILE_DELETE_COLUMN:
    return "DeleteColumn";
  case HB_HFILE_DELETE_FAMILY:
    return "DeleteFamily";
  default:
    return NULL;
  }
}

bool hb_hfile_tag_find(hb_slice tags, uint8_t type, hb_slice *data) {
  hb_decoder input = hb_decoder_of(tags);
  while (input.rest.size) {
    hb_slice tag = hb_decode_raw(&input, hb_decode_be(&input, 2));
    if (tag.size && tag.data[0] == type) {
      *data = (hb_slice){tag.data + 1, tag.size - 1};
      return true;
    }
  }
  return false;
}

int hb_hfile_key_serialize(const hb_hfile_key *key, hb_buffer *buffer) {
  buffer->size = 0;
  HB_TRY(hb_buffer_reserve(buffer, hb_hfile_key_size(key)));
  buffer->size = (size_t)(hb_hfile_key_store(buffer->data, key) - buffer->data);
  return SQLITE_OK;
}

hb_hfile_entry hb_hfile_entry_read(hb_decoder *input) {
  hb_hfile_entry entry;
  entry.offset = hb_decode_be(input, 8);
  entry.size = (uint32_t)hb_decode_be(input, 4);
  entry.key = hb_decode_sized(input);
  return entry;
}

int hb_hfile_entries_read(hb_decoder *input, uint64_t count, hb_hfile_entry **entries) {
  const size_t smallest_entry = 13;
  if (count > input->rest.size / smallest_entry) {
    hb_decoder_fail(input);
    return SQLITE_OK;
  }
  *entries = hb_zalloc(count * sizeof **entries);
  if (!*entries) return SQLITE_NOMEM;
  for (size_t i = 0; i < count; i++) {
    (*entries)[i] = hb_hfile_entry_read(input);
  }
  return SQLITE_OK;
}

void hb_hfile_entry_write(hb_encoder *output, hb_hfile_entry entry) {
  hb_encode_be(output, entry.offset, 8);
  hb_encode_be(output, entry.size, 4);
  hb_encode_sized(output, entry.key);
}
