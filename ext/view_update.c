/* A view's INSERT, UPDATE and DELETE. */
#include "cell_key.h"
#include "commands.h"
#include "values.h"
#include "view.h"
#include "view_import.h"

typedef struct {
  hb_view *view;
  hb_store *store;
  sqlite3_value *old_key;  /* NULL for an INSERT */
  sqlite3_value **columns; /* NULL for a DELETE */
  int on_conflict;
} change;

/* Takes a cell of a row; sets *done to stop the walk. */
typedef int (*cell_visitor)(hb_store *store, const hb_found *found, void *context, bool *done);

static int walk_row(hb_store *store, hb_scan *scan, hb_slice row, cell_visitor visit,
                    void *context) {
  HB_TRY(hb_keyset_point(&scan->query.rows, row));
  HB_TRY(hb_store_scan(store, scan));
  for (bool done = false; scan->found;) {
    HB_TRY(visit(store, scan->found, context, &done));
    if (done) break;
    HB_TRY(hb_scan_next(scan));
  }
  return SQLITE_OK;
}

static int visit_row(hb_store *store, hb_slice row, cell_visitor visit, void *context) {
  hb_scan *scan = hb_store_borrow_scan(store);
  int rc = scan ? walk_row(store, scan, row, visit, context) : SQLITE_NOMEM;
  hb_store_return_scan(store, scan);
  return rc;
}

static int note_existence(hb_store *store, const hb_found *found, void *exists, bool *done) {
  (void)store, (void)found;
  *(bool *)exists = *done = true;
  return SQLITE_OK;
}

static int row_exists(hb_store *store, hb_slice row, bool *exists) {
  *exists = false;
  return visit_row(store, row, note_existence, exists);
}

static int copy_cell(hb_store *store, const hb_found *found, void *row, bool *done) {
  const hb_cell *cell = found->cell;
  *done = false;
  return hb_store_put(store,
                      (hb_address){found->family, *(hb_slice *)row, cell->qualifier, cell->ts},
                      (hb_value){cell->type, cell->value});
}

static int refuse_duplicate(const change *c, const char *what) {
  return hb_fail(&c->store->site.error, SQLITE_CONSTRAINT,
                 "UNIQUE constraint failed: %s: %s exists already", c->view->name, what);
}

/* The whole row moves, with its history and the cells that the view does not show. */
static int move_row(const change *c, hb_slice from, hb_slice to) {
  bool taken;
  HB_TRY(row_exists(c->store, to, &taken));
  if (taken && c->on_conflict != SQLITE_REPLACE) return refuse_duplicate(c, "a row with that key");
  if (taken) HB_TRY(hb_store_delete_row(c->store, HB_ALL_FAMILIES, to));
  HB_TRY(visit_row(c->store, from, copy_cell, &to));
  return hb_store_delete_row(c->store, HB_ALL_FAMILIES, from);
}

/* A row exists through its cells, so one with no values gets a NULL under the empty qualifier. */
static int keep_row(const change *c, hb_slice row) {
  bool exists;
  HB_TRY(row_exists(c->store, row, &exists));
  if (exists) return SQLITE_OK;
  return hb_store_put(c->store,
                      (hb_address){c->view->families[0], row, hb_key_first, HB_DEFAULT_TS},
                      (hb_value){HB_NULL, hb_key_first});
}

static int write_fields(const change *c, hb_slice row) {
  const hb_layout *layout = &c->view->layout;
  bool null_deletes = c->old_key || c->on_conflict == SQLITE_REPLACE;
  bool wrote = false;
  int64_t now;
  HB_TRY(hb_catalog_now(&c->store->site.catalog, &now));
  for (const hb_view_field *field = layout->fields; field < layout->fields + layout->field_count;
       field++) {
    sqlite3_value *given = c->columns[field->column];
    if (c->old_key && sqlite3_value_nochange(given)) continue;
    hb_address address = {c->view->families[field->family], row, hb_buffer_slice(&field->qualifier),
                          HB_DEFAULT_TS};
    hb_packed packed;
    hb_value value;
    HB_TRY(hb_affinity_apply(c->store, field->affinity, given, &packed, &value));
    if (value.type != HB_NULL) {
      HB_TRY(hb_store_put_at(c->store, address, value, now));
      wrote = true;
    } else if (null_deletes) {
      HB_TRY(hb_store_delete_column(c->store, address));
    }
  }
  return wrote ? SQLITE_OK : keep_row(c, row);
}

static int change_row(const change *c) {
  hb_view *view = c->view;
  hb_slice old_row = {0}, row;
  if (c->old_key) HB_TRY(hb_value_row(c->store, c->old_key, &view->old_row, &old_row));
  if (!c->columns) return hb_store_delete_row(c->store, HB_ALL_FAMILIES, old_row);
  HB_TRY(hb_value_row(c->store, c->columns[view->layout.key_column], &view->row, &row));
  bool exists;
  if (c->old_key && !hb_slice_equal(old_row, row)) {
    /* UPDATE ... FROM may name a row twice. */
    HB_TRY(row_exists(c->store, old_row, &exists));
    if (!exists) return SQLITE_OK;
    HB_TRY(move_row(c, old_row, row));
  } else if (!c->old_key && c->on_conflict == SQLITE_IGNORE) {
    HB_TRY(row_exists(c->store, row, &exists));
    if (exists) return SQLITE_CONSTRAINT;
  }
  return write_fields(c, row);
}

static int change_cell(const change *c) {
  hb_view *view = c->view;
  hb_store *store = c->store;
  hb_address old = {0};
  if (c->old_key && !hb_cell_key_decode(store, c->old_key, &old))
    return hb_fail(&store->site.error, SQLITE_ERROR, "the cell's family no longer exists");
  if (!c->columns) return hb_store_delete_column(store, old);
  hb_address to = {.family = view->families[0], .ts = HB_DEFAULT_TS};
  hb_packed packed;
  hb_value value;
  HB_TRY(hb_value_row(store, c->columns[HB_CELLS_ROW], &view->row, &to.row));
  HB_TRY(
      hb_value_qualifier(store, c->columns[HB_CELLS_QUALIFIER], &view->qualifier, &to.qualifier));
  HB_TRY(hb_value_cell(store, c->columns[HB_CELLS_VALUE], &packed, &value));
  bool moves = c->old_key &&
               !(hb_slice_equal(to.row, old.row) && hb_slice_equal(to.qualifier, old.qualifier));
  if (moves) HB_TRY(hb_store_delete_column(store, old));
  bool only_new =
      c->old_key ? moves && c->on_conflict != SQLITE_REPLACE : c->on_conflict == SQLITE_IGNORE;
  int rc = only_new ? hb_store_put_new(store, to, value) : hb_store_put(store, to, value);
  return rc == SQLITE_CONSTRAINT ? refuse_duplicate(c, "a cell with that row and qualifier") : rc;
}

/* The table, not the view, takes part in the transaction, so that a write outlives the view. A
 * statement that could write to the table is what makes SQLite enrol it. */
static int enrol_table(const change *c) {
  hb_view *view = c->view;
  char *sql = sqlite3_mprintf("INSERT INTO \"%w\".\"%w\"(row) SELECT NULL WHERE 0", view->schema,
                              view->layout.table);
  if (!sql) return SQLITE_NOMEM;
  int rc = sqlite3_exec(view->db, sql, NULL, NULL, NULL);
  sqlite3_free(sql);
  char **error = &c->store->site.error;
  if (rc != SQLITE_OK)
    return hb_fail(error, sqlite3_extended_errcode(view->db), "%s", sqlite3_errmsg(view->db));
  if (c->store->writing) return SQLITE_OK;
  return hb_fail(error, SQLITE_ERROR, "%s is not an hbloom table", view->layout.table);
}

/* SQLite gives a one-row INSERT no savepoint, so each change has one of its own. */
static int change_atomically(const change *c) {
  hb_store *store = c->store;
  if (!store->writing) HB_TRY(enrol_table(c));
  HB_TRY(hb_store_refresh(store));
  HB_TRY(hb_view_match_table(c->view, store, c->view->families));
  if (!c->old_key) {
    if (hb_view_is_blank_line(&c->view->layout, c->columns)) return SQLITE_OK;
    HB_TRY(hb_view_check_line(&c->view->layout, c->columns, &store->site.error));
  }
  int level = (int)store->saved_count - 1;
  HB_TRY(hb_store_savepoint(store, level));
  int rc = c->view->layout.is_cells ? change_cell(c) : change_row(c);
  if (rc != SQLITE_OK) hb_store_roll_back_to(store, level);
  hb_store_release(store, level);
  return rc;
}

int hb_view_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid) {
  hb_view *view = (hb_view *)vtab;
  *rowid = sqlite3_last_insert_rowid(view->db);
  HB_TRY(hb_view_find_table(view));
  bool inserts = argc > 1 && sqlite3_value_type(argv[0]) == SQLITE_NULL;
  change c = {view, view->vtab.store, inserts ? NULL : argv[0], argc > 1 ? argv + 2 : NULL,
              sqlite3_vtab_on_conflict(view->db)};
  return hb_table_result(&view->vtab, change_atomically(&c));
}
