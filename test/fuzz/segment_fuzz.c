/* libFuzzer target: the input is a segment file. Its checksums are put right, and it becomes the
 * newest run of a table that has others. */
#include "hash.h"
#include "os.h"
#include "subject.h"
#include "table.h"

#include <stdlib.h>
#include <unistd.h>

#define KEEP_ALL "INSERT INTO t(t, value) VALUES ('alter', 'family cf(versions=ALL)');"

/* A segment without column markers joins the table that keeps all versions, where it can be
 * searched by time. */
static sqlite3 *db, *with_few_versions, *with_all_versions;

static void add_seed_with(const char *options, const char *sql) {
  sqlite3 *source = open_database(":memory:");
  create_table(source, options);
  execute(source, sql);
  execute(source, "INSERT INTO t(t) VALUES ('flush')");
  hb_table_handle handle;
  char *error = NULL;
  require(source, hb_table_find_in(source, NULL, "t", &handle, &error) == SQLITE_OK);
  const hb_family *family = &handle.store->state.version->families[0];
  const hb_image *image = family->runs[family->count - 1].segments[0]->image;
  add_seed((hb_slice){image->memory, image->seal.size});
  hb_table_handle_close(&handle, SQLITE_OK, &error);
  sqlite3_close(source);
}

static sqlite3 *open_subject(const char *sql) {
  const char *temporary = getenv("TMPDIR");
  char *folder = sqlite3_mprintf("%s/hbloom-fuzz.XXXXXX", temporary ? temporary : "/tmp");
  require(NULL, folder && mkdtemp(folder));
  char *path = sqlite3_mprintf("%z/test.db", folder);
  db = open_database(path);
  sqlite3_free(path);
  /* Each block is then read into memory of its own, where the sanitizer can see its end. */
  execute(db, "SELECT hbloom_config('mmap', 'off');"
              "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF");
  create_table(db, "storage=database");
  execute(db, sql);
  return db;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  with_few_versions = open_subject("");
  with_all_versions = open_subject(KEEP_ALL);
  add_seed_with("block_size=200",
                KEEP_ALL "WITH n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 200)"
                         " INSERT INTO t SELECT 'wide', 'cf', 'qualifier3', i, NULL FROM n");
  add_seed_with("bloom=ROW", "");
  add_seed_with("bloom=NONE, block_size=40, delete_family_bloom=off", "");
  add_seed_with("bloom=ROWCOL, block_size=100, max_keys=6", "");
  add_seed_with("bloom=ROWPREFIX, prefix_length=2, block_size=1", "");
  add_seed_with("compression=LZ4", "");
  add_seed_with("compression=ZSTD", "");
  return 0;
}

static void seal_blocks(uint8_t *file, const hb_tail *tail) {
  uint8_t *table = file + (tail->block_table - file);
  for (size_t i = 0; i < tail->block_count; i++) {
    hb_block_entry entry = hb_tail_block(tail, i);
    entry.checksum = hb_checksum((hb_slice){file + entry.offset, entry.stored_size}, 0);
    memcpy(table + i * sizeof entry, &entry, sizeof entry);
  }
}

/* False if the tail is refused, or the manifest would refuse its summary. */
static bool seal(uint8_t *file, size_t size, hb_segment_record *record) {
  uint8_t *footer = file + size - HB_FOOTER_SIZE;
  uint64_t tail_size = hb_load64(footer);
  if (tail_size > size - HB_FOOTER_SIZE) return false;
  hb_slice bytes = {footer - tail_size, tail_size};
  hb_tail tail;
  bool sound = hb_tail_decode(&tail, bytes, (uint64_t)(bytes.data - file)) == SQLITE_OK &&
               hb_slice_compare(tail.summary.first_row, tail.summary.last_row) <= 0;
  if (sound) {
    seal_blocks(file, &tail);
    record->summary = tail.summary;
    record->seal = (hb_seal){size, tail_size, hb_checksum(bytes, 0)};
    hb_footer_encode(footer, tail_size, record->seal.tail_checksum);
  }
  hb_tail_free(&tail);
  return sound;
}

static void write_file(const hb_segment *segment, hb_slice bytes) {
  hb_site *site = segment->site;
  char *path = hb_segment_path(segment);
  int fd;
  require(db, path && hb_directory_create(&site->directory, path, &fd, &site->error) == SQLITE_OK &&
                  hb_os_write(fd, bytes.data, bytes.size) == SQLITE_OK &&
                  hb_os_close(fd) == SQLITE_OK);
  sqlite3_free(path);
}

/* As if the open transaction had flushed it; the rollback removes the file. */
static void add_run(hb_store *store, const hb_segment_record *record, hb_slice bytes) {
  hb_segment *segment = hb_segment_new(&store->site, record);
  hb_version *draft = hb_version_draft(store->state.version, hb_store_options(store));
  require(db, segment && draft);
  write_file(segment, bytes);
  hb_family *family = &draft->families[0];
  require(db, hb_segment_open(segment) == SQLITE_OK &&
                  hb_family_insert_run(family, family->count) == SQLITE_OK &&
                  hb_run_append(&family->runs[family->count - 1], segment) == SQLITE_OK);
  segment->unpublished_in = getpid();
  hb_segment_release(segment);
  hb_store_install(store, draft);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < HB_FOOTER_SIZE) return 0;
  uint8_t *file = memcpy(malloc(size), data, size);
  hb_segment_record record = {.id = 1, .number = 99, .owner = 1};
  if (seal(file, size, &record)) {
    db = record.summary.column_markers ? with_few_versions : with_all_versions;
    execute(db, "BEGIN; INSERT INTO t(t) VALUES ('reset-stats')");
    hb_table_handle handle;
    char *error = NULL;
    require(db, hb_table_find_in(db, NULL, "t", &handle, &error) == SQLITE_OK);
    add_run(handle.store, &record, (hb_slice){file, size});
    hb_table_handle_close(&handle, SQLITE_OK, &error);
    exercise(db, is_corruption);
    execute(db, "ROLLBACK");
  }
  free(file);
  return 0;
}
