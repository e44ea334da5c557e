#include "function_table.h"

typedef struct {
  int type;
  union {
    int64_t integer;
    double real;
    struct {
      size_t offset, size;
    } bytes;
  };
} stored_value;

struct hb_rows {
  stored_value *values;
  size_t count, capacity;
  hb_buffer bytes;
  int rc;
};

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
  const hb_function_table *function;
  int column_count;
} function_vtab;

typedef struct {
  sqlite3_vtab_cursor base;
  hb_rows rows;
  size_t first; /* the current row's first value */
  sqlite3_value *arguments[HB_FUNCTION_TABLE_ARGUMENTS];
} function_cursor;

static void add_value(hb_rows *rows, stored_value value) {
  if (rows->rc == SQLITE_OK)
    rows->rc = hb_array_reserve(&rows->values, &rows->capacity, rows->count + 1, sizeof value);
  if (rows->rc == SQLITE_OK) rows->values[rows->count++] = value;
}

static void add_bytes(hb_rows *rows, int type, hb_slice bytes) {
  add_value(rows, (stored_value){.type = type, .bytes = {rows->bytes.size, bytes.size}});
  if (rows->rc == SQLITE_OK) rows->rc = hb_buffer_append(&rows->bytes, bytes.data, bytes.size);
}

void hb_rows_null(hb_rows *rows) {
  add_value(rows, (stored_value){.type = SQLITE_NULL});
}

void hb_rows_integer(hb_rows *rows, int64_t number) {
  add_value(rows, (stored_value){.type = SQLITE_INTEGER, .integer = number});
}

void hb_rows_real(hb_rows *rows, double number) {
  add_value(rows, (stored_value){.type = SQLITE_FLOAT, .real = number});
}

void hb_rows_string(hb_rows *rows, const char *text) {
  if (text) {
    hb_rows_text(rows, (hb_slice){(const uint8_t *)text, strlen(text)});
  } else {
    hb_rows_null(rows);
  }
}

void hb_rows_text(hb_rows *rows, hb_slice text) {
  add_bytes(rows, SQLITE_TEXT, text);
}

void hb_rows_blob(hb_rows *rows, hb_slice blob) {
  add_bytes(rows, SQLITE_BLOB, blob);
}

static int declare(sqlite3 *db, const hb_function_table *function) {
  sqlite3_str *sql = sqlite3_str_new(db);
  sqlite3_str_appendf(sql, "CREATE TABLE x(%s", function->columns);
  for (const char *name = function->arguments; *name;) {
    int length = (int)strcspn(name, ",");
    sqlite3_str_appendf(sql, ", %.*s HIDDEN", length, name);
    name += length + (name[length] == ',');
  }
  sqlite3_str_appendall(sql, ")");
  char *text = sqlite3_str_finish(sql);
  int rc = text ? sqlite3_declare_vtab(db, text) : SQLITE_NOMEM;
  sqlite3_free(text);
  return rc;
}

static int function_connect(sqlite3 *db, void *client_data, int argc, const char *const *argv,
                            sqlite3_vtab **result, char **error) {
  (void)argc, (void)argv, (void)error;
  const hb_function_table *function = client_data;
  HB_TRY(declare(db, function));
  HB_TRY(sqlite3_vtab_config(db, function->trust));
  function_vtab *vtab = hb_zalloc(sizeof *vtab);
  if (!vtab) return SQLITE_NOMEM;
  *vtab = (function_vtab){.db = db, .function = function, .column_count = 1};
  for (const char *c = function->columns; *c; c++)
    vtab->column_count += *c == ',';
  *result = &vtab->base;
  return SQLITE_OK;
}

static int function_disconnect(sqlite3_vtab *vtab) {
  sqlite3_free(vtab);
  return SQLITE_OK;
}

/* idxNum has a bit for each argument given. */
static int function_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
  function_vtab *vtab = (function_vtab *)base;
  int given = 0;
  for (int argument = 0; argument < HB_FUNCTION_TABLE_ARGUMENTS; argument++) {
    bool named = false;
    int usable = -1;
    for (int i = 0; i < info->nConstraint; i++) {
      const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
      if (constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
      if (constraint->iColumn != vtab->column_count + argument) continue;
      named = true;
      if (constraint->usable) usable = i;
    }
    if (named && usable < 0) return SQLITE_CONSTRAINT;
    if (!named) continue;
    info->aConstraintUsage[usable].argvIndex = ++given;
    info->aConstraintUsage[usable].omit = 1;
    info->idxNum |= 1 << argument;
  }
  int required = (1 << vtab->function->required) - 1;
  info->estimatedCost = (info->idxNum & required) == required ? 10 : 1e30;
  return SQLITE_OK;
}

static int function_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **result) {
  (void)vtab;
  *result = hb_zalloc(sizeof(function_cursor));
  return *result ? SQLITE_OK : SQLITE_NOMEM;
}

static void clear_cursor(function_cursor *cursor) {
  sqlite3_free(cursor->rows.values);
  hb_buffer_free(&cursor->rows.bytes);
  for (int i = 0; i < HB_FUNCTION_TABLE_ARGUMENTS; i++)
    sqlite3_value_free(cursor->arguments[i]);
  *cursor = (function_cursor){.base = cursor->base};
}

static int function_close(sqlite3_vtab_cursor *base) {
  clear_cursor((function_cursor *)base);
  sqlite3_free(base);
  return SQLITE_OK;
}

static int function_filter(sqlite3_vtab_cursor *base, int given, const char *plan, int argc,
                           sqlite3_value **argv) {
  (void)plan, (void)argc;
  function_cursor *cursor = (function_cursor *)base;
  function_vtab *vtab = (function_vtab *)base->pVtab;
  const hb_function_table *function = vtab->function;
  clear_cursor(cursor);
  for (int i = 0; i < HB_FUNCTION_TABLE_ARGUMENTS; i++) {
    if (given & 1 << i) {
      cursor->arguments[i] = sqlite3_value_dup(*argv++);
      if (!cursor->arguments[i]) return SQLITE_NOMEM;
    } else if (i < function->required) {
      return hb_fail(&vtab->base.zErrMsg, SQLITE_ERROR, "%s", function->usage);
    }
  }
  HB_TRY(function->fill(vtab->db, cursor->arguments, &cursor->rows, &vtab->base.zErrMsg));
  return cursor->rows.rc;
}

static int function_next(sqlite3_vtab_cursor *base) {
  ((function_cursor *)base)->first += (size_t)((function_vtab *)base->pVtab)->column_count;
  return SQLITE_OK;
}

static int function_eof(sqlite3_vtab_cursor *base) {
  function_cursor *cursor = (function_cursor *)base;
  return cursor->first + (size_t)((function_vtab *)base->pVtab)->column_count > cursor->rows.count;
}

static int function_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  function_cursor *cursor = (function_cursor *)base;
  int argument = column - ((function_vtab *)base->pVtab)->column_count;
  if (argument >= 0) {
    if (cursor->arguments[argument]) sqlite3_result_value(context, cursor->arguments[argument]);
    return SQLITE_OK;
  }
  const stored_value *value = &cursor->rows.values[cursor->first + (size_t)column];
  if (value->type == SQLITE_INTEGER) {
    sqlite3_result_int64(context, value->integer);
  } else if (value->type == SQLITE_FLOAT) {
    sqlite3_result_double(context, value->real);
  } else if (value->type != SQLITE_NULL) {
    const char *bytes = (const char *)cursor->rows.bytes.data + value->bytes.offset;
    int size = (int)value->bytes.size;
    if (value->type == SQLITE_TEXT) sqlite3_result_text(context, bytes, size, SQLITE_TRANSIENT);
    if (value->type == SQLITE_BLOB) sqlite3_result_blob(context, bytes, size, SQLITE_TRANSIENT);
  }
  return SQLITE_OK;
}

static int function_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
  size_t width = (size_t)((function_vtab *)base->pVtab)->column_count;
  *rowid = (sqlite3_int64)(((function_cursor *)base)->first / width) + 1;
  return SQLITE_OK;
}

static const sqlite3_module function_module = {
    .xConnect = function_connect,
    .xBestIndex = function_best_index,
    .xDisconnect = function_disconnect,
    .xOpen = function_open,
    .xClose = function_close,
    .xFilter = function_filter,
    .xNext = function_next,
    .xEof = function_eof,
    .xColumn = function_column,
    .xRowid = function_rowid,
};

int hb_function_table_register(sqlite3 *db, const hb_function_table *function) {
  return sqlite3_create_module(db, function->name, &function_module, (void *)function);
}
