/* The hbloom virtual table, and how other SQL features reach the store behind one. */
#ifndef HB_TABLE_H
#define HB_TABLE_H

#include "store.h"

enum {
  HB_COLUMN_ROW,
  HB_COLUMN_FAMILY,
  HB_COLUMN_QUALIFIER,
  HB_COLUMN_TS,
  HB_COLUMN_VALUE,
  HB_COLUMN_VERSION,
  HB_COLUMN_NEXT_TS,
  HB_COLUMN_COMMAND,
  HB_COLUMN_KEY
};

#define HB_KEY_COLUMN_NAME "hbloom_key"

/* What a virtual table over a store begins with; the transaction methods need no more. */
typedef struct {
  sqlite3_vtab base;
  hb_store *store;
} hb_store_vtab;

typedef struct {
  hb_store_vtab vtab;
  bool integer_rows;
  struct hb_plan *plans; /* idxNum is a place here */
  size_t plan_count, plan_capacity;
  struct hb_cursor *idle_cursor;
  hb_buffer row, qualifier; /* a write's keys */
} hb_table;

int hb_table_register(sqlite3 *db);

/* Returns `rc`, having passed the store's message for it to SQLite. */
HB_INLINE int hb_table_result(hb_store_vtab *vtab, int rc) {
  hb_site *site = &vtab->store->site;
  return site->error ? hb_site_pass_error(site, rc, &vtab->base.zErrMsg) : rc;
}

/* For a module whose tables begin with hb_store_vtab. */
int hb_table_begin(sqlite3_vtab *vtab);
int hb_table_sync(sqlite3_vtab *vtab);
int hb_table_commit(sqlite3_vtab *vtab);
int hb_table_rollback(sqlite3_vtab *vtab);
int hb_table_savepoint(sqlite3_vtab *vtab, int level);
int hb_table_release(sqlite3_vtab *vtab, int level);
int hb_table_rollback_to(sqlite3_vtab *vtab, int level);

/* A table found by name, with a read transaction open and its store up to date. */
typedef struct {
  hb_table *table;
  hb_store *store;
  sqlite3_stmt *hold;
} hb_table_handle;

/* The type of the pointer that asks a table, through its key column, to fill in a handle. */
#define HB_HANDLE_POINTER "hbloom-handle"

/* `name` is "table" or "schema.table". Close the handle even after a failure. */
int hb_table_find(sqlite3 *db, sqlite3_value *name, hb_table_handle *handle, char **error);

/* The same for a name that is already split; `schema` may be NULL. */
int hb_table_find_in(sqlite3 *db, const char *schema, const char *name, hb_table_handle *handle,
                     char **error);

/* Returns `rc`; if that is a failure with a message in the store, the message moves to *error. */
int hb_table_handle_close(hb_table_handle *handle, int rc, char **error);

/* Prepares `format`, whose one %s is the named table, quoted. The SQL must mention the key column,
 * so that it fails for any other kind of table. */
int hb_table_prepare(sqlite3 *db, sqlite3_value *name, const char *format, sqlite3_stmt **statement,
                     char **error);

#endif
