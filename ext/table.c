/* The hbloom module: a table's life from CREATE to DROP, and its part in transactions. */
#include "table.h"

#include "commands.h"
#include "cursor.h"
#include "drop_watch.h"
#include "plan.h"
#include "shared_store.h"
#include "update.h"

static hb_store *store_of(sqlite3_vtab *vtab) {
  return ((hb_store_vtab *)vtab)->store;
}

static int result_of(sqlite3_vtab *vtab, int rc) {
  return hb_table_result((hb_store_vtab *)vtab, rc);
}

/* The command column is named after the table. */
static int check_name(const char *name, char **error) {
  static const char *const taken[] = {"row",   "family",  "qualifier", "ts",
                                      "value", "version", "next_ts",   HB_KEY_COLUMN_NAME};
  for (size_t i = 0; i < HB_COUNT(taken); i++) {
    if (sqlite3_stricmp(name, taken[i]) != 0) continue;
    return hb_fail(error, SQLITE_ERROR,
                   "an hbloom table cannot be named %s, which is the name of one of its columns",
                   name);
  }
  return SQLITE_OK;
}

static int declare(sqlite3 *db, const char *name, bool integer_rows) {
  /* NOT NULL lets SQLite answer min(row) from the first cell. */
  char *sql = sqlite3_mprintf(
      "CREATE TABLE x(row %s NOT NULL, family TEXT, qualifier TEXT, ts INTEGER, value, "
      "version INTEGER HIDDEN, next_ts INTEGER HIDDEN, \"%w\" HIDDEN, " HB_KEY_COLUMN_NAME
      " BLOB HIDDEN PRIMARY KEY) WITHOUT ROWID",
      integer_rows ? "INTEGER" : "TEXT", name);
  int rc = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
  sqlite3_free(sql);
  HB_TRY(rc);
  HB_TRY(sqlite3_vtab_config(db, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1));
  return sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int parse_arguments(int argc, const char *const *argv, hb_options *options, char **error) {
  sqlite3_str *joined = sqlite3_str_new(NULL);
  for (int i = 3; i < argc; i++)
    sqlite3_str_appendf(joined, "%s\n,", argv[i]);
  int rc = sqlite3_str_errcode(joined);
  char *text = sqlite3_str_finish(joined);
  if (rc == SQLITE_OK) rc = hb_options_parse(options, text ? text : "", error);
  sqlite3_free(text);
  return rc;
}

static int table_disconnect(sqlite3_vtab *vtab) {
  hb_table *table = (hb_table *)vtab;
  hb_shared_store_release(table->vtab.store);
  hb_cursor_free(table->idle_cursor);
  hb_buffer_free(&table->row);
  hb_buffer_free(&table->qualifier);
  sqlite3_free(table->plans);
  sqlite3_free(vtab->zErrMsg); /* SQLite does not collect one from xDestroy */
  sqlite3_free(table);
  return SQLITE_OK;
}

static int set_up(hb_table *table, sqlite3 *db, int argc, const char *const *argv, bool create,
                  hb_options *options, char **error) {
  HB_TRY(check_name(argv[2], error));
  int rc = parse_arguments(argc, argv, options, error);
  /* An existing table's options are in its manifest, which can also say that it is too new. */
  if (create || rc != SQLITE_ERROR) HB_TRY(rc);
  sqlite3_free(*error);
  *error = NULL;
  table->integer_rows = options->row_type == HB_ROW_INTEGER;
  HB_TRY(declare(db, argv[2], table->integer_rows));

  HB_TRY(hb_shared_store_open(db, argv[1], argv[2], create ? options : NULL, &table->vtab.store,
                              error));
  table->vtab.store->site.row_type = hb_row_type_names[options->row_type];
  return SQLITE_OK;
}

static int construct(sqlite3 *db, int argc, const char *const *argv, bool create,
                     sqlite3_vtab **result, char **error) {
  hb_table *table = hb_zalloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  hb_options options;
  hb_options_init(&options);
  sqlite3_int64 rowid = sqlite3_last_insert_rowid(db);
  int rc = set_up(table, db, argc, argv, create, &options, error);
  sqlite3_set_last_insert_rowid(db, rowid);
  hb_options_free(&options);
  if (rc == SQLITE_OK) {
    *result = &table->vtab.base;
  } else {
    table_disconnect(&table->vtab.base);
  }
  return rc;
}

static int table_create(sqlite3 *db, void *unused, int argc, const char *const *argv,
                        sqlite3_vtab **result, char **error) {
  (void)unused;
  return construct(db, argc, argv, true, result, error);
}

static int table_connect(sqlite3 *db, void *unused, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **error) {
  (void)unused;
  return construct(db, argc, argv, false, result, error);
}

static int table_destroy(sqlite3_vtab *vtab) {
  hb_store *store = store_of(vtab);
  store->drops++;
  int rc = hb_drop_watch_add(store);
  if (rc == SQLITE_OK) rc = hb_catalog_drop_tables(&store->site.catalog);
  return rc == SQLITE_OK ? table_disconnect(vtab) : result_of(vtab, rc);
}

static int table_rename(sqlite3_vtab *vtab, const char *name) {
  HB_TRY(check_name(name, &vtab->zErrMsg));
  hb_store *store = store_of(vtab);
  store->schema_changed = true;
  return result_of(vtab, hb_catalog_rename_tables(&store->site.catalog, name));
}

static int table_shadow_name(const char *suffix) {
  return hb_catalog_is_shadow_suffix(suffix);
}

static int table_integrity(sqlite3_vtab *vtab, const char *schema, const char *name, int flags,
                           char **finding) {
  (void)schema, (void)name, (void)flags;
  hb_store *store = store_of(vtab);
  int rc = hb_store_refresh(store);
  if (rc == SQLITE_OK) rc = hb_store_check(store);
  if (rc != SQLITE_CORRUPT_VTAB || !store->site.error) return result_of(vtab, rc);
  hb_site_pass_error(&store->site, rc, finding);
  return SQLITE_OK;
}

int hb_table_begin(sqlite3_vtab *vtab) {
  return result_of(vtab, hb_store_begin(store_of(vtab)));
}

int hb_table_sync(sqlite3_vtab *vtab) {
  return result_of(vtab, hb_store_sync(store_of(vtab)));
}

int hb_table_commit(sqlite3_vtab *vtab) {
  hb_store_commit(store_of(vtab));
  return SQLITE_OK;
}

int hb_table_rollback(sqlite3_vtab *vtab) {
  hb_store_roll_back(store_of(vtab));
  return SQLITE_OK;
}

int hb_table_savepoint(sqlite3_vtab *vtab, int level) {
  return hb_store_savepoint(store_of(vtab), level);
}

int hb_table_release(sqlite3_vtab *vtab, int level) {
  hb_store_release(store_of(vtab), level);
  return SQLITE_OK;
}

int hb_table_rollback_to(sqlite3_vtab *vtab, int level) {
  hb_store_roll_back_to(store_of(vtab), level);
  return SQLITE_OK;
}

/* SQLite 3.44 added xIntegrity. Built against an older header, we still offer it to newer hosts. */
#if SQLITE_VERSION_NUMBER >= 3044000
#define INTEGRITY_FIELD module.xIntegrity
#else
#define INTEGRITY_FIELD xIntegrity
#endif

static const struct {
  sqlite3_module module;
  int (*xIntegrity)(sqlite3_vtab *, const char *, const char *, int, char **);
} methods = {
    .module.iVersion = 4,
    .module.xCreate = table_create,
    .module.xConnect = table_connect,
    .module.xBestIndex = hb_plan_best_index,
    .module.xDisconnect = table_disconnect,
    .module.xDestroy = table_destroy,
    .module.xOpen = hb_cursor_open,
    .module.xClose = hb_cursor_close,
    .module.xFilter = hb_cursor_filter,
    .module.xNext = hb_cursor_next,
    .module.xEof = hb_cursor_eof,
    .module.xColumn = hb_cursor_column,
    .module.xUpdate = hb_table_update,
    .module.xBegin = hb_table_begin,
    .module.xSync = hb_table_sync,
    .module.xCommit = hb_table_commit,
    .module.xRollback = hb_table_rollback,
    .module.xRename = table_rename,
    .module.xSavepoint = hb_table_savepoint,
    .module.xRelease = hb_table_release,
    .module.xRollbackTo = hb_table_rollback_to,
    .module.xShadowName = table_shadow_name,
    .INTEGRITY_FIELD = table_integrity,
};

int hb_table_register(sqlite3 *db) {
  HB_TRY(hb_drop_watch_register(db));
  return sqlite3_create_module(db, "hbloom", &methods.module, NULL);
}
