/* hfile_cells(path): every cell and marker, one file after another. */
#include "hfile/cursor.h"
#include "hfile/listing.h"
#include "hfile_sql.h"

#include <libdeflate.h>

#define SCHEMA                                                                                     \
  "CREATE TABLE x(row TEXT, family TEXT, qualifier TEXT, ts INTEGER, type TEXT, value BLOB,"       \
  " seq INTEGER, tags BLOB, file TEXT, path HIDDEN)"

enum { ROW, FAMILY, QUALIFIER, TS, TYPE, VALUE, SEQ, TAGS, FILE_PATH, PATH };

typedef struct {
  hb_hfile_sql_cursor sql;
  hb_hfile_listing listing;
  size_t next_file;
  hb_hfile_cursor cells;
  sqlite3_int64 rowid;
} cells_cursor;

static int cells_plan(sqlite3_vtab *table, sqlite3_index_info *plan) {
  (void)table;
  int argc = 0;
  HB_TRY(hb_hfile_sql_plan_argument(plan, PATH, &argc));
  plan->estimatedRows = 1000000;
  if (argc) plan->estimatedCost = (double)plan->estimatedRows;
  return SQLITE_OK;
}

static int cells_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
  (void)table;
  *result = hb_zalloc(sizeof(cells_cursor));
  return *result ? SQLITE_OK : SQLITE_NOMEM;
}

static void close_file(cells_cursor *cursor) {
  hb_hfile_cursor_free(&cursor->cells);
  hb_hfile_close(cursor->cells.file);
  cursor->cells.file = NULL;
}

static int cells_close(sqlite3_vtab_cursor *base) {
  cells_cursor *cursor = (cells_cursor *)base;
  close_file(cursor);
  hb_hfile_listing_free(&cursor->listing);
  hb_hfile_context_free(&cursor->sql.context);
  sqlite3_free(cursor->sql.path);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* Moves to the first cell of the next file that has one. */
static int open_next_file(cells_cursor *cursor) {
  while (!cursor->cells.valid && cursor->next_file < cursor->listing.count) {
    close_file(cursor);
    HB_TRY(hb_hfile_open(&cursor->sql.context, cursor->listing.paths[cursor->next_file++],
                         &cursor->cells.file));
    HB_TRY(hb_hfile_cursor_seek(&cursor->cells, NULL));
  }
  return SQLITE_OK;
}

static int start(cells_cursor *cursor, sqlite3_value *argument) {
  close_file(cursor);
  hb_hfile_listing_free(&cursor->listing);
  cursor->next_file = 0;
  HB_TRY(hb_hfile_sql_set_path(&cursor->sql, argument));
  const char *path = cursor->sql.path;
  /* SQLite tells the rows of `path = a OR path = b` apart by rowid. */
  cursor->rowid = (sqlite3_int64)libdeflate_crc32(0, path, strlen(path)) << 30;
  HB_TRY(hb_hfile_list(path, &cursor->listing, &cursor->sql.context.error));
  return open_next_file(cursor);
}

static int cells_filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  (void)plan_number;
  (void)plan_text;
  cells_cursor *cursor = (cells_cursor *)base;
  return hb_hfile_sql_report(&cursor->sql, start(cursor, argc ? argv[0] : NULL));
}

static int cells_next(sqlite3_vtab_cursor *base) {
  cells_cursor *cursor = (cells_cursor *)base;
  cursor->rowid++;
  int rc = hb_hfile_cursor_next(&cursor->cells);
  if (HB_UNLIKELY(rc == SQLITE_OK && !cursor->cells.valid)) rc = open_next_file(cursor);
  return hb_hfile_sql_report(&cursor->sql, rc);
}

static int cells_eof(sqlite3_vtab_cursor *base) {
  return !((cells_cursor *)base)->cells.valid;
}

static int cells_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  cells_cursor *cursor = (cells_cursor *)base;
  const hb_hfile_cell *cell = &cursor->cells.decoder.cell;
  switch (column) {
  case ROW:
    hb_hfile_sql_result_key(context, cell->key.row);
    break;
  case FAMILY:
    hb_hfile_sql_result_key(context, cell->key.family);
    break;
  case QUALIFIER:
    hb_hfile_sql_result_key(context, cell->key.qualifier);
    break;
  case TS:
    sqlite3_result_int64(context, cell->key.ts);
    break;
  case TYPE:
    sqlite3_result_text(context, hb_hfile_type_name(cell->key.type), -1, SQLITE_STATIC);
    break;
  case VALUE:
    return hb_hfile_sql_report(&cursor->sql,
                               hb_hfile_sql_result_value(context, cursor->cells.file, cell));
  case SEQ:
    sqlite3_result_int64(context, cell->sequence);
    break;
  case TAGS:
    if (cell->tags.size) hb_hfile_sql_result_blob(context, cell->tags);
    break;
  default:
    sqlite3_result_text(context, column == PATH ? cursor->sql.path : cursor->cells.file->path, -1,
                        SQLITE_TRANSIENT);
  }
  return SQLITE_OK;
}

static int cells_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  *rowid = ((cells_cursor *)base)->rowid;
  return SQLITE_OK;
}

int hb_hfile_cells_register(sqlite3 *db) {
  static const sqlite3_module module = {
      .xConnect = hb_hfile_sql_connect,
      .xDisconnect = hb_hfile_sql_disconnect,
      .xBestIndex = cells_plan,
      .xOpen = cells_open,
      .xClose = cells_close,
      .xFilter = cells_filter,
      .xNext = cells_next,
      .xEof = cells_eof,
      .xColumn = cells_column,
      .xRowid = cells_rowid,
  };
  return sqlite3_create_module(db, "hfile_cells", &module, SCHEMA);
}
