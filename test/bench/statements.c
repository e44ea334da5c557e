/* The SQL that is timed. Every engine gets the same queries. */
#include "engine.h"

#define CELLS "SELECT row, qualifier, value FROM t"
#define ONE_CELL " WHERE row = ?1 AND qualifier = ?2"
#define ONE_COLUMN " FROM t WHERE row = ?1 AND qualifier = 'reading'"

static const char *const cell_statements[REQUEST_KINDS] = {
    [PUT] = "INTO t(row, qualifier, value) VALUES (?1, ?2, ?3)",
    [UPDATE] = "UPDATE t SET value = ?3" ONE_CELL,
    [DELETE] = "DELETE FROM t" ONE_CELL,
    [DELETE_ROW] = "DELETE FROM t WHERE row = ?1",
    [GET] = "SELECT value FROM t" ONE_CELL,
    [GET_ROW] = "SELECT qualifier, value FROM t WHERE row = ?1",
    [RANGE] = CELLS " WHERE row BETWEEN ?1 AND ?2 ORDER BY row",
    [RANGE_DESCENDING] = CELLS " WHERE row BETWEEN ?1 AND ?2 ORDER BY row DESC",
    [PAGE] = CELLS " WHERE row >= ?1 ORDER BY row LIMIT 100",
    [SCAN] = CELLS,
    [SCAN_DESCENDING] = CELLS " ORDER BY row DESC",
    [COUNT_CELLS] = "SELECT count(*) FROM t",
};

static const char *const version_statements[REQUEST_KINDS] = {
    [PUT] = "INTO t(row, qualifier, ts, value) VALUES (?1, 'reading', ?2, ?3)",
    [GET] = "SELECT value" ONE_COLUMN " AND ts <= ?2 ORDER BY ts DESC LIMIT 1",
    [GET_LATEST] = "SELECT value" ONE_COLUMN " ORDER BY ts DESC LIMIT 1",
    [GET_ROW] = "SELECT ts, value" ONE_COLUMN " ORDER BY ts DESC",
    [SCAN] = "SELECT row, ts, value FROM t",
};

static void append_placeholders(sqlite3_str *sql, size_t count) {
  for (size_t i = 0; i < count; i++)
    sqlite3_str_appendall(sql, i ? ", ?" : "(?");
  sqlite3_str_appendall(sql, ")");
}

static void append_view_columns(sqlite3_str *sql, size_t columns, size_t step, const char *type) {
  for (size_t column = 0; column < columns; column += step)
    sqlite3_str_appendf(sql, ", c%03d%s", (int)column, type);
}

static void append_view_request(sqlite3_str *sql, size_t columns, request_kind kind) {
  if (kind == PUT) {
    sqlite3_str_appendall(sql, "INTO v VALUES ");
    append_placeholders(sql, columns + 1);
    return;
  }
  sqlite3_str_appendall(sql, "SELECT id");
  append_view_columns(sql, columns, MAX(columns / VIEW_COLUMNS_READ, 1), "");
  sqlite3_str_appendall(sql, " FROM v");
  if (kind == GET_ROW) sqlite3_str_appendall(sql, " WHERE id = ?");
  if (kind == GET_MANY) {
    sqlite3_str_appendall(sql, " WHERE id IN ");
    append_placeholders(sql, KEYS_PER_LIST);
  }
}

char *request_sql(const engine *store, request_kind kind) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  if (kind == PUT) {
    sqlite3_str_appendall(sql, store->kind == ENGINE_BTREE ? "INSERT OR REPLACE " : "INSERT ");
  }
  if (store->shape.layout == LAYOUT_VIEW) {
    append_view_request(sql, store->shape.columns, kind);
  } else if (store->shape.layout == LAYOUT_VERSIONS) {
    sqlite3_str_appendall(sql, version_statements[kind]);
  } else if (kind == GET_MANY) {
    sqlite3_str_appendall(sql, "SELECT row, value FROM t WHERE row IN ");
    append_placeholders(sql, KEYS_PER_LIST);
    sqlite3_str_appendall(sql, " AND qualifier = ?");
  } else {
    sqlite3_str_appendall(sql, cell_statements[kind]);
  }
  return sqlite3_str_finish(sql);
}

char *schema_sql(const engine *store) {
  sqlite3_str *sql = sqlite3_str_new(NULL);
  data_layout layout = store->shape.layout;
  if (store->kind == ENGINE_FLOOR) {
    sqlite3_str_appendall(sql, "CREATE VIRTUAL TABLE t USING floor;");
  } else if (store->kind == ENGINE_HBLOOM) {
    sqlite3_str_appendf(sql, "CREATE VIRTUAL TABLE t USING hbloom(%s);", store->options);
  } else if (layout == LAYOUT_VERSIONS) {
    sqlite3_str_appendall(sql, "CREATE TABLE t(row TEXT, qualifier TEXT, ts INTEGER, value,"
                               " PRIMARY KEY (row, qualifier, ts DESC)) WITHOUT ROWID;");
  } else if (layout == LAYOUT_CELLS) {
    /* Like hbloom it keeps a timestamp with each cell, but is spared reading a clock. */
    sqlite3_str_appendf(sql,
                        "CREATE TABLE t(row %s, qualifier TEXT, value, ts DEFAULT 1700000000000,"
                        " PRIMARY KEY (row, qualifier)) WITHOUT ROWID;",
                        store->shape.keys == KEYS_INTEGER ? "INTEGER" : "TEXT");
  }
  if (layout == LAYOUT_VIEW) {
    /* Rows this large suit a rowid table better than a WITHOUT ROWID one. */
    sqlite3_str_appendf(sql, "CREATE %s id TEXT PRIMARY KEY",
                        store->kind == ENGINE_HBLOOM ? "VIRTUAL TABLE v USING hbloom_view(t,"
                                                     : "TABLE v(");
    append_view_columns(sql, store->shape.columns, 1, " TEXT");
    sqlite3_str_appendall(sql, ");");
  }
  return sqlite3_str_finish(sql);
}
