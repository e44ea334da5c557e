/* Changes to the cells of a store that is writing. Keys need no padding.
 *
 * Each function either makes its whole change or none of it, except that a failure for lack of
 * memory may leave part: SQLite then rolls the statement or the transaction back. */
#ifndef HB_WRITE_H
#define HB_WRITE_H

#include "store.h"

/* Stands for a timestamp that the user left out. */
#define HB_DEFAULT_TS (-2)

/* A column, and a timestamp in it. */
typedef struct {
  size_t family;
  hb_slice row, qualifier;
  int64_t ts;
} hb_address;

typedef struct {
  hb_cell_type type;
  hb_slice bytes;
} hb_value;

int hb_store_put(hb_store *store, hb_address address, hb_value value);

/* A put with the default timestamp, by a clock that was read once for many cells. */
int hb_store_put_at(hb_store *store, hb_address address, hb_value value, int64_t now);

/* SQLITE_CONSTRAINT if the cell exists, or, with the default timestamp, any cell of the column. */
int hb_store_put_new(hb_store *store, hb_address address, hb_value value);

/* Deletes the cell at this timestamp, which the caller has seen to be live. */
int hb_store_delete(hb_store *store, hb_address address);

/* Deletes every version of the column. */
int hb_store_delete_column(hb_store *store, hb_address address);

/* Gives a cell that the caller has seen a new value, and perhaps a new address. Unless `replace`,
 * it is SQLITE_CONSTRAINT if that would overwrite or push out another. */
int hb_store_update(hb_store *store, hb_address from, hb_address to, hb_value value, bool replace);

/* `family` may be HB_ALL_FAMILIES. */
int hb_store_delete_row(hb_store *store, size_t family, hb_slice row);

int hb_store_increment(hb_store *store, hb_address address, int64_t amount, int64_t *total);

#endif
