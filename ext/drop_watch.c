#include "drop_watch.h"

#include "shared_store.h"

#define MODULE_NAME "hbloom_dropped"
#define STORE_POINTER "hbloom-store"

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
  hb_store **stores;
  size_t count, capacity;
} watch;

static int watch_connect(sqlite3 *db, void *unused, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **error) {
  (void)unused, (void)argc, (void)argv, (void)error;
  HB_TRY(sqlite3_declare_vtab(db, "CREATE TABLE x(hbloom_store)"));
  HB_TRY(sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY));
  watch *w = hb_zalloc(sizeof *w);
  if (!w) return SQLITE_NOMEM;
  w->db = db;
  *result = &w->base;
  return SQLITE_OK;
}

static int watch_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(((watch *)vtab)->stores);
  sqlite3_free(vtab);
  return SQLITE_OK;
}

static int refuse(sqlite3_vtab *vtab) {
  return hb_fail(&vtab->zErrMsg, SQLITE_ERROR, MODULE_NAME " is for hbloom's own use");
}

static int watch_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  (void)info;
  return refuse(vtab);
}

static int watch_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  watch *w = (watch *)vtab;
  hb_store *store = argc == 3 ? sqlite3_value_pointer(argv[2], STORE_POINTER) : NULL;
  if (!store) return refuse(vtab);
  *rowid = sqlite3_last_insert_rowid(w->db);
  HB_TRY(hb_array_reserve(&w->stores, &w->capacity, w->count + 1, sizeof(hb_store *)));
  HB_TRY(hb_site_pass_error(&store->site, hb_store_begin_drop(store), &vtab->zErrMsg));
  hb_shared_store_retain(store);
  w->stores[w->count++] = store;
  return SQLITE_OK;
}

static int watch_begin(sqlite3_vtab *vtab) {
  (void)vtab; /* having this method is what enrols the table */
  return SQLITE_OK;
}

static int watch_sync(sqlite3_vtab *vtab) {
  watch *w = (watch *)vtab;
  for (size_t i = 0; i < w->count; i++)
    HB_TRY(hb_site_pass_error(&w->stores[i]->site, hb_store_sync(w->stores[i]), &vtab->zErrMsg));
  return SQLITE_OK;
}

static int end_all(watch *w, void (*end)(hb_store *store)) {
  for (size_t i = 0; i < w->count; i++) {
    end(w->stores[i]);
    hb_shared_store_release(w->stores[i]);
  }
  w->count = 0;
  return SQLITE_OK;
}

static int watch_commit(sqlite3_vtab *vtab) {
  return end_all((watch *)vtab, hb_store_commit);
}

static int watch_rollback(sqlite3_vtab *vtab) {
  return end_all((watch *)vtab, hb_store_roll_back);
}

static int watch_savepoint(sqlite3_vtab *vtab, int level) {
  watch *w = (watch *)vtab;
  for (size_t i = 0; i < w->count; i++)
    HB_TRY(hb_store_savepoint(w->stores[i], level));
  return SQLITE_OK;
}

static int tell_all(watch *w, void (*tell)(hb_store *store, int level), int level) {
  for (size_t i = 0; i < w->count; i++)
    tell(w->stores[i], level);
  return SQLITE_OK;
}

static int watch_release(sqlite3_vtab *vtab, int level) {
  return tell_all((watch *)vtab, hb_store_release, level);
}

static int watch_rollback_to(sqlite3_vtab *vtab, int level) {
  return tell_all((watch *)vtab, hb_store_roll_back_to, level);
}

static const sqlite3_module watch_module = {
    .iVersion = 2,
    .xConnect = watch_connect,
    .xBestIndex = watch_best_index,
    .xDisconnect = watch_disconnect,
    .xUpdate = watch_update,
    .xBegin = watch_begin,
    .xSync = watch_sync,
    .xCommit = watch_commit,
    .xRollback = watch_rollback,
    .xSavepoint = watch_savepoint,
    .xRelease = watch_release,
    .xRollbackTo = watch_rollback_to,
};

int hb_drop_watch_register(sqlite3 *db) {
  return sqlite3_create_module(db, MODULE_NAME, &watch_module, NULL);
}

int hb_drop_watch_add(hb_store *store) {
  sqlite3_stmt *statement;
  int rc = sqlite3_prepare_v2(store->site.catalog.db,
                              "INSERT INTO main." MODULE_NAME "(hbloom_store) VALUES (?)", -1,
                              &statement, NULL);
  if (rc == SQLITE_OK) rc = sqlite3_bind_pointer(statement, 1, store, STORE_POINTER, NULL);
  if (rc == SQLITE_OK) rc = sqlite3_step(statement);
  sqlite3_finalize(statement);
  if (rc == SQLITE_DONE) return SQLITE_OK;
  /* The watch lives in the main database, which may be read-only or locked. Without it, files wait
   * for a later sweep, but uncommitted cells could not be brought back. */
  bool unavailable = (rc & 0xff) == SQLITE_READONLY || (rc & 0xff) == SQLITE_BUSY;
  if (!unavailable) return rc;
  if (hb_store_has_changes(store)) return SQLITE_LOCKED;
  hb_store_roll_back(store);
  return SQLITE_OK;
}
