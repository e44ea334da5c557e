/* Test module: checksum(bytes, seed) is the format's hash, with seed and result as eight stored
 * bytes, so that a test can forge what hbloom will accept as intact. */
#include <sqlite3ext.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

SQLITE_EXTENSION_INIT1

static void checksum(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  XXH64_hash_t word = 0;
  if (sqlite3_value_bytes(argv[1]) == sizeof word)
    memcpy(&word, sqlite3_value_blob(argv[1]), sizeof word);
  const void *bytes = sqlite3_value_blob(argv[0]);
  word = XXH3_64bits_withSeed(bytes ? bytes : "", (size_t)sqlite3_value_bytes(argv[0]), word);
  sqlite3_result_blob(context, &word, sizeof word, SQLITE_TRANSIENT);
}

__attribute__((visibility("default"))) int sqlite3_checksum_init(sqlite3 *db, char **error,
                                                                 const sqlite3_api_routines *api) {
  (void)error;
  SQLITE_EXTENSION_INIT2(api);
  return sqlite3_create_function(db, "checksum", 2, SQLITE_UTF8, NULL, checksum, NULL, NULL);
}
