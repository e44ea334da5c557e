/* hfile_export(table, directory [, options]): the table as a folder for HBase's bulk load.
 *
 * The table's own order is HBase's unless it has BLOB or integer keys, or is in UTF-16. So the
 * cells are first taken as they come, and only if one is out of place is the export begun again
 * through a sort. Either way, one statement reads all that is written. */
#include "function_table.h"
#include "hbase_target.h"
#include "hfile_sql.h"
#include "values.h"

enum { ROW, FAMILY, QUALIFIER, TS, VALUE };
enum { OUT_OF_ORDER = -1 };

typedef struct {
  hb_buffer bytes;
  int type; /* 0 before the first key */
} last_key;

typedef struct {
  const hb_hbase_target *target;
  char **error;
  sqlite3_stmt *cells;
  hb_hfile_bulk *bulk;
  last_key row;
  last_key qualifier;
  size_t family;
} exporter;

static int refuse(const exporter *export, const char *cause) {
  sqlite3_stmt *cells = export->cells;
  return hb_fail(export->error, SQLITE_ERROR, "cannot export row %.60Q, column %s:%.60s: %s",
                 sqlite3_column_text(cells, ROW), export->target->families[export->family].name,
                 sqlite3_column_text(cells, QUALIFIER), cause);
}

/* The bytes may lie in `number`, and last until the statement steps. */
static int encode(const exporter *export, sqlite3_value *value, int type, uint8_t number[8],
                  hb_slice *bytes) {
  if (type == SQLITE_NULL) return refuse(export, "HBase cannot hold NULL");
  bool is_number = type == SQLITE_INTEGER || type == SQLITE_FLOAT;
  if (is_number && export->target->numbers == HB_NUMBERS_REFUSED) {
    return refuse(export, "it has a number; give the option encode=hbase or encode=text");
  }
  if (!is_number || export->target->numbers == HB_NUMBERS_TEXT) {
    return hb_value_content(export->target->table.store, value, type, bytes);
  }
  uint64_t bits = (uint64_t)sqlite3_value_int64(value);
  if (type == SQLITE_FLOAT) memcpy(&bits, &(double){sqlite3_value_double(value)}, sizeof bits);
  hb_be_store(number, bits, 8);
  *bytes = (hb_slice){number, 8};
  return SQLITE_OK;
}

/* Checks that a key does not go back, and sets *advanced if it is a new one. */
static int follow(const exporter *export, last_key *last, hb_slice bytes, int type,
                  bool *advanced) {
  int order = last->type ? hb_slice_compare(bytes, hb_buffer_slice(&last->bytes)) : 1;
  *advanced = order > 0;
  if (order < 0) return OUT_OF_ORDER;
  if (order == 0) {
    if (type == last->type) return SQLITE_OK;
    return refuse(export, "a TEXT key and a BLOB key have the same bytes, one key to HBase");
  }
  last->type = type;
  return hb_buffer_set(&last->bytes, bytes);
}

static int find_family(exporter *export, bool *changed) {
  const hb_options *options = &export->target->options;
  *changed = false;
  if (options->family_count == 1) return SQLITE_OK;
  hb_slice name;
  HB_TRY(hb_value_content(export->target->table.store, sqlite3_column_value(export->cells, FAMILY),
                          SQLITE_TEXT, &name));
  if (hb_slice_equal(name, hb_family_name(&options->families[export->family]))) return SQLITE_OK;
  int family = hb_options_find_family(options, name);
  if (family < 0) return hb_fail(export->error, SQLITE_ERROR, "the table's families have changed");
  export->family = (size_t)family;
  *changed = true;
  return SQLITE_OK;
}

static int read_column(exporter *export, int column, uint8_t number[8], hb_slice *bytes,
                       int *type) {
  sqlite3_value *value = sqlite3_column_value(export->cells, column);
  *type = sqlite3_value_type(value);
  return encode(export, value, *type, number, bytes);
}

static int export_cell(exporter *export) {
  hb_hfile_key key = {.ts = sqlite3_column_int64(export->cells, TS), .type = HB_HFILE_PUT};
  hb_slice value = {0};
  uint8_t numbers[3][8];
  int type;
  bool new_family;
  bool advanced;
  HB_TRY(find_family(export, &new_family));
  HB_TRY(read_column(export, ROW, numbers[0], &key.row, &type));
  HB_TRY(follow(export, &export->row, key.row, type, &advanced));
  if (advanced || new_family) export->qualifier.type = 0;
  HB_TRY(read_column(export, QUALIFIER, numbers[1], &key.qualifier, &type));
  HB_TRY(follow(export, &export->qualifier, key.qualifier, type, &advanced));
  HB_TRY(read_column(export, VALUE, numbers[2], &value, &type));
  return hb_hfile_bulk_add(export->bulk, export->family, &key, value);
}

static const char *row_order(const hb_hbase_target *target, bool sorted) {
  if (!sorted) return "row";
  bool longs = target->options.row_type == HB_ROW_INTEGER && target->numbers == HB_NUMBERS_HBASE;
  return longs ? "hbase_encode(row, 'long')" : "hbase_encode(row, 'string')";
}

static int select_cells(exporter *export, sqlite3 *db, bool sorted) {
  const hb_hbase_target *target = export->target;
  const hb_catalog *table = &target->table.store->site.catalog;
  char *sql = sqlite3_mprintf(
      "SELECT row, %s, qualifier, ts, value FROM \"%w\".\"%w\" ORDER BY %s, family, %s, ts DESC",
      target->options.family_count == 1 ? "0" : "family", table->schema, table->name,
      row_order(target, sorted), sorted ? "hbase_encode(qualifier, 'string')" : "qualifier");
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_prepare_v2(db, sql, -1, &export->cells, NULL);
  sqlite3_free(sql);
  while (rc == SQLITE_OK && (rc = sqlite3_step(export->cells)) == SQLITE_ROW) {
    HB_TRY(export_cell(export));
    rc = SQLITE_OK;
  }
  return rc == SQLITE_DONE ? SQLITE_OK : hb_fail(export->error, rc, "%s", sqlite3_errmsg(db));
}

static int report_files(exporter *export, hb_rows *rows) {
  const hb_hfile_bulk_file *files;
  size_t count;
  HB_TRY(hb_hfile_bulk_finish(export->bulk, &files, &count));
  for (const hb_hfile_bulk_file *file = files; count; file++, count--) {
    hb_rows_string(rows, file->path);
    hb_rows_string(rows, export->target->families[file->family].name);
    hb_rows_integer(rows, (int64_t)file->cells);
    hb_rows_integer(rows, (int64_t)file->bytes);
    hb_hfile_sql_add_key(rows, hb_buffer_slice(&file->first_row));
    hb_hfile_sql_add_key(rows, hb_buffer_slice(&file->last_row));
  }
  return SQLITE_OK;
}

static int attempt(sqlite3 *db, const hb_hbase_target *target, const char *directory, bool sorted,
                   hb_rows *rows, char **error) {
  hb_hfile_bulk_plan plan = {directory, target->families, target->options.family_count,
                             target->splits, target->split_count};
  exporter export = {.target = target, .error = error};
  int rc = hb_hfile_bulk_open(&plan, error, &export.bulk);
  if (rc == SQLITE_OK) rc = select_cells(&export, db, sorted);
  sqlite3_finalize(export.cells);
  if (rc == SQLITE_OK) rc = report_files(&export, rows);
  hb_hfile_bulk_free(export.bulk);
  hb_buffer_free(&export.row.bytes);
  hb_buffer_free(&export.qualifier.bytes);
  return rc;
}

static int fill_export(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  const char *directory;
  HB_TRY(hb_hfile_sql_path(arguments[1], &directory, error));
  hb_hbase_target target = {0};
  int rc = hb_hbase_target_read(&target, db, arguments[0], arguments[2], error);
  if (rc == SQLITE_OK) rc = attempt(db, &target, directory, false, rows, error);
  if (rc == OUT_OF_ORDER) rc = attempt(db, &target, directory, true, rows, error);
  if (rc == OUT_OF_ORDER) rc = hb_fail(error, SQLITE_ERROR, "the keys cannot be put in order");
  return hb_hbase_target_close(&target, rc, error);
}

int hb_hfile_export_register(sqlite3 *db) {
  static const hb_function_table function = {
      .name = "hfile_export",
      .columns = "file, family, cells, bytes, first_row, last_row",
      .arguments = "source, directory, options",
      .required = 2,
      .usage = "usage: hfile_export(table, directory [, options])",
      .trust = SQLITE_VTAB_DIRECTONLY,
      .fill = fill_export,
  };
  return hb_function_table_register(db, &function);
}
