#include "hfile_sql.h"

#include "values.h"

int hb_hfile_register(sqlite3 *db) {
  HB_TRY(hb_hfile_cells_register(db));
  HB_TRY(hb_hfile_scan_register(db));
  HB_TRY(hb_hfile_info_register(db));
  HB_TRY(hb_hfile_export_register(db));
  HB_TRY(hb_hbase_ddl_register(db));
  return hb_hbase_bytes_register(db);
}

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
} file_table;

int hb_hfile_sql_connect(sqlite3 *db, void *schema, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **error) {
  (void)argc;
  (void)argv;
  (void)error;
  HB_TRY(sqlite3_declare_vtab(db, schema));
  HB_TRY(sqlite3_vtab_config(db, SQLITE_VTAB_DIRECTONLY));
  file_table *table = hb_zalloc(sizeof *table);
  if (!table) return SQLITE_NOMEM;
  table->db = db;
  *result = &table->base;
  return SQLITE_OK;
}

int hb_hfile_sql_disconnect(sqlite3_vtab *table) {
  sqlite3_free(table);
  return SQLITE_OK;
}

sqlite3 *hb_hfile_sql_db(const hb_hfile_sql_cursor *cursor) {
  return ((const file_table *)cursor->base.pVtab)->db;
}

int hb_hfile_sql_plan_argument(sqlite3_index_info *plan, int column, int *argc) {
  int rc = SQLITE_OK;
  for (int i = 0; i < plan->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
    if (constraint->iColumn != column || constraint->op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    if (constraint->usable) {
      plan->aConstraintUsage[i].argvIndex = ++*argc;
      plan->aConstraintUsage[i].omit = true;
      return SQLITE_OK;
    }
    rc = SQLITE_CONSTRAINT;
  }
  return rc;
}

int hb_hfile_sql_bytes(sqlite3_value *value, hb_slice *bytes) {
  return hb_value_bytes(value, sqlite3_value_type(value), bytes);
}

int hb_hfile_sql_path(sqlite3_value *argument, const char **path, char **error) {
  hb_slice text = {0};
  if (argument && sqlite3_value_type(argument) == SQLITE_TEXT) {
    HB_TRY(hb_hfile_sql_bytes(argument, &text));
  }
  *path = (const char *)text.data;
  if (text.size && !memchr(text.data, 0, text.size)) return SQLITE_OK;
  return hb_fail(error, SQLITE_ERROR, "a path is required, as text");
}

int hb_hfile_sql_ask_host(sqlite3 *db, hb_hfile_sql_host *host) {
  sqlite3_stmt *statement;
  HB_TRY(sqlite3_prepare_v2(db,
                            "SELECT CAST('a' AS BLOB) = x'61',"
                            " round((julianday('now') - julianday('1970-01-01')) * 86400000)",
                            -1, &statement, NULL));
  if (sqlite3_step(statement) == SQLITE_ROW) {
    host->utf8 = sqlite3_column_int(statement, 0);
    host->now = sqlite3_column_int64(statement, 1);
  }
  return sqlite3_finalize(statement);
}

/* SQLite notices sqlite3_interrupt only while it runs a statement. */
static int check_interrupt(void *db) {
  return sqlite3_exec(db, "SELECT 1", NULL, NULL, NULL) == SQLITE_INTERRUPT ? SQLITE_INTERRUPT
                                                                            : SQLITE_OK;
}

void hb_hfile_sql_watch_interrupts(hb_hfile_context *context, sqlite3 *db) {
  context->poll = check_interrupt;
  context->poll_argument = db;
}

int hb_hfile_sql_set_path(hb_hfile_sql_cursor *cursor, sqlite3_value *argument) {
  const char *path;
  HB_TRY(hb_hfile_sql_path(argument, &path, &cursor->context.error));
  hb_hfile_sql_watch_interrupts(&cursor->context, hb_hfile_sql_db(cursor));
  sqlite3_free(cursor->path);
  cursor->path = sqlite3_mprintf("%s", path);
  return cursor->path ? SQLITE_OK : SQLITE_NOMEM;
}

int hb_hfile_sql_report(hb_hfile_sql_cursor *cursor, int rc) {
  if (HB_UNLIKELY(rc != SQLITE_OK)) {
    sqlite3_free(cursor->base.pVtab->zErrMsg);
    cursor->base.pVtab->zErrMsg = cursor->context.error;
    cursor->context.error = NULL;
  }
  return rc;
}

static bool accept_character(hb_decoder *input) {
  static const uint32_t least[] = {1, 0x80, 0x800, 0x10000};
  uint32_t code = (uint32_t)hb_decode_be(input, 1);
  if (code >= 0xF8 || (code & 0xC0) == 0x80) return false;
  unsigned extra = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
  code &= 0x7FU >> extra;
  for (unsigned i = 0; i < extra; i++) {
    uint32_t byte = (uint32_t)hb_decode_be(input, 1);
    if ((byte & 0xC0) != 0x80) return false;
    code = code << 6 | (byte & 0x3F);
  }
  bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= least[extra] && code <= 0x10FFFF && !surrogate && (code | 1) != 0xFFFF;
}

/* Subtracting one from each byte sets the high bit of a zero. */
static inline bool is_plain_ascii(hb_slice bytes) {
  const uint64_t ones = 0x0101010101010101;
  uint64_t bits = 0;
  if (bytes.size < 8) {
    for (size_t i = 0; i < bytes.size; i++) {
      bits |= bytes.data[i] | (bytes.data[i] - 1U);
    }
  } else {
    for (size_t i = 0; i < bytes.size; i += 8) {
      uint64_t word;
      memcpy(&word, bytes.data + HB_MIN(i, bytes.size - 8), sizeof word);
      bits |= word | (word - ones);
    }
  }
  return !(bits & ones << 7);
}

bool hb_hfile_sql_is_text(hb_slice bytes) {
  if (is_plain_ascii(bytes)) return true;
  for (hb_decoder input = hb_decoder_of(bytes); input.rest.size;) {
    if (!accept_character(&input)) return false;
  }
  return true;
}

void hb_hfile_sql_result_blob(sqlite3_context *context, hb_slice bytes) {
  sqlite3_result_blob(context, bytes.size ? (const void *)bytes.data : "", (int)bytes.size,
                      SQLITE_TRANSIENT);
}

/* Text that comes without a terminator is reallocated by each function that reads it. */
void hb_hfile_sql_result_key(sqlite3_context *context, hb_slice key) {
  uint8_t terminated[256];
  if (!hb_hfile_sql_is_text(key)) {
    hb_hfile_sql_result_blob(context, key);
  } else if (key.size < sizeof terminated) {
    *hb_bytes_store(terminated, key) = 0;
    sqlite3_result_text(context, (const char *)terminated, -1, SQLITE_TRANSIENT);
  } else {
    sqlite3_result_text(context, (const char *)key.data, (int)key.size, SQLITE_TRANSIENT);
  }
}

void hb_hfile_sql_add_key(hb_rows *rows, hb_slice key) {
  (hb_hfile_sql_is_text(key) ? hb_rows_text : hb_rows_blob)(rows, key);
}

int hb_hfile_sql_result_value(sqlite3_context *context, const hb_hfile *file,
                              const hb_hfile_cell *cell) {
  hb_slice tag;
  if (cell->tags.size && hb_hfile_tag_find(cell->tags, HB_HFILE_TAG_MOB_REFERENCE, &tag)) {
    return hb_hfile_fail(file, "a cell is a MOB reference; its value is in a file under mobdir, "
                               "which can be read on its own");
  }
  hb_hfile_sql_result_blob(context, cell->value);
  return SQLITE_OK;
}
