/* hbloom_backup(path [, schema]): copies a database and its segment files from one snapshot.
 *
 * The files go first and the pages last, in one transaction, so a backup that is cut short is an
 * empty database and never part of one. */
#include "direct_call.h"
#include "functions.h"
#include "table.h"

#define COPY_SIZE ((size_t)2 << 20)
#define PAGES_PER_STEP 1024

typedef struct {
  hb_catalog source;
  sqlite3_stmt *snapshot; /* stays on its one row, which keeps a read transaction open */
  hb_directory target;
  bool claimed; /* the target is ours, to be removed after a failure */
  int64_t files;
  hb_buffer scratch;
  char *error;
} backup;

static int fail_like(backup *b, sqlite3 *db) {
  return hb_fail(&b->error, sqlite3_extended_errcode(db), "%s", sqlite3_errmsg(db));
}

static int take_snapshot(backup *b, sqlite3 *db, const char *schema) {
  int state = sqlite3_txn_state(db, schema);
  if (state < 0) return hb_fail(&b->error, SQLITE_ERROR, "unknown database %s", schema);
  if (state == SQLITE_TXN_WRITE)
    return hb_fail(&b->error, SQLITE_ERROR, "cannot copy uncommitted changes: commit first");
  HB_TRY(hb_catalog_open(&b->source, db, schema, "", &b->error));
  char *sql = sqlite3_mprintf("SELECT count(*) FROM \"%w\".sqlite_schema", schema);
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v2(db, sql, -1, &b->snapshot, NULL);
  sqlite3_free(sql);
  return rc == SQLITE_OK && sqlite3_step(b->snapshot) == SQLITE_ROW ? SQLITE_OK : fail_like(b, db);
}

/* A directory with no database may be all that is left of one, or belong to one that was moved. */
static int refuse_occupied(void *context, const char *name) {
  backup *b = context;
  if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return SQLITE_OK;
  return hb_fail(&b->error, SQLITE_CANTOPEN, "%s already holds files", b->target.path);
}

static int claim_target(backup *b, const char *path) {
  /* With a directory in front, SQLite cannot take the path for a URI or for ":memory:". */
  char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
  int rc = plain ? hb_directory_beside(&b->target, plain) : SQLITE_NOMEM;
  sqlite3_free(plain);
  HB_TRY(rc);
  HB_TRY(hb_os_list(b->target.path, refuse_occupied, b));
  hb_file_info like;
  const char *original = sqlite3_db_filename(b->source.db, b->source.schema);
  if (!original || hb_os_inspect(original, &like) != SQLITE_OK)
    like = (hb_file_info){.mode = 0600, .user = (uid_t)-1, .group = (gid_t)-1};
  int fd;
  HB_TRY(hb_os_fail(&b->error, hb_os_create(b->target.database, &like, &fd), "create", path));
  b->claimed = true;
  return hb_os_fail(&b->error, hb_os_close(fd), "create", path);
}

static int copy_bytes(backup *b, hb_segment *segment, int fd, const char *path) {
  uint64_t size = segment->record.seal.size;
  for (uint64_t offset = 0; offset < size; offset += COPY_SIZE) {
    hb_slice bytes;
    HB_TRY(hb_catalog_check_interrupt(&b->source));
    HB_TRY(hb_segment_read(segment, offset, HB_MIN(size - offset, COPY_SIZE), &b->scratch, &bytes));
    HB_TRY(hb_os_fail(&b->error, hb_os_write(fd, bytes.data, bytes.size), "write", path));
  }
  return SQLITE_OK;
}

static int copy_file(backup *b, hb_segment *segment, const char *path) {
  int fd;
  HB_TRY(hb_directory_create(&b->target, path, &fd, &b->error));
  int rc = copy_bytes(b, segment, fd, path);
  int closed = hb_os_close(fd);
  HB_TRY(rc);
  HB_TRY(hb_os_fail(&b->error, closed, "write", path));
  b->files++;
  return hb_os_fail(&b->error, hb_os_sync(path), "sync", path);
}

/* A segment that is read from its mirror travels with the database's pages. */
static int copy_segment(backup *b, hb_segment *segment) {
  HB_TRY(hb_segment_open(segment));
  if (segment->image->path) HB_TRY(hb_segment_verify(segment));
  if (!segment->image->path) return SQLITE_OK;
  char *path = hb_directory_path(&b->target, hb_segment_file_name(segment));
  int rc = path ? copy_file(b, segment, path) : SQLITE_NOMEM;
  sqlite3_free(path);
  return rc;
}

static int copy_segments(backup *b, hb_store *store) {
  int rc = SQLITE_OK;
  store->site.maintaining = true;
  hb_segment_walk walk = {.version = store->state.version};
  for (hb_segment *segment; rc == SQLITE_OK && (segment = hb_segment_walk_next(&walk));)
    rc = copy_segment(b, segment);
  store->site.maintaining = false;
  return rc;
}

static int copy_table(void *context, const char *name, uint64_t id) {
  (void)id;
  backup *b = context;
  hb_table_handle handle;
  int rc = hb_table_find_in(b->source.db, b->source.schema, name, &handle, &b->error);
  if (rc == SQLITE_OK) rc = copy_segments(b, handle.store);
  return hb_table_handle_close(&handle, rc, &b->error);
}

static int copy_pages_to(backup *b, sqlite3 *target) {
  /* EXTRA also syncs the journal's removal, without which a power cut could undo the backup. */
  if (sqlite3_exec(target, "PRAGMA synchronous = EXTRA", NULL, NULL, NULL) != SQLITE_OK)
    return fail_like(b, target);
  sqlite3_backup *pages = sqlite3_backup_init(target, "main", b->source.db, b->source.schema);
  if (!pages) return fail_like(b, target);
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK) {
    rc = hb_catalog_check_interrupt(&b->source);
    if (rc == SQLITE_OK) rc = sqlite3_backup_step(pages, PAGES_PER_STEP);
  }
  int finished = sqlite3_backup_finish(pages);
  if (rc == SQLITE_DONE) rc = finished;
  if (rc == SQLITE_OK) return rc;
  return hb_fail(&b->error, rc, "cannot write %s: %s", b->target.database, sqlite3_errstr(rc));
}

static int copy_pages(backup *b) {
  sqlite3 *target;
  int rc = sqlite3_open_v2(b->target.database, &target, SQLITE_OPEN_READWRITE, NULL);
  rc = rc == SQLITE_OK ? copy_pages_to(b, target) : fail_like(b, target);
  sqlite3_close(target);
  return rc;
}

static int remove_file(void *context, const char *text) {
  hb_file_name name;
  if (hb_file_name_parse(text, &name)) hb_directory_remove(context, name);
  return SQLITE_OK;
}

static void remove_target(hb_directory *target) {
  hb_os_remove(target->database);
  hb_os_remove_joined(target->database, "-journal");
  hb_os_list(target->path, remove_file, target);
  hb_os_remove_empty_directory(target->path);
}

static int read_name(backup *b, sqlite3_value *value, const char *what, const char **name) {
  bool is_text = sqlite3_value_type(value) == SQLITE_TEXT;
  *name = is_text ? (const char *)sqlite3_value_text(value) : "";
  if (!*name) return SQLITE_NOMEM;
  if (**name && strlen(*name) == (size_t)sqlite3_value_bytes(value)) return SQLITE_OK;
  return hb_fail(&b->error, SQLITE_ERROR, "the %s must be text, not empty and free of NUL", what);
}

static int run(backup *b, sqlite3 *db, int argc, sqlite3_value **argv) {
  const char *path;
  const char *schema = "main";
  HB_TRY(hb_require_direct_call(db, "hbloom_backup", &b->error));
  HB_TRY(read_name(b, argv[0], "path", &path));
  if (argc > 1) HB_TRY(read_name(b, argv[1], "schema's name", &schema));
  HB_TRY(take_snapshot(b, db, schema));
  HB_TRY(claim_target(b, path));
  HB_TRY(hb_catalog_list_tables(&b->source, copy_table, b));
  if (b->files) HB_TRY(hb_directory_sync(&b->target, &b->error));
  return copy_pages(b);
}

static void backup_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  backup b = {0};
  int rc = run(&b, sqlite3_context_db_handle(context), argc, argv);
  if (rc == SQLITE_OK) {
    sqlite3_result_int64(context, b.files);
  } else {
    if (b.claimed) remove_target(&b.target);
    hb_result_failure(context, rc,
                      sqlite3_mprintf("hbloom_backup: %s", b.error ? b.error : sqlite3_errstr(rc)));
  }
  sqlite3_finalize(b.snapshot);
  hb_catalog_close(&b.source);
  hb_directory_close(&b.target);
  hb_buffer_free(&b.scratch);
  sqlite3_free(b.error);
}

int hb_backup_register(sqlite3 *db) {
  for (int arguments = 1; arguments <= 2; arguments++) {
    HB_TRY(sqlite3_create_function(db, "hbloom_backup", arguments, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   NULL, backup_function, NULL, NULL));
  }
  return SQLITE_OK;
}
