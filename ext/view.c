/* The hbloom_view module: a view's life, and how it finds its table.
 *
 * The table is found through its shadow tables and never through another virtual table, so no
 * arrangement of views can make one lead back to itself. */
#include "view.h"

#include "manifest.h"
#include "shared_store.h"
#include "values.h"

int hb_view_find_table(hb_view *view) {
  hb_store *store = view->vtab.store;
  if (store && store->drops == view->drops) return SQLITE_OK;
  hb_shared_store_release(store);
  view->vtab.store = NULL;
  char **error = &view->vtab.base.zErrMsg;
  HB_TRY(hb_shared_store_open(view->db, view->schema, view->layout.table, NULL, &store, error));
  if (!store->site.table_id) {
    hb_shared_store_release(store);
    return hb_fail(error, SQLITE_ERROR,
                   "view %s needs an hbloom table named %s in its own database (%s), and there is "
                   "none",
                   view->name, view->layout.table, view->schema);
  }
  view->vtab.store = store;
  view->drops = store->drops;
  return SQLITE_OK;
}

int hb_view_match_table(const hb_view *view, hb_store *store, size_t *families) {
  const hb_layout *layout = &view->layout;
  if (layout->integer_rows != (hb_store_options(store)->row_type == HB_ROW_INTEGER)) {
    return hb_fail(&store->site.error, SQLITE_ERROR,
                   "the key of view %s is %s, but table %s has row_type=%s: create one of them "
                   "again to match the other",
                   view->name, layout->integer_rows ? "INTEGER" : "TEXT", layout->table,
                   layout->integer_rows ? "TEXT" : "INTEGER");
  }
  for (size_t i = 0; i < layout->family_count; i++) {
    const char *name = layout->families[i];
    families[i] = 0;
    if (!*name) continue;
    hb_slice bytes = {(const uint8_t *)name, strlen(name)};
    HB_TRY(hb_store_family_named(store, bytes, &families[i]));
  }
  return SQLITE_OK;
}

/* There may be no transaction yet, so the store itself cannot be loaded. */
static int adopt_row_type(hb_view *view) {
  HB_TRY(hb_view_find_table(view));
  hb_store *store = view->vtab.store;
  hb_version *version;
  int rc = hb_manifest_read(&store->site, store->state.version, &version);
  HB_TRY(hb_table_result(&view->vtab, rc));
  view->layout.integer_rows = version->options.row_type == HB_ROW_INTEGER;
  hb_version_release(version);
  return SQLITE_OK;
}

static int declare(hb_view *view) {
  const hb_layout *layout = &view->layout;
  int rc = layout->is_cells ? adopt_row_type(view) : SQLITE_OK;
  /* A view whose table is gone or damaged must still connect, or it could not be dropped. */
  if (rc != SQLITE_ERROR && rc != SQLITE_CORRUPT_VTAB) HB_TRY(rc);
  char *sql = layout->is_cells
                  ? sqlite3_mprintf(
                        "CREATE TABLE x(row %s NOT NULL, qualifier TEXT, value, hbloom_cell BLOB "
                        "HIDDEN PRIMARY KEY) WITHOUT ROWID",
                        layout->integer_rows ? "INTEGER" : "TEXT")
                  : sqlite3_mprintf("CREATE TABLE x(%s) WITHOUT ROWID", layout->columns);
  if (!sql) return SQLITE_NOMEM;
  rc = sqlite3_declare_vtab(view->db, sql);
  sqlite3_free(sql);
  if (rc != SQLITE_OK) return hb_fail(&view->vtab.base.zErrMsg, rc, "%s", sqlite3_errmsg(view->db));
  HB_TRY(sqlite3_vtab_config(view->db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1));
  return sqlite3_vtab_config(view->db, SQLITE_VTAB_INNOCUOUS);
}

static int check_table(hb_view *view) {
  HB_TRY(hb_view_find_table(view));
  hb_store *store = view->vtab.store;
  int rc = hb_store_refresh(store);
  if (rc == SQLITE_OK) rc = hb_view_match_table(view, store, view->families);
  return hb_table_result(&view->vtab, rc);
}

static int set_up(hb_view *view, int argc, const char *const *argv, bool create) {
  view->schema = sqlite3_mprintf("%s", argv[1]);
  view->name = sqlite3_mprintf("%s", argv[2]);
  if (!view->schema || !view->name) return SQLITE_NOMEM;
  HB_TRY(hb_layout_parse(&view->layout, argc - 3, argv + 3, &view->vtab.base.zErrMsg));
  view->families = hb_zalloc(view->layout.family_count * sizeof *view->families);
  if (!view->families) return SQLITE_NOMEM;
  HB_TRY(declare(view));
  HB_TRY(hb_detect_utf8(view->db, &view->utf8));
  return create ? check_table(view) : SQLITE_OK;
}

static int view_disconnect(sqlite3_vtab *vtab) {
  hb_view *view = (hb_view *)vtab;
  hb_view_cursor_free(view->idle_cursor);
  hb_shared_store_release(view->vtab.store);
  sqlite3_finalize(view->converter);
  hb_layout_free(&view->layout);
  hb_buffer_free(&view->row);
  hb_buffer_free(&view->qualifier);
  hb_buffer_free(&view->old_row);
  sqlite3_free(view->families);
  sqlite3_free(view->schema);
  sqlite3_free(view->name);
  sqlite3_free(view);
  return SQLITE_OK;
}

static int construct(sqlite3 *db, int argc, const char *const *argv, bool create,
                     sqlite3_vtab **result, char **error) {
  hb_view *view = hb_zalloc(sizeof *view);
  if (!view) return SQLITE_NOMEM;
  view->db = db;
  int rc = set_up(view, argc, argv, create);
  if (rc == SQLITE_OK) {
    sqlite3_free(view->vtab.base.zErrMsg);
    view->vtab.base.zErrMsg = NULL;
    *result = &view->vtab.base;
  } else {
    *error = view->vtab.base.zErrMsg;
    view_disconnect(&view->vtab.base);
  }
  return rc;
}

static int view_create(sqlite3 *db, void *unused, int argc, const char *const *argv,
                       sqlite3_vtab **result, char **error) {
  (void)unused;
  return construct(db, argc, argv, true, result, error);
}

static int view_connect(sqlite3 *db, void *unused, int argc, const char *const *argv,
                        sqlite3_vtab **result, char **error) {
  (void)unused;
  return construct(db, argc, argv, false, result, error);
}

static const sqlite3_module view_module = {
    .xCreate = view_create,
    .xConnect = view_connect,
    .xBestIndex = hb_view_best_index,
    .xDisconnect = view_disconnect,
    .xDestroy = view_disconnect,
    .xOpen = hb_view_open,
    .xClose = hb_view_close,
    .xFilter = hb_view_filter,
    .xNext = hb_view_next,
    .xEof = hb_view_eof,
    .xColumn = hb_view_column,
    .xUpdate = hb_view_update,
};

int hb_view_register(sqlite3 *db) {
  return sqlite3_create_module(db, "hbloom_view", &view_module, NULL);
}
