/* The hidden primary key, by which SQLite tells cells apart and names those to update or delete. It
 * is built only when asked for, and never stored. */
#ifndef HB_CELL_KEY_H
#define HB_CELL_KEY_H

#include "write.h"

/* What the command column reads as. An UPDATE passes it back, and so shows whether `version` or
 * `next_ts` was assigned. The key cannot carry them, since a scan may not know them. */
typedef struct {
  int64_t version, next_ts;
} hb_rank;

/* Returns the key to SQLite; the encoder is room to build it in. */
int hb_cell_key_result(const hb_found *found, hb_encoder *encoder, sqlite3_context *context);

/* The result points into the value. False if it is no key of this table. */
bool hb_cell_key_decode(const hb_store *store, sqlite3_value *value, hb_address *key);

#endif
