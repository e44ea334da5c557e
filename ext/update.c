#include "update.h"

#include "cell_key.h"
#include "values.h"

static bool is_null(sqlite3_value *value) {
  return sqlite3_value_type(value) == SQLITE_NULL;
}

/* The shell's .import fills a short line with NULLs, from this column on. */
static bool line_ends_before(sqlite3_value **columns, int column) {
  while (column <= HB_COLUMN_VALUE && is_null(columns[column]))
    column++;
  return column > HB_COLUMN_VALUE;
}

/* A header line, or a line of three columns, fails at its second. */
static int explain_unknown_family(hb_store *store, sqlite3_value **columns, int rc) {
  if (rc != SQLITE_ERROR) return rc;
  if (sqlite3_stricmp((const char *)sqlite3_value_text(columns[HB_COLUMN_FAMILY]), "family") == 0) {
    return hb_fail(&store->site.error, rc, "%s; if this is a header line, use .import --skip 1",
                   store->site.error);
  }
  if (!line_ends_before(columns, HB_COLUMN_TS)) return rc;
  return hb_fail(&store->site.error, rc,
                 "%s; to import three columns (row, qualifier, value), use a view: CREATE VIRTUAL "
                 "TABLE cells USING hbloom_view(%s, cells)",
                 store->site.error, store->site.catalog.name);
}

HB_INLINE int read_address(hb_table *table, sqlite3_value **columns, hb_address *address) {
  hb_store *store = table->vtab.store;
  HB_TRY(hb_value_row(store, columns[HB_COLUMN_ROW], &table->row, &address->row));
  int rc = hb_value_family(store, columns[HB_COLUMN_FAMILY], 0, &address->family);
  if (rc != SQLITE_OK) return explain_unknown_family(store, columns, rc);
  HB_TRY(hb_value_qualifier(store, columns[HB_COLUMN_QUALIFIER], &table->qualifier,
                            &address->qualifier));
  return hb_value_ts(store, columns[HB_COLUMN_TS], &address->ts);
}

static int refuse_assignment(hb_store *store) {
  return hb_fail(&store->site.error, SQLITE_ERROR,
                 "version, next_ts and " HB_KEY_COLUMN_NAME
                 " are computed, and cannot be assigned");
}

static int insert(hb_table *table, sqlite3_value **columns) {
  hb_store *store = table->vtab.store;
  if (!is_null(columns[HB_COLUMN_COMMAND])) return hb_table_command(table, columns);
  if (!is_null(columns[HB_COLUMN_VERSION]) || !is_null(columns[HB_COLUMN_NEXT_TS]) ||
      !is_null(columns[HB_COLUMN_KEY]))
    return refuse_assignment(store);
  hb_address address;
  HB_TRY(read_address(table, columns, &address));
  hb_increment *increment = sqlite3_value_pointer(columns[HB_COLUMN_KEY], HB_INCREMENT_POINTER);
  if (increment) {
    increment->done = true;
    return hb_store_increment(store, address, increment->amount, &increment->total);
  }
  bool is_blank_line = !address.row.size && line_ends_before(columns, HB_COLUMN_FAMILY);
  if (is_blank_line) return SQLITE_OK;
  hb_packed packed;
  hb_value value;
  HB_TRY(hb_value_cell(store, columns[HB_COLUMN_VALUE], &packed, &value));
  bool only_new = sqlite3_vtab_on_conflict(store->site.catalog.db) == SQLITE_IGNORE;
  return only_new ? hb_store_put_new(store, address, value) : hb_store_put(store, address, value);
}

static bool holds_integer(sqlite3_value *value, int64_t integer) {
  return sqlite3_value_type(value) == SQLITE_INTEGER && sqlite3_value_int64(value) == integer;
}

static bool same_blob(sqlite3_value *a, sqlite3_value *b) {
  hb_slice bytes_a, bytes_b;
  return sqlite3_value_type(b) == SQLITE_BLOB &&
         hb_value_bytes(a, SQLITE_BLOB, &bytes_a) == SQLITE_OK &&
         hb_value_bytes(b, SQLITE_BLOB, &bytes_b) == SQLITE_OK && hb_slice_equal(bytes_a, bytes_b);
}

static bool read_rank(sqlite3_value *value, hb_rank *rank) {
  hb_slice bytes;
  if (sqlite3_value_type(value) != SQLITE_BLOB ||
      hb_value_bytes(value, SQLITE_BLOB, &bytes) != SQLITE_OK || bytes.size != sizeof *rank)
    return false;
  memcpy(rank, bytes.data, sizeof *rank);
  return true;
}

static int update(hb_table *table, hb_address from, sqlite3_value *old_key,
                  sqlite3_value **columns) {
  hb_store *store = table->vtab.store;
  hb_rank rank;
  if (!read_rank(columns[HB_COLUMN_COMMAND], &rank))
    return hb_fail(&store->site.error, SQLITE_ERROR, "commands are given with INSERT, not UPDATE");
  if (!holds_integer(columns[HB_COLUMN_VERSION], rank.version) ||
      !holds_integer(columns[HB_COLUMN_NEXT_TS], rank.next_ts) ||
      !same_blob(old_key, columns[HB_COLUMN_KEY]))
    return refuse_assignment(store);
  hb_address to;
  hb_packed packed;
  hb_value value;
  HB_TRY(read_address(table, columns, &to));
  HB_TRY(hb_value_cell(store, columns[HB_COLUMN_VALUE], &packed, &value));
  bool replace = sqlite3_vtab_on_conflict(store->site.catalog.db) == SQLITE_REPLACE;
  return hb_store_update(store, from, to, value, replace);
}

static int change(hb_table *table, int argc, sqlite3_value **argv) {
  hb_store *store = table->vtab.store;
  HB_TRY(hb_store_refresh(store));
  if (argc > 1 && is_null(argv[0])) return insert(table, argv + 2);
  hb_address key;
  /* The key is our own, so only a family dropped by this very statement can spoil it. */
  if (!hb_cell_key_decode(store, argv[0], &key))
    return hb_fail(&store->site.error, SQLITE_ERROR, "the cell's family no longer exists");
  return argc == 1 ? hb_store_delete(store, key) : update(table, key, argv[0], argv + 2);
}

int hb_table_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  hb_table *table = (hb_table *)vtab;
  /* SQLite would otherwise set last_insert_rowid() to 0. */
  *rowid = sqlite3_last_insert_rowid(table->vtab.store->site.catalog.db);
  return hb_table_result(&table->vtab, change(table, argc, argv));
}
