/* libFuzzer target: the input is a manifest's body. It is given a good checksum and a log to match,
 * in a database whose mirror has the segments that the seed names. */
#include "hash.h"
#include "subject.h"

enum { END_RECORD = 2, CHECKSUM_AT = 16, HEADER_SIZE = 24 };

static uint8_t header[HEADER_SIZE];
static int64_t table_id;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  sqlite3 *db = open_copy();
  hb_buffer manifest = {0};
  table_id = fetch_blob(db, "SELECT id, data FROM t_manifest", &manifest);
  memcpy(header, manifest.data, sizeof header);
  add_seed((hb_slice){manifest.data + HEADER_SIZE, manifest.size - HEADER_SIZE});
  hb_buffer_free(&manifest);
  close_copy(db);
  return 0;
}

static void store_manifest(sqlite3 *db, hb_slice body) {
  uint64_t checksum = hb_checksum(body, (uint64_t)table_id);
  hb_store64(header + CHECKSUM_AT, checksum);
  hb_encoder manifest = {0};
  hb_encode_raw(&manifest, header, sizeof header);
  hb_encode_raw(&manifest, body.data, body.size);
  store_blob(db, "REPLACE INTO t_manifest VALUES (?, ?)", table_id,
             hb_buffer_slice(&manifest.bytes));
  hb_buffer_free(&manifest.bytes);

  uint8_t end[18] = {[8] = END_RECORD};
  hb_store64(end + 9, checksum);
  hb_store64(end, hb_checksum((hb_slice){end + 8, sizeof end - 8}, hb_load64(body.data)));
  execute(db, "DELETE FROM t_log");
  store_blob(db, "INSERT INTO t_log VALUES (?, ?)", 0, (hb_slice){end, sizeof end});
}

/* A manifest may claim a segment larger than memory, or rows of another type. */
static bool is_allowed(int rc) {
  return is_corruption(rc) || rc == SQLITE_NOMEM || rc == SQLITE_MISMATCH;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 8) return 0;
  sqlite3 *db = open_copy();
  store_manifest(db, (hb_slice){data, size});
  int rc = sqlite3_exec(db, "SELECT * FROM hbloom_stats('t')", NULL, NULL, NULL);
  require(db, rc == SQLITE_OK || is_corruption(rc));
  if (rc == SQLITE_OK) exercise(db, is_allowed);
  execute(db, "DROP TABLE t");
  close_copy(db);
  return 0;
}
