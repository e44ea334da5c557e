/* libFuzzer target: the input is a table's options. They are refused with a message, or else they
 * survive being stored, and a table that is altered to have them works. */
#include "hash.h"
#include "options.h"
#include "subject.h"

#include <stdlib.h>

#define REMEMBERED 65536
#define FEW_FAMILIES 8

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  static const char *const seeds[] = {
      "bloom=ROWCOL, error_rate=0.001, flush_size='4MB', storage=database",
      "family cf(bloom=ROWPREFIX, prefix_length=2, versions=ALL, ttl=86400), block_size=1 KB",
      "{NAME => 'a''b', BLOOMFILTER => 'ROW', VERSIONS => 3, MIN_VERSIONS => 1}, {NAME => \"c\"}",
      "max_keys=3 /* few */, max_fold=0, bloom_block_size=64, compression=LZ4 -- end",
  };
  for (size_t i = 0; i < HB_COUNT(seeds); i++)
    add_seed((hb_slice){(const uint8_t *)seeds[i], strlen(seeds[i])});
  return 0;
}

/* Returns a checksum of the stored form. */
static uint64_t check_stored_form(const hb_options *options) {
  hb_encoder first = {0}, second = {0};
  hb_options_encode(&first, options);
  hb_decoder decoder = {.rest = hb_buffer_slice(&first.bytes)};
  hb_options again;
  require(NULL, hb_options_decode(&decoder, &again) == SQLITE_OK);
  require(NULL, !decoder.failed && !decoder.rest.size);
  hb_options_encode(&second, &again);
  require(NULL, hb_slice_equal(hb_buffer_slice(&first.bytes), hb_buffer_slice(&second.bytes)));
  uint64_t checksum = hb_checksum(hb_buffer_slice(&first.bytes), 0);
  hb_options_free(&again);
  hb_buffer_free(&first.bytes);
  hb_buffer_free(&second.bytes);
  return checksum;
}

static bool no_error(int rc) {
  (void)rc;
  return false;
}

static void alter_table(const char *text) {
  sqlite3 *db = open_copy();
  char *sql = sqlite3_mprintf("INSERT INTO t(t, value) VALUES ('alter', %Q)", text);
  int rc = sqlite3_exec(db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  require(db, rc == SQLITE_OK || rc == SQLITE_ERROR);
  if (rc == SQLITE_OK) exercise(db, no_error);
  close_copy(db);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  /* Many texts mean the same, and the table is slow beside the parser. */
  static uint64_t tried[REMEMBERED];
  char *text = strndup((const char *)data, size);
  char *error = NULL;
  hb_options options;
  hb_options_init(&options);
  int rc = hb_options_parse(&options, text, &error);
  require(NULL, rc == SQLITE_OK ? !error : rc == SQLITE_ERROR && error);
  uint64_t meaning = rc == SQLITE_OK ? check_stored_form(&options) : 0;
  if (meaning && options.family_count <= FEW_FAMILIES && tried[meaning % REMEMBERED] != meaning) {
    tried[meaning % REMEMBERED] = meaning;
    alter_table(text);
  }
  hb_options_free(&options);
  sqlite3_free(error);
  free(text);
  return 0;
}
