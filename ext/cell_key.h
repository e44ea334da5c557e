/* The hidden primary key, by which SQLite tells cells apart and names those to update or delete. It
 * is built only when asked for, and never stored. */
#ifndef HB_CELL_KEY_H
#define HB_CELL_KEY_H

#include "write.h"

typedef struct {
  hb_address address;
  int64_t version, next_ts; /* so that an UPDATE can tell whether they were assigned */
} hb_cell_key;

/* Returns the key to SQLite; the encoder is room to build it in. */
int hb_cell_key_result(const hb_found *found, hb_encoder *encoder, sqlite3_context *context);

/* The result points into the value. False if it is no key of this table. */
bool hb_cell_key_decode(const hb_store *store, sqlite3_value *value, hb_cell_key *key);

#endif
