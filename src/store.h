/* One table as one connection sees it: its current state, and its part in SQLite's transactions.
 *
 * A transaction changes only memory and new files until hb_store_sync, which writes the difference
 * to the shadow tables. So a savepoint is a copy of hb_state, and a failed step leaves nothing
 * behind. Several virtual table objects may drive one store: every call here can be repeated.
 *
 * After a failure, `site.error` has the message, if there is one. */
#ifndef HB_STORE_H
#define HB_STORE_H

#include "log.h"
#include "scan.h"
#include "sweep.h"

typedef struct {
  hb_version *version;
  hb_memstore *memstore;
  size_t entries; /* in a saved state, the memstore's count then */
  int64_t clock;  /* the latest time seen while a family has a ttl; expiry goes by this */
  /* What the shadow tables hold. */
  hb_version *stored;
  size_t logged; /* entries of the memstore */
  hb_log_end log;
} hb_state;

typedef struct {
  hb_site site;
  hb_state state; /* its version is NULL until loaded */
  bool fresh;     /* the state was current at `data_version` */
  unsigned data_version;
  unsigned drops; /* how often DROP TABLE has been tried, so that a view knows to look again */

  bool writing;
  hb_state *saved; /* the state when writing began, then each savepoint's */
  size_t saved_count, saved_capacity;
  bool schema_changed; /* by this transaction, so the table may be gone or have another name */
  bool synced, gone;
  bool moved_cells; /* an UPDATE of this transaction has changed a key */

  hb_sweep sweep;
  bool sweep_due;
  hb_scan *idle_scans;
  size_t open_scans;
} hb_store;

/* Close the store even after a failure. `store` is zeroed. */
int hb_store_open(hb_store *store, sqlite3 *db, const char *schema, const char *name);
void hb_store_close(hb_store *store);

/* Makes the shadow tables of an open store, and begins writing. */
int hb_store_create(hb_store *store, const hb_options *options);

int hb_store_catch_up(hb_store *store);

/* Brings the state up to date. SQLite must have a transaction open on the table's database. */
HB_INLINE int hb_store_refresh(hb_store *store) {
  return store->writing && store->state.version ? SQLITE_OK : hb_store_catch_up(store);
}

/* The time by which cells expire; 0 if none do. */
int hb_store_clock(hb_store *store, int64_t *now);

/* Scans are recycled, so that a lookup allocates nothing. A borrowed one asks for everything. */
hb_scan *hb_store_borrow_scan(hb_store *store);
void hb_store_return_scan(hb_store *store, hb_scan *scan);
int hb_store_scan(hb_store *store, hb_scan *scan);

static inline const hb_options *hb_store_options(const hb_store *store) {
  return &store->state.version->options;
}

static inline unsigned hb_store_spellings(const hb_store *store) {
  return store->state.version->spellings | store->state.memstore->spellings;
}

/* Adds to a set of points the rows that spell one of these numbers oddly, and perhaps a few more.
 */
int hb_store_add_odd_spellings(hb_store *store, double *numbers, size_t count, hb_keyset *rows);

/* SQLite's transaction methods. `level` is a savepoint's, from 0. */
int hb_store_begin(hb_store *store);
int hb_store_savepoint(hb_store *store, int level);
void hb_store_release(hb_store *store, int level);
void hb_store_roll_back_to(hb_store *store, int level);
int hb_store_sync(hb_store *store);
void hb_store_commit(hb_store *store);
void hb_store_roll_back(hb_store *store);

/* Joins the transaction that drops the table, even if its state cannot be loaded. */
int hb_store_begin_drop(hb_store *store);

/* Whether the transaction has written anything that is not yet in the shadow tables. */
bool hb_store_has_changes(const hb_store *store);

/* For the store's own files. */
void hb_state_clear(hb_state *state);
int hb_state_load(hb_site *site, const hb_version *known, hb_state *state);
void hb_store_install(hb_store *store, hb_version *draft);

#endif
