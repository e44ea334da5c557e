/* A virtual table that stores nothing: what SQL itself costs. */
#include "engine.h"

uint64_t floor_rows;

typedef struct {
  sqlite3_vtab_cursor base;
  uint64_t remaining;
} floor_cursor;

static void *zeroed(size_t size) {
  void *memory = sqlite3_malloc64(size);
  return memory ? memset(memory, 0, size) : NULL;
}

static int floor_connect(sqlite3 *db, void *context, int argc, const char *const *argv,
                         sqlite3_vtab **table, char **error) {
  (void)context, (void)argc, (void)argv, (void)error;
  int rc = sqlite3_declare_vtab(
      db, "CREATE TABLE x(row TEXT, family TEXT, qualifier TEXT, ts INTEGER, value)");
  if (rc != SQLITE_OK) return rc;
  *table = zeroed(sizeof **table);
  return *table ? SQLITE_OK : SQLITE_NOMEM;
}

static int floor_disconnect(sqlite3_vtab *table) {
  sqlite3_free(table);
  return SQLITE_OK;
}

static int floor_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
  (void)table;
  int used = 0;
  for (int i = 0; i < info->nConstraint; i++) {
    if (!info->aConstraint[i].usable) continue;
    info->aConstraintUsage[i].argvIndex = ++used;
    info->aConstraintUsage[i].omit = 1;
    sqlite3_vtab_in(info, i, 1);
  }
  info->estimatedCost = 1e6 / (1 + 1000 * used);
  return SQLITE_OK;
}

static int floor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor) {
  (void)table;
  *cursor = zeroed(sizeof(floor_cursor));
  return *cursor ? SQLITE_OK : SQLITE_NOMEM;
}

static int floor_close(sqlite3_vtab_cursor *cursor) {
  sqlite3_free(cursor);
  return SQLITE_OK;
}

static int floor_filter(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan, (void)plan_text, (void)argc, (void)argv;
  ((floor_cursor *)cursor)->remaining = floor_rows;
  return SQLITE_OK;
}

static int floor_next(sqlite3_vtab_cursor *cursor) {
  ((floor_cursor *)cursor)->remaining--;
  return SQLITE_OK;
}

static int floor_eof(sqlite3_vtab_cursor *cursor) {
  return ((floor_cursor *)cursor)->remaining == 0;
}

static int floor_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column) {
  (void)cursor;
  static const int sizes[] = {20, 2, 6, 0, 32};
  sqlite3_result_text(context, "0123456789abcdef0123456789abcdef", sizes[column], SQLITE_TRANSIENT);
  return SQLITE_OK;
}

static int floor_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid) {
  *rowid = (sqlite3_int64)((floor_cursor *)cursor)->remaining;
  return SQLITE_OK;
}

static int floor_update(sqlite3_vtab *table, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  (void)table, (void)argc, (void)argv;
  *rowid = 0;
  return SQLITE_OK;
}

const sqlite3_module floor_module = {
    .xCreate = floor_connect,
    .xConnect = floor_connect,
    .xBestIndex = floor_best_index,
    .xDisconnect = floor_disconnect,
    .xDestroy = floor_disconnect,
    .xOpen = floor_open,
    .xClose = floor_close,
    .xFilter = floor_filter,
    .xNext = floor_next,
    .xEof = floor_eof,
    .xColumn = floor_column,
    .xRowid = floor_rowid,
    .xUpdate = floor_update,
};
