/* Test module: load_counted(path) loads hbloom with an API table whose allocators count their
 * calls, and allocations() returns the count. SQLite's own allocations are left out. */
#include <dlfcn.h>
#include <sqlite3ext.h>
#include <stddef.h>

SQLITE_EXTENSION_INIT1

static sqlite3_api_routines counting_api;
static _Atomic sqlite3_int64 allocation_count;

static void *counted_realloc64(void *memory, sqlite3_uint64 size) {
  allocation_count++;
  return sqlite3_realloc64(memory, size);
}

static void *counted_realloc(void *memory, int size) {
  return counted_realloc64(memory, (sqlite3_uint64)size);
}

static void *counted_malloc64(sqlite3_uint64 size) {
  return counted_realloc64(NULL, size);
}

static void *counted_malloc(int size) {
  return counted_realloc(NULL, size);
}

static sqlite3_value *counted_value_dup(const sqlite3_value *value) {
  allocation_count++;
  return sqlite3_value_dup(value);
}

static void load_counted(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  void *library = dlopen((const char *)sqlite3_value_text(argv[0]), RTLD_NOW);
  sqlite3_loadext_entry init =
      library ? (sqlite3_loadext_entry)dlsym(library, "sqlite3_hbloom_init") : NULL;
  if (!init) {
    sqlite3_result_error(context, dlerror(), -1);
    return;
  }
  counting_api = *sqlite3_api;
  counting_api.malloc = counted_malloc;
  counting_api.malloc64 = counted_malloc64;
  counting_api.realloc = counted_realloc;
  counting_api.realloc64 = counted_realloc64;
  counting_api.value_dup = counted_value_dup;
  char *error = NULL;
  sqlite3_result_int(context, init(sqlite3_context_db_handle(context), &error, &counting_api));
  sqlite3_free(error);
}

static void allocations(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  (void)argv;
  sqlite3_result_int64(context, allocation_count);
}

__attribute__((visibility("default"))) int
sqlite3_allocations_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
  (void)error;
  SQLITE_EXTENSION_INIT2(api);
  int rc =
      sqlite3_create_function(db, "load_counted", 1, SQLITE_UTF8, NULL, load_counted, NULL, NULL);
  if (rc == SQLITE_OK)
    rc = sqlite3_create_function(db, "allocations", 0, SQLITE_UTF8, NULL, allocations, NULL, NULL);
  return rc == SQLITE_OK ? SQLITE_OK_LOAD_PERMANENTLY : rc;
}
