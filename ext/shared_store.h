/* Gives a table one store per connection. SQLite may connect a second virtual table object in the
 * middle of a transaction, and both must see the same uncommitted cells. */
#ifndef HB_SHARED_STORE_H
#define HB_SHARED_STORE_H

#include "store.h"

/* With `options`, creates the table; otherwise connects to it. */
int hb_shared_store_open(sqlite3 *db, const char *schema, const char *name,
                         const hb_options *options, hb_store **store, char **error);

void hb_shared_store_retain(hb_store *store);
void hb_shared_store_release(hb_store *store);

#endif
