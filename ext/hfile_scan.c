/* hfile_scan(path [, versions]): the live cells of some files, merged. */
#include "hfile_keys.h"
#include "hfile_sql.h"

#define SCHEMA                                                                                     \
  "CREATE TABLE x(row TEXT, family TEXT, qualifier TEXT, ts INTEGER, value, path HIDDEN,"          \
  " versions HIDDEN, PRIMARY KEY(row, family, qualifier, ts, path, versions)) WITHOUT ROWID"

enum { ROW, FAMILY, QUALIFIER, TS, VALUE, PATH, VERSIONS };

/* A plan's number says which arguments lead xFilter's values. Its text has two letters for each
 * further value: the column, then the hb_hfile_key_test. */
enum { HAS_PATH = 1, HAS_VERSIONS = 2 };
enum { ON_ROW = 'r', ON_QUALIFIER = 'q' };

typedef struct {
  hb_hfile_sql_cursor sql;
  hb_hfile_scan scan;
  bool files_open;
  hb_hfile_sql_host host;
  sqlite3_value *versions; /* as given, or NULL */
  hb_hfile_keys rows;
  hb_hfile_keys qualifiers;
} scan_cursor;

static sqlite3_int64 narrowed(sqlite3_int64 cells, bool on_row, hb_hfile_key_test test) {
  if (!on_row) return cells / 2 + 1;
  if (test == HB_HFILE_KEY_EQUAL) return HB_MIN(cells, 10);
  return test == HB_HFILE_KEY_IN ? HB_MIN(cells, 100) : cells / 8 + 1;
}

static int scan_plan(sqlite3_vtab *table, sqlite3_index_info *plan) {
  (void)table;
  int argc = 0;
  HB_TRY(hb_hfile_sql_plan_argument(plan, PATH, &argc));
  if (!argc) return SQLITE_OK;
  HB_TRY(hb_hfile_sql_plan_argument(plan, VERSIONS, &argc));
  plan->idxNum = argc == 2 ? HAS_PATH | HAS_VERSIONS : HAS_PATH;
  char *text = plan->idxStr = hb_zalloc(2 * (size_t)plan->nConstraint + 1);
  if (!text) return SQLITE_NOMEM;
  plan->needToFreeIdxStr = true;
  plan->estimatedRows = 1000000;
  for (int i = 0; i < plan->nConstraint; i++) {
    int column = plan->aConstraint[i].iColumn;
    if (column != ROW && column != QUALIFIER) continue;
    hb_hfile_key_test test = hb_hfile_keys_plan(plan, i);
    if (test == HB_HFILE_KEY_UNUSABLE) continue;
    plan->aConstraintUsage[i].argvIndex = ++argc;
    *text++ = column == ROW ? ON_ROW : ON_QUALIFIER;
    *text++ = (char)test;
    plan->estimatedRows = narrowed(plan->estimatedRows, column == ROW, test);
  }
  plan->estimatedCost = 100 + (double)plan->estimatedRows;
  return SQLITE_OK;
}

static int scan_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
  (void)table;
  *result = hb_zalloc(sizeof(scan_cursor));
  return *result ? SQLITE_OK : SQLITE_NOMEM;
}

static int scan_close(sqlite3_vtab_cursor *base) {
  scan_cursor *cursor = (scan_cursor *)base;
  hb_hfile_scan_close(&cursor->scan);
  hb_hfile_keys_free(&cursor->rows);
  hb_hfile_keys_free(&cursor->qualifiers);
  hb_hfile_context_free(&cursor->sql.context);
  sqlite3_value_free(cursor->versions);
  sqlite3_free(cursor->sql.path);
  sqlite3_free(cursor);
  return SQLITE_OK;
}

/* The inner table of a join keeps its files open from one lookup to the next. */
static int open_files(scan_cursor *cursor, sqlite3_value *argument) {
  const char *path;
  HB_TRY(hb_hfile_sql_path(argument, &path, &cursor->sql.context.error));
  if (cursor->files_open && strcmp(path, cursor->sql.path) == 0) return SQLITE_OK;
  cursor->files_open = false;
  hb_hfile_scan_close(&cursor->scan);
  HB_TRY(hb_hfile_sql_set_path(&cursor->sql, argument));
  HB_TRY(hb_hfile_merge_open(&cursor->scan.merge, &cursor->sql.context, cursor->sql.path));
  HB_TRY(hb_hfile_sql_ask_host(hb_hfile_sql_db(&cursor->sql), &cursor->host));
  cursor->files_open = true;
  return SQLITE_OK;
}

static int read_versions(scan_cursor *cursor, sqlite3_value *argument, int64_t *versions) {
  sqlite3_value_free(cursor->versions);
  cursor->versions = sqlite3_value_dup(argument);
  if (!cursor->versions) return SQLITE_NOMEM;
  int type = sqlite3_value_type(argument);
  *versions = type == SQLITE_INTEGER ? sqlite3_value_int64(argument) : 0;
  if (type == SQLITE_TEXT &&
      sqlite3_stricmp((const char *)sqlite3_value_text(argument), "ALL") == 0) {
    *versions = INT64_MAX;
  }
  if (*versions > 0) return SQLITE_OK;
  return hb_fail(&cursor->sql.context.error, SQLITE_ERROR,
                 "versions must be a positive integer or 'ALL'");
}

static int start(scan_cursor *cursor, int arguments, const char *tests, sqlite3_value **values) {
  HB_TRY(open_files(cursor, arguments & HAS_PATH ? *values++ : NULL));
  hb_hfile_query query = {.versions = 1, .now = cursor->host.now};
  if (arguments & HAS_VERSIONS) HB_TRY(read_versions(cursor, *values++, &query.versions));
  hb_hfile_keys_clear(&cursor->rows);
  hb_hfile_keys_clear(&cursor->qualifiers);
  for (; *tests; tests += 2) {
    HB_TRY(hb_hfile_keys_constrain(tests[0] == ON_ROW ? &cursor->rows : &cursor->qualifiers,
                                   (hb_hfile_key_test)tests[1], *values++, cursor->host.utf8));
  }
  query.rows = hb_hfile_keys_ranges(&cursor->rows);
  query.qualifiers = hb_hfile_keys_ranges(&cursor->qualifiers);
  return hb_hfile_scan_start(&cursor->scan, &query);
}

static int scan_filter(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text, int argc,
                       sqlite3_value **argv) {
  (void)argc;
  scan_cursor *cursor = (scan_cursor *)base;
  return hb_hfile_sql_report(&cursor->sql, start(cursor, plan_number, plan_text, argv));
}

static int scan_next(sqlite3_vtab_cursor *base) {
  scan_cursor *cursor = (scan_cursor *)base;
  return hb_hfile_sql_report(&cursor->sql, hb_hfile_scan_next(&cursor->scan));
}

static int scan_eof(sqlite3_vtab_cursor *base) {
  return !((scan_cursor *)base)->scan.cell;
}

static int scan_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  scan_cursor *cursor = (scan_cursor *)base;
  const hb_hfile_cell *cell = cursor->scan.cell;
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
  case VALUE:
    return hb_hfile_sql_report(&cursor->sql,
                               hb_hfile_sql_result_value(context, cursor->scan.file, cell));
  case PATH:
    sqlite3_result_text(context, cursor->sql.path, -1, SQLITE_TRANSIENT);
    break;
  default:
    if (cursor->versions) {
      sqlite3_result_value(context, cursor->versions);
    } else {
      sqlite3_result_int(context, 1);
    }
  }
  return SQLITE_OK;
}

int hb_hfile_scan_register(sqlite3 *db) {
  static const sqlite3_module module = {
      .xConnect = hb_hfile_sql_connect,
      .xDisconnect = hb_hfile_sql_disconnect,
      .xBestIndex = scan_plan,
      .xOpen = scan_open,
      .xClose = scan_close,
      .xFilter = scan_filter,
      .xNext = scan_next,
      .xEof = scan_eof,
      .xColumn = scan_column,
  };
  return sqlite3_create_module(db, "hfile_scan", &module, SCHEMA);
}
