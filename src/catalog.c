#include "catalog.h"

#define UNIX_EPOCH_JULIAN_MS ((sqlite3_int64)24405875 * 8640000)

static const struct {
  const char *suffix, *columns;
} shadow_tables[] = {
    {"manifest", "id INTEGER PRIMARY KEY, data BLOB"},
    {"log", "position INTEGER PRIMARY KEY, data BLOB"},
    {"mirror", "segment INTEGER, part INTEGER, data BLOB, PRIMARY KEY(segment, part)"},
};

#define SHADOW(suffix) "\"%w\".\"%w_" suffix "\""

static const char *const statement_formats[HB_STATEMENT_COUNT] = {
    [HB_READ_MANIFEST] = "SELECT id, data FROM " SHADOW("manifest"),
    [HB_WRITE_MANIFEST] = "REPLACE INTO " SHADOW("manifest") " VALUES (?, ?)",
    [HB_READ_LOG] =
        "SELECT position, data FROM " SHADOW("log") " WHERE position >= ? ORDER BY position",
    [HB_WRITE_LOG] = "REPLACE INTO " SHADOW("log") " VALUES (?, ?)",
    [HB_CLEAR_LOG] = "DELETE FROM " SHADOW("log"),
    [HB_READ_MIRROR] = "SELECT part, data FROM " SHADOW("mirror") " WHERE segment = ? AND part = ?",
    [HB_WRITE_MIRROR] = "REPLACE INTO " SHADOW("mirror") " VALUES (?, ?, ?)",
    [HB_DELETE_MIRROR] = "DELETE FROM " SHADOW("mirror") " WHERE segment = ?",
    [HB_MIRROR_BYTES] = "SELECT sum(length(data)), NULL FROM " SHADOW("mirror"),
    [HB_DO_NOTHING] = "SELECT 1",
};

int hb_detect_utf8(sqlite3 *db, bool *utf8) {
  sqlite3_stmt *statement;
  HB_TRY(sqlite3_prepare_v2(db, "SELECT length(CAST('a' AS BLOB))", -1, &statement, NULL));
  *utf8 = sqlite3_step(statement) == SQLITE_ROW && sqlite3_column_int(statement, 0) == 1;
  return sqlite3_finalize(statement);
}

int hb_catalog_open(hb_catalog *catalog, sqlite3 *db, const char *schema, const char *name,
                    char **error) {
  *catalog = (hb_catalog){.db = db, .schema = sqlite3_mprintf("%s", schema), .error = error};
  if (!catalog->schema) return SQLITE_NOMEM;
  catalog->control_name = sqlite3_stricmp(schema, "main") == 0 ? NULL : catalog->schema;
  HB_TRY(hb_detect_utf8(db, &catalog->utf8));
  hb_catalog_is_deserialized(catalog);
  /* A temp schema has no file until it is used. */
  if (!catalog->vfs)
    HB_TRY(sqlite3_file_control(db, "main", SQLITE_FCNTL_VFS_POINTER, &catalog->vfs));
  return hb_catalog_set_name(catalog, name);
}

void hb_catalog_forget_statements(hb_catalog *catalog) {
  for (int i = 0; i < HB_STATEMENT_COUNT; i++) {
    sqlite3_finalize(catalog->statements[i]);
    catalog->statements[i] = NULL;
  }
}

void hb_catalog_close(hb_catalog *catalog) {
  hb_catalog_forget_statements(catalog);
  sqlite3_free(catalog->schema);
  sqlite3_free(catalog->name);
}

int hb_catalog_set_name(hb_catalog *catalog, const char *name) {
  if (catalog->name && strcmp(catalog->name, name) == 0) return SQLITE_OK;
  if (catalog->running) return SQLITE_LOCKED;
  char *copy = sqlite3_mprintf("%s", name);
  if (!copy) return SQLITE_NOMEM;
  hb_catalog_forget_statements(catalog);
  sqlite3_free(catalog->name);
  catalog->name = copy;
  return SQLITE_OK;
}

static int host_failure(hb_catalog *catalog, int rc) {
  if (rc == SQLITE_OK || rc == SQLITE_NOMEM) return rc;
  return hb_fail(catalog->error, rc, "%s", sqlite3_errmsg(catalog->db));
}

/* Takes over `sql`. Virtual tables are kept out, lest a crafted schema stand one in for ours. */
static int prepare(hb_catalog *catalog, char *sql, sqlite3_stmt **statement) {
  *statement = NULL;
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v3(catalog->db, sql, -1,
                              SQLITE_PREPARE_PERSISTENT | SQLITE_PREPARE_NO_VTAB, statement, NULL);
  sqlite3_free(sql);
  return rc;
}

static int execute(hb_catalog *catalog, char *sql) {
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_exec(catalog->db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  return host_failure(catalog, rc);
}

bool hb_catalog_is_shadow_suffix(const char *suffix) {
  for (size_t i = 0; i < HB_COUNT(shadow_tables); i++)
    if (sqlite3_stricmp(suffix, shadow_tables[i].suffix) == 0) return true;
  return false;
}

int hb_catalog_create_tables(hb_catalog *catalog) {
  for (size_t i = 0; i < HB_COUNT(shadow_tables); i++) {
    HB_TRY(execute(catalog, sqlite3_mprintf("CREATE TABLE " SHADOW("%s") "(%s)", catalog->schema,
                                            catalog->name, shadow_tables[i].suffix,
                                            shadow_tables[i].columns)));
  }
  return SQLITE_OK;
}

int hb_catalog_rename_tables(hb_catalog *catalog, const char *name) {
  for (size_t i = 0; i < HB_COUNT(shadow_tables); i++) {
    const char *suffix = shadow_tables[i].suffix;
    HB_TRY(execute(catalog, sqlite3_mprintf("ALTER TABLE " SHADOW("%s") " RENAME TO \"%w_%s\"",
                                            catalog->schema, catalog->name, suffix, name, suffix)));
  }
  return hb_catalog_set_name(catalog, name);
}

int hb_catalog_drop_tables(hb_catalog *catalog) {
  for (size_t i = 0; i < HB_COUNT(shadow_tables); i++) {
    HB_TRY(execute(catalog, sqlite3_mprintf("DROP TABLE IF EXISTS " SHADOW("%s"), catalog->schema,
                                            catalog->name, shadow_tables[i].suffix)));
  }
  return SQLITE_OK;
}

static int bind_parameters(sqlite3_stmt *statement, hb_parameters parameters) {
  int count = sqlite3_bind_parameter_count(statement);
  if (parameters.data.data) {
    HB_TRY(sqlite3_bind_blob64(statement, count--, parameters.data.data, parameters.data.size,
                               SQLITE_STATIC));
  }
  for (int i = 0; i < count && i < (int)HB_COUNT(parameters.numbers); i++)
    HB_TRY(sqlite3_bind_int64(statement, i + 1, parameters.numbers[i]));
  return SQLITE_OK;
}

static int visit_rows(hb_catalog *catalog, sqlite3_stmt *statement, hb_row_visitor visit,
                      void *context) {
  int rc;
  while ((rc = sqlite3_step(statement)) == SQLITE_ROW) {
    if (!visit) continue;
    hb_slice data = {sqlite3_column_blob(statement, 1), 0};
    if (!data.data && sqlite3_errcode(catalog->db) == SQLITE_NOMEM) return SQLITE_NOMEM;
    data.size = (size_t)sqlite3_column_bytes(statement, 1);
    HB_TRY(visit(context, sqlite3_column_int64(statement, 0), data));
  }
  return rc == SQLITE_DONE ? SQLITE_OK : host_failure(catalog, rc);
}

int hb_catalog_run(hb_catalog *catalog, hb_statement which, hb_parameters parameters,
                   hb_row_visitor visit, void *context) {
  if (catalog->running) {
    return hb_fail(catalog->error, SQLITE_CORRUPT_VTAB,
                   "the shadow tables of %s lead back to the table", catalog->name);
  }
  sqlite3_stmt **statement = &catalog->statements[which];
  catalog->running = true;
  int rc = SQLITE_OK;
  if (!*statement) {
    char *sql = sqlite3_mprintf(statement_formats[which], catalog->schema, catalog->name);
    rc = prepare(catalog, sql, statement);
    /* Our SQL is sound, so a shadow table is missing or misshapen. */
    rc = rc == SQLITE_ERROR ? hb_fail(catalog->error, SQLITE_CORRUPT_VTAB,
                                      "the shadow tables of %s are damaged: %s", catalog->name,
                                      sqlite3_errmsg(catalog->db))
                            : host_failure(catalog, rc);
  }
  if (rc == SQLITE_OK) rc = bind_parameters(*statement, parameters);
  if (rc == SQLITE_OK) rc = visit_rows(catalog, *statement, visit, context);
  sqlite3_reset(*statement);
  if (*statement && parameters.data.data) sqlite3_clear_bindings(*statement);
  catalog->running = false;
  return rc;
}

/* Takes over `sql`; leaves *value alone if there is no row. */
static int query_number(hb_catalog *catalog, char *sql, int64_t *value) {
  sqlite3_stmt *statement;
  int rc = prepare(catalog, sql, &statement);
  if (rc == SQLITE_OK) rc = sqlite3_step(statement);
  if (rc == SQLITE_ROW) *value = sqlite3_column_int64(statement, 0);
  rc = host_failure(catalog, rc == SQLITE_ROW || rc == SQLITE_DONE ? SQLITE_OK : rc);
  sqlite3_finalize(statement);
  return rc;
}

int hb_catalog_table_id(hb_catalog *catalog, const char *name, uint64_t *id) {
  int64_t number = 0;
  int rc = query_number(
      catalog, sqlite3_mprintf("SELECT id FROM " SHADOW("manifest"), catalog->schema, name),
      &number);
  *id = (uint64_t)number;
  return rc == SQLITE_ERROR ? SQLITE_OK : rc;
}

int hb_catalog_list_tables(hb_catalog *catalog,
                           int (*visit)(void *context, const char *name, uint64_t id),
                           void *context) {
  sqlite3_stmt *names;
  char *sql =
      sqlite3_mprintf("SELECT name FROM \"%w\".sqlite_schema WHERE type = 'table' AND rootpage = 0",
                      catalog->schema);
  int rc = host_failure(catalog, prepare(catalog, sql, &names));
  while (rc == SQLITE_OK) {
    int step = sqlite3_step(names);
    if (step != SQLITE_ROW) {
      if (step != SQLITE_DONE) rc = host_failure(catalog, step);
      break;
    }
    const char *name = (const char *)sqlite3_column_text(names, 0);
    uint64_t id = 0;
    rc = name ? hb_catalog_table_id(catalog, name, &id) : SQLITE_NOMEM;
    if (rc == SQLITE_OK && id) rc = visit(context, name, id);
  }
  sqlite3_finalize(names);
  return rc;
}

int hb_catalog_count_tables(hb_catalog *catalog, int64_t *count) {
  char *sql =
      sqlite3_mprintf("WITH tables AS (SELECT name, rootpage FROM \"%w\".sqlite_schema"
                      " WHERE type = 'table') SELECT count(*) FROM tables WHERE rootpage = 0"
                      " AND name || '_log' IN (SELECT name FROM tables)"
                      " AND name || '_mirror' IN (SELECT name FROM tables)",
                      catalog->schema);
  return query_number(catalog, sql, count);
}

int hb_catalog_pragma(hb_catalog *catalog, const char *pragma, int64_t *value) {
  *value = -1;
  return query_number(catalog, sqlite3_mprintf("PRAGMA \"%w\".%s", catalog->schema, pragma), value);
}

unsigned hb_catalog_data_version(const hb_catalog *catalog) {
  unsigned version = 0;
  sqlite3_file_control(catalog->db, catalog->control_name, SQLITE_FCNTL_DATA_VERSION, &version);
  return version;
}

bool hb_catalog_is_deserialized(hb_catalog *catalog) {
  sqlite3_vfs *vfs = catalog->vfs;
  sqlite3_file_control(catalog->db, catalog->control_name, SQLITE_FCNTL_VFS_POINTER, &vfs);
  if (vfs != catalog->vfs) catalog->deserialized = strcmp(vfs->zName, "memdb") == 0;
  catalog->vfs = vfs;
  return catalog->deserialized;
}

int hb_catalog_now(const hb_catalog *catalog, int64_t *now) {
  sqlite3_vfs *vfs = catalog->vfs;
  sqlite3_int64 julian_ms = 0;
  if (vfs->iVersion >= 2 && vfs->xCurrentTimeInt64) {
    HB_TRY(vfs->xCurrentTimeInt64(vfs, &julian_ms));
  } else {
    double days;
    HB_TRY(vfs->xCurrentTime(vfs, &days));
    julian_ms = (sqlite3_int64)(days * 86400000);
  }
  *now = HB_MAX(julian_ms - UNIX_EPOCH_JULIAN_MS, 0);
  return SQLITE_OK;
}

int hb_catalog_check_interrupt(hb_catalog *catalog) {
  return hb_catalog_run(catalog, HB_DO_NOTHING, (hb_parameters){0}, NULL, NULL);
}
