/* Drives hbloom, the B-trees and the floor through SQLite's C interface. */
#include "engine.h"
#include "settings.h"

#include <stdlib.h>

typedef struct {
  sqlite3_stmt *handle;
  int columns;
  uint32_t integer_columns; /* one bit for each */
} statement;

typedef struct {
  sqlite3 *db;
  statement statements[REQUEST_KINDS];
} connection;

static void check(const engine *store, sqlite3 *db, int rc) {
  if (rc != SQLITE_OK) die("%s: %s", store->name, sqlite3_errmsg(db));
}

static void execute(const engine *store, sqlite3 *db, const char *sql) {
  check(store, db, sqlite3_exec(db, sql, NULL, NULL, NULL));
}

static connection *connection_for(engine *store, bool second) {
  connection *link = (connection *)store->state + second;
  if (link->db) return link;
  int rc = sqlite3_open_v2(store->database, &link->db,
                           SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
  check(store, link->db, rc);
  if (store->kind == ENGINE_HBLOOM) {
    char *error = NULL;
    sqlite3_enable_load_extension(link->db, 1);
    if (sqlite3_load_extension(link->db, settings.extension, NULL, &error)) die("%s", error);
  } else if (store->kind == ENGINE_FLOOR) {
    check(store, link->db, sqlite3_create_module(link->db, "floor", &floor_module, NULL));
  }
  execute(store, link->db, "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL");
  if (store->setup) execute(store, link->db, store->setup);
  return link;
}

void sql_execute(engine *store, const char *sql) {
  execute(store, connection_for(store, false)->db, sql);
}

double sql_number(engine *store, const char *sql) {
  sqlite3 *db = connection_for(store, false)->db;
  sqlite3_stmt *query;
  check(store, db, sqlite3_prepare_v2(db, sql, -1, &query, NULL));
  if (sqlite3_step(query) != SQLITE_ROW) die("%s: %s: %s", store->name, sql, sqlite3_errmsg(db));
  double number = sqlite3_column_double(query, 0);
  check(store, db, sqlite3_finalize(query));
  return number;
}

static void sql_open(engine *store) {
  store->state = memset(resize(NULL, 2, sizeof(connection)), 0, 2 * sizeof(connection));
  if (sql_number(store, "PRAGMA schema_version") != 0) return;
  char *schema = schema_sql(store);
  sql_execute(store, schema);
  sqlite3_free(schema);
}

static void sql_close(engine *store) {
  connection *links = store->state;
  for (int i = 0; i < 2; i++) {
    for (int kind = 0; kind < REQUEST_KINDS; kind++)
      sqlite3_finalize(links[i].statements[kind].handle);
    check(store, links[i].db, sqlite3_close(links[i].db));
  }
  free(links);
}

static void sql_begin(engine *store) {
  sql_execute(store, "BEGIN");
}

static void sql_commit(engine *store) {
  sql_execute(store, "COMMIT");
}

static const statement *statement_for(engine *store, connection *link, request_kind kind) {
  statement *found = &link->statements[kind];
  if (found->handle) return found;
  char *sql = request_sql(store, kind);
  check(store, link->db, sqlite3_prepare_v2(link->db, sql, -1, &found->handle, NULL));
  sqlite3_free(sql);
  found->columns = sqlite3_column_count(found->handle);
  for (int i = 0; i < found->columns; i++) {
    const char *type = sqlite3_column_decltype(found->handle, i);
    if (kind == COUNT_CELLS || (type && strcmp(type, "INTEGER") == 0)) {
      found->integer_columns |= 1U << i;
    }
  }
  return found;
}

static int bind(sqlite3_stmt *handle, int index, datum value) {
  int64_t number;
  switch (value.type) {
  case DATUM_TEXT:
    return sqlite3_bind_text(handle, index, value.data, (int)value.size, SQLITE_STATIC);
  case DATUM_BLOB:
    return sqlite3_bind_blob(handle, index, value.data, (int)value.size, SQLITE_STATIC);
  default:
    memcpy(&number, value.data, sizeof number);
    return sqlite3_bind_int64(handle, index, number);
  }
}

static uint64_t hash_result_row(const statement *query) {
  uint64_t hash = 0;
  for (int i = 0; i < query->columns; i++) {
    if (query->integer_columns >> i & 1) {
      int64_t number = sqlite3_column_int64(query->handle, i);
      hash = hash_column(hash, &number, sizeof number);
    } else {
      const void *data = sqlite3_column_blob(query->handle, i);
      hash = hash_column(hash, data, sqlite3_column_bytes(query->handle, i));
    }
  }
  return hash;
}

static answer sql_run(engine *store, const batch *work, const request *asked) {
  connection *link = connection_for(store, asked->second_connection);
  const statement *query = statement_for(store, link, asked->kind);
  for (uint32_t i = 0; i < asked->parameters; i++)
    check(store, link->db, bind(query->handle, (int)i + 1, batch_parameter(work, asked, i)));
  floor_rows = asked->expected.rows;
  answer result = {0};
  while (sqlite3_step(query->handle) == SQLITE_ROW)
    answer_add(&result, hash_result_row(query));
  check(store, link->db, sqlite3_reset(query->handle));
  if (asked->kind < FIRST_READ) result.rows = sqlite3_changes(link->db);
  return result;
}

const engine_driver sql_driver = {sql_open, sql_begin, sql_run, sql_commit, sql_close};
