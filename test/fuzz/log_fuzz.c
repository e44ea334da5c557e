/* libFuzzer target: the input is log records, each a two-byte size and what follows a record's
 * checksum. They are chained with good checksums, and closed by a sound end record unless the last
 * of them is an end record itself. */
#include "hash.h"
#include "subject.h"

enum { END_RECORD = 2, MANIFEST_CHECKSUM_AT = 16, LOG_SEED_AT = 24 };

static uint64_t manifest_checksum, log_seed;

/* Adds a seed of the first `count` records. */
static void add_seed_of(sqlite3 *db, int count) {
  hb_encoder input = {0};
  hb_buffer record = {0};
  for (int position = 0; position < count; position++) {
    char sql[100];
    sqlite3_snprintf(sizeof sql, sql, "SELECT 0, substr(data, 9) FROM t_log WHERE position = %d",
                     position);
    fetch_blob(db, sql, &record);
    hb_encode_raw(&input, &(uint16_t){(uint16_t)record.size}, 2);
    hb_encode_raw(&input, record.data, record.size);
  }
  add_seed(hb_buffer_slice(&input.bytes));
  hb_buffer_free(&input.bytes);
  hb_buffer_free(&record);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  sqlite3 *db = open_copy();
  hb_buffer manifest = {0};
  int64_t records =
      fetch_blob(db, "SELECT (SELECT count(*) FROM t_log), data FROM t_manifest", &manifest);
  manifest_checksum = hb_load64(manifest.data + MANIFEST_CHECKSUM_AT);
  log_seed = hb_load64(manifest.data + LOG_SEED_AT);
  hb_buffer_free(&manifest);
  for (int count = 1; count <= records; count++)
    add_seed_of(db, count);
  close_copy(db);
  return 0;
}

/* Returns the record's checksum. */
static uint64_t store_record(sqlite3 *db, int64_t position, uint64_t chain, hb_slice body) {
  hb_encoder record = {0};
  uint64_t checksum = hb_checksum(body, chain);
  hb_encode_u64(&record, checksum);
  hb_encode_raw(&record, body.data, body.size);
  store_blob(db, "INSERT INTO t_log VALUES (?, ?)", position, hb_buffer_slice(&record.bytes));
  hb_buffer_free(&record.bytes);
  return checksum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  sqlite3 *db = open_copy();
  execute(db, "BEGIN; DELETE FROM t_log");
  hb_decoder input = {.rest = {data, size}};
  uint64_t chain = log_seed;
  int64_t position = 0;
  bool ended = false;
  while (input.rest.size >= 2) {
    size_t wanted = hb_load16(hb_decode_raw(&input, 2).data);
    hb_slice body = hb_decode_raw(&input, HB_MIN(wanted, input.rest.size));
    chain = store_record(db, position++, chain, body);
    ended = body.size && body.data[0] == END_RECORD;
  }
  uint8_t end[10] = {END_RECORD};
  hb_store64(end + 1, manifest_checksum);
  if (!ended) store_record(db, position, chain, (hb_slice){end, sizeof end});
  execute(db, "COMMIT");
  int rc = sqlite3_exec(db, "SELECT * FROM t LIMIT 1", NULL, NULL, NULL);
  require(db, rc == SQLITE_OK || is_corruption(rc));
  if (rc == SQLITE_OK) exercise(db, is_corruption);
  close_copy(db);
  return 0;
}
