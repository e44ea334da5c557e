/* SQLite tells a dropped table nothing more, not even that the DROP was rolled back. So its store
 * is handed to a small virtual table of our own, which stays in the transaction on its behalf. */
#ifndef HB_DROP_WATCH_H
#define HB_DROP_WATCH_H

#include "store.h"

int hb_drop_watch_register(sqlite3 *db);
int hb_drop_watch_add(hb_store *store);

#endif
