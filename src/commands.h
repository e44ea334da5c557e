/* Maintenance of a store that is writing. A command that fails changes no result. */
#ifndef HB_COMMANDS_H
#define HB_COMMANDS_H

#include "store.h"

#define HB_ALL_FAMILIES SIZE_MAX

/* With auto_compact, this also does the compaction that the new segments pay for. */
int hb_store_flush(hb_store *store);

/* The flush or the compaction that is due at a commit, if any. */
int hb_store_maintain(hb_store *store);

int hb_store_compact(hb_store *store);
int hb_store_merge(hb_store *store, int64_t bytes);
int hb_store_alter(hb_store *store, const char *text);
int hb_store_truncate(hb_store *store, size_t family);
int hb_store_drop_family(hb_store *store, size_t family);

/* Removes for good what has expired, so that the clock can go back to `now` and revive nothing. */
int hb_store_turn_clock_back(hb_store *store, int64_t now);

/* Needs only a read transaction. Heals what it can. */
int hb_store_check(hb_store *store);

#endif
