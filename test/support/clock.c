/* Test module: set_clock(ms) stops the clock of every VFS, which is where hbloom reads the time. */
#include <sqlite3ext.h>
#include <stddef.h>

SQLITE_EXTENSION_INIT1

static const sqlite3_int64 UNIX_EPOCH_JULIAN_MS = 210866760000000;
static sqlite3_int64 stopped_at_ms;

static int stopped_time(sqlite3_vfs *vfs, sqlite3_int64 *julian_ms) {
  (void)vfs;
  *julian_ms = UNIX_EPOCH_JULIAN_MS + stopped_at_ms;
  return SQLITE_OK;
}

static void set_clock(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)context;
  (void)argc;
  stopped_at_ms = sqlite3_value_int64(argv[0]);
  for (sqlite3_vfs *vfs = sqlite3_vfs_find(NULL); vfs; vfs = vfs->pNext) {
    vfs->xCurrentTimeInt64 = stopped_time;
  }
}

__attribute__((visibility("default"))) int sqlite3_clock_init(sqlite3 *db, char **error,
                                                              const sqlite3_api_routines *api) {
  (void)error;
  SQLITE_EXTENSION_INIT2(api);
  int rc = sqlite3_create_function(db, "set_clock", 1, SQLITE_UTF8, NULL, set_clock, NULL, NULL);
  return rc == SQLITE_OK ? SQLITE_OK_LOAD_PERMANENTLY : rc;
}
