#include "cell_key.h"

int hb_cell_key_result(const hb_found *found, hb_encoder *encoder, sqlite3_context *context) {
  encoder->rc = SQLITE_OK;
  encoder->bytes.size = 0;
  hb_encode_bytes(encoder, found->row);
  hb_encode_varint(encoder, found->family);
  hb_encode_bytes(encoder, found->cell->qualifier);
  hb_encode_u64(encoder, (uint64_t)found->cell->ts);
  HB_TRY(encoder->rc);
  sqlite3_result_blob(context, encoder->bytes.data, (int)encoder->bytes.size, SQLITE_TRANSIENT);
  return SQLITE_OK;
}

bool hb_cell_key_decode(const hb_store *store, sqlite3_value *value, hb_address *key) {
  if (sqlite3_value_type(value) != SQLITE_BLOB) return false;
  hb_decoder decoder = {.rest.data = sqlite3_value_blob(value)};
  if (!decoder.rest.data) return false;
  decoder.rest.size = (size_t)sqlite3_value_bytes(value);
  key->row = hb_decode_bytes(&decoder, HB_ENCODED_KEY_LIMIT);
  key->family = hb_decode_varint(&decoder, hb_store_options(store)->family_count - 1);
  key->qualifier = hb_decode_bytes(&decoder, HB_ENCODED_KEY_LIMIT);
  key->ts = (int64_t)hb_decode_u64(&decoder);
  return !decoder.failed && key->ts >= 0;
}
