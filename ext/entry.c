/* The extension's entry point: checks the host's version and registers everything. */
#include "base.h"
#include "functions.h"
#include "hbloom.h"
#include "hfile_sql.h"
#include "settings.h"
#include "table.h"
#include "view.h"

SQLITE_EXTENSION_INIT1

#define OLDEST_SQLITE "3.40.1"
#define OLDEST_SQLITE_NUMBER 3040001

static void version_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  (void)argv;
  sqlite3_result_text(context, HBLOOM_VERSION, -1, SQLITE_STATIC);
}

static int register_version(sqlite3 *db) {
  return sqlite3_create_function(db, "hbloom_version", 0,
                                 SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS, NULL,
                                 version_function, NULL, NULL);
}

/* Other threads may be calling through the API table, so it is not written again. It cannot serve
 * two copies of SQLite in one process. */
static int adopt_api(const sqlite3_api_routines *api, char **error) {
#ifdef SQLITE_CORE
  (void)api, (void)error;
#else
  hb_process_lock();
  bool other_copy = sqlite3_api && sqlite3_api->close != api->close;
  if (!other_copy && sqlite3_api != api) sqlite3_api = api;
  hb_process_unlock();
  if (other_copy) {
    *error = api->mprintf("another copy of SQLite in this process has loaded hbloom: give each its "
                          "own copy of the module's file");
    return SQLITE_ERROR;
  }
#endif
  return SQLITE_OK;
}

int sqlite3_hbloom_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  HB_TRY(adopt_api(api, error));
  if (sqlite3_libversion_number() < OLDEST_SQLITE_NUMBER) {
    return hb_fail(error, SQLITE_ERROR, "hbloom needs SQLite %s or later, and this is %s",
                   OLDEST_SQLITE, sqlite3_libversion());
  }
  int rc = register_version(db);
  /* A running statement, such as SELECT load_extension(), forbids only redefinition. */
  if (rc == SQLITE_BUSY) return SQLITE_OK;
  HB_TRY(rc);
  HB_TRY(hb_table_register(db));
  HB_TRY(hb_view_register(db));
  HB_TRY(hb_functions_register(db));
  HB_TRY(hb_backup_register(db));
  HB_TRY(hb_introspection_register(db));
  HB_TRY(hb_hfile_register(db));
  return SQLITE_OK;
}
