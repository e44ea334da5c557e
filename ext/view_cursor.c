/* A view's read methods. */
#include "cell_key.h"
#include "row_scan.h"
#include "shared_store.h"
#include "values.h"
#include "view.h"
#include "view_plan.h"
#include "view_row.h"

typedef struct hb_view_cursor {
  sqlite3_vtab_cursor base;
  hb_store *store;
  hb_scan *scan;
  bool refreshed; /* other connections' commits stay unseen while a cursor is open */
  hb_view_row row;
  hb_encoder key;
} view_cursor;

static hb_view *view_of(const view_cursor *cursor) {
  return (hb_view *)cursor->base.pVtab;
}

static int result_of(view_cursor *cursor, int rc) {
  hb_site *site = &cursor->store->site;
  return site->error ? hb_site_pass_error(site, rc, &cursor->base.pVtab->zErrMsg) : rc;
}

void hb_view_cursor_free(view_cursor *cursor) {
  if (!cursor) return;
  hb_view_row_free(&cursor->row);
  hb_buffer_free(&cursor->key.bytes);
  sqlite3_free(cursor);
}

static view_cursor *new_cursor(const hb_view *view) {
  view_cursor *cursor = hb_zalloc(sizeof *cursor);
  if (cursor && hb_view_row_init(&cursor->row, &view->layout) == SQLITE_OK) return cursor;
  hb_view_cursor_free(cursor);
  return NULL;
}

int hb_view_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **result) {
  hb_view *view = (hb_view *)vtab;
  HB_TRY(hb_view_find_table(view));
  if (!view->idle_cursor) view->idle_cursor = new_cursor(view);
  view_cursor *cursor = view->idle_cursor;
  if (!cursor) return SQLITE_NOMEM;
  cursor->store = view->vtab.store;
  cursor->scan = hb_store_borrow_scan(cursor->store);
  if (!cursor->scan) return SQLITE_NOMEM;
  hb_shared_store_retain(cursor->store);
  view->idle_cursor = NULL;
  cursor->refreshed = false;
  *result = &cursor->base;
  return SQLITE_OK;
}

int hb_view_close(sqlite3_vtab_cursor *base) {
  view_cursor *cursor = (view_cursor *)base;
  hb_view *view = view_of(cursor);
  hb_store_return_scan(cursor->store, cursor->scan);
  hb_shared_store_release(cursor->store);
  hb_view_cursor_free(view->idle_cursor);
  view->idle_cursor = cursor;
  return SQLITE_OK;
}

static int start_cells(view_cursor *cursor, const hb_view_plan *plan, sqlite3_value **argv) {
  hb_store *store = cursor->store;
  hb_query *query = &cursor->scan->query;
  const hb_family_options *family = &hb_store_options(store)->families[cursor->row.families[0]];
  HB_TRY(hb_keyset_point(&query->families, hb_family_name(family)));
  HB_TRY(hb_key_plan_apply(&plan->qualifiers, store, argv, &query->columns));
  query->max_version = 1;
  return hb_store_scan(store, cursor->scan);
}

static int start(view_cursor *cursor, const hb_view_plan *plan, sqlite3_value **argv) {
  hb_view *view = view_of(cursor);
  hb_store *store = cursor->store;
  hb_scan *scan = cursor->scan;
  scan->found = NULL;
  if (cursor->refreshed) {
    hb_query_reset(&scan->query);
  } else {
    hb_view_row_expect(&cursor->row, view->layout.is_cells ? 0 : plan->columns_used);
  }
  if (!cursor->refreshed || !store->state.version) HB_TRY(hb_store_refresh(store));
  cursor->refreshed = true;
  HB_TRY(hb_view_match_table(view, store, cursor->row.families));
  HB_TRY(hb_key_plan_apply(&plan->rows, store, argv, &scan->query.rows));
  scan->query.order = plan->order;
  if (view->layout.is_cells) return start_cells(cursor, plan, argv);
  hb_row_scan_prepare(&scan->query);
  HB_TRY(hb_store_scan(store, scan));
  return hb_view_row_settle(&cursor->row, scan);
}

int hb_view_filter(sqlite3_vtab_cursor *base, int plan_offset, const char *words, int argc,
                   sqlite3_value **argv) {
  (void)argc;
  view_cursor *cursor = (view_cursor *)base;
  hb_view_plan plan;
  memcpy(&plan, words + plan_offset, sizeof plan);
  return result_of(cursor, start(cursor, &plan, argv));
}

static int advance(view_cursor *cursor) {
  if (view_of(cursor)->layout.is_cells) return hb_scan_next(cursor->scan);
  HB_TRY(hb_row_scan_next(cursor->scan));
  return hb_view_row_settle(&cursor->row, cursor->scan);
}

int hb_view_next(sqlite3_vtab_cursor *base) {
  return result_of((view_cursor *)base, advance((view_cursor *)base));
}

int hb_view_eof(sqlite3_vtab_cursor *base) {
  return !((view_cursor *)base)->scan->found;
}

static int result_of_cells(view_cursor *cursor, sqlite3_context *context, int column) {
  const hb_found *found = cursor->scan->found;
  if (column == HB_CELLS_KEY) return hb_cell_key_result(found, &cursor->key, context);
  if (column == HB_CELLS_VALUE) {
    hb_result_cell(context, found->cell);
  } else {
    hb_result_key(context, found->cell->qualifier, false);
  }
  return SQLITE_OK;
}

static int result_of_field(view_cursor *cursor, sqlite3_context *context, size_t field) {
  hb_view *view = view_of(cursor);
  hb_cell cell;
  HB_TRY(hb_view_row_read(&cursor->row, cursor->scan, field, &cell));
  hb_affinity affinity = view->layout.fields[field].affinity;
  if (!hb_affinity_keeps(affinity, cell.type))
    return hb_affinity_result(cursor->store, affinity, &cell, &view->converter, context);
  hb_result_cell(context, &cell);
  return SQLITE_OK;
}

int hb_view_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  view_cursor *cursor = (view_cursor *)base;
  const hb_layout *layout = &view_of(cursor)->layout;
  const hb_found *found = cursor->scan->found;
  if (!found) return SQLITE_OK;
  if ((size_t)column == layout->key_column) {
    hb_result_key(context, found->row, layout->integer_rows);
    return SQLITE_OK;
  }
  if (layout->is_cells) return result_of_cells(cursor, context, column);
  if (sqlite3_vtab_nochange(context)) return SQLITE_OK;
  return result_of(cursor, result_of_field(cursor, context, layout->field_of_column[column]));
}
