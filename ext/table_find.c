/* Finds a table by name through SQLite itself, so that schemas, locks and snapshots are right. */
#include "table.h"

#define HANDLE_QUERY "SELECT count(*) FROM %s WHERE " HB_KEY_COLUMN_NAME " = ?"

static int prepare_for(sqlite3 *db, const char *schema, const char *name, const char *format,
                       sqlite3_stmt **statement, char **error) {
  char *quoted =
      schema ? sqlite3_mprintf("\"%w\".\"%w\"", schema, name) : sqlite3_mprintf("\"%w\"", name);
  char *sql = quoted ? sqlite3_mprintf(format, quoted) : NULL;
  int rc = sql ? sqlite3_prepare_v2(db, sql, -1, statement, NULL) : SQLITE_NOMEM;
  sqlite3_free(quoted);
  sqlite3_free(sql);
  if (rc == SQLITE_OK || rc == SQLITE_NOMEM) return rc;
  if (strstr(sqlite3_errmsg(db), HB_KEY_COLUMN_NAME))
    return hb_fail(error, rc, "%s is not an hbloom table", name);
  return hb_fail(error, rc, "%s", sqlite3_errmsg(db));
}

int hb_table_prepare(sqlite3 *db, sqlite3_value *name, const char *format, sqlite3_stmt **statement,
                     char **error) {
  *statement = NULL;
  if (sqlite3_value_type(name) == SQLITE_NULL)
    return hb_fail(error, SQLITE_ERROR, "the table's name must not be NULL");
  const char *text = (const char *)sqlite3_value_text(name);
  if (!text) return SQLITE_NOMEM;
  /* A dot that follows no schema's name is part of a name. */
  for (const char *dot = text; (dot = strchr(dot, '.')); dot++) {
    char *schema = sqlite3_mprintf("%.*s", (int)(dot - text), text);
    if (!schema) return SQLITE_NOMEM;
    bool exists = sqlite3_txn_state(db, schema) >= 0;
    int rc = exists ? prepare_for(db, schema, dot + 1, format, statement, error) : SQLITE_OK;
    sqlite3_free(schema);
    if (exists) return rc;
  }
  return prepare_for(db, NULL, text, format, statement, error);
}

/* The statement stays on its one row, which keeps the transaction and the table open. */
static int take_hold(sqlite3 *db, hb_table_handle *handle, char **error) {
  HB_TRY(sqlite3_bind_pointer(handle->hold, 1, handle, HB_HANDLE_POINTER, NULL));
  int rc = sqlite3_step(handle->hold);
  if (rc != SQLITE_ROW)
    return hb_fail(error, sqlite3_extended_errcode(db), "%s", sqlite3_errmsg(db));
  return handle->table ? SQLITE_OK : hb_fail(error, SQLITE_ERROR, "that is not an hbloom table");
}

int hb_table_find(sqlite3 *db, sqlite3_value *name, hb_table_handle *handle, char **error) {
  *handle = (hb_table_handle){0};
  HB_TRY(hb_table_prepare(db, name, HANDLE_QUERY, &handle->hold, error));
  return take_hold(db, handle, error);
}

int hb_table_find_in(sqlite3 *db, const char *schema, const char *name, hb_table_handle *handle,
                     char **error) {
  *handle = (hb_table_handle){0};
  HB_TRY(prepare_for(db, schema, name, HANDLE_QUERY, &handle->hold, error));
  return take_hold(db, handle, error);
}

int hb_table_handle_close(hb_table_handle *handle, int rc, char **error) {
  if (handle->store) hb_site_pass_error(&handle->store->site, rc, error);
  sqlite3_finalize(handle->hold);
  *handle = (hb_table_handle){0};
  return rc;
}
