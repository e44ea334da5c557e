#include "cursor.h"

#include "cell_key.h"
#include "plan.h"
#include "values.h"

typedef struct hb_cursor {
  sqlite3_vtab_cursor base;
  const hb_found *found; /* NULL at the end */
  hb_scan *scan;
  bool refreshed; /* other connections' commits stay unseen while a cursor is open */
  hb_regroup regroup;
  hb_encoder key;
} hb_cursor;

static hb_table *table_of(const hb_cursor *cursor) {
  return (hb_table *)cursor->base.pVtab;
}

int hb_cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **result) {
  hb_table *table = (hb_table *)vtab;
  hb_cursor *cursor = table->idle_cursor ? table->idle_cursor : hb_zalloc(sizeof *cursor);
  if (!cursor) return SQLITE_NOMEM;
  table->idle_cursor = cursor;
  cursor->scan = hb_store_borrow_scan(table->vtab.store);
  if (!cursor->scan) return SQLITE_NOMEM;
  table->idle_cursor = NULL;
  cursor->found = NULL;
  cursor->refreshed = false;
  *result = &cursor->base;
  return SQLITE_OK;
}

void hb_cursor_free(hb_cursor *cursor) {
  if (cursor) hb_buffer_free(&cursor->key.bytes);
  sqlite3_free(cursor);
}

int hb_cursor_close(sqlite3_vtab_cursor *base) {
  hb_cursor *cursor = (hb_cursor *)base;
  hb_table *table = table_of(cursor);
  hb_store_return_scan(table->vtab.store, cursor->scan);
  if (cursor->regroup.cells) hb_regroup_free(&cursor->regroup);
  if (table->idle_cursor) {
    hb_cursor_free(cursor);
  } else {
    table->idle_cursor = cursor;
  }
  return SQLITE_OK;
}

static int ask_by_cell_key(hb_table *table, sqlite3_value *value, hb_query *query) {
  hb_store *store = table->vtab.store;
  hb_table_handle *handle = sqlite3_value_pointer(value, HB_HANDLE_POINTER);
  if (handle) {
    handle->table = table;
    handle->store = store;
  }
  hb_address key;
  if (!hb_cell_key_decode(store, value, &key)) return hb_keyset_ranges(&query->rows, NULL, 0);
  HB_TRY(hb_keyset_point(&query->rows, key.row));
  return hb_keyset_point(&query->columns, key.qualifier);
}

HB_INLINE int start(hb_cursor *cursor, const hb_plan *plan, sqlite3_value **argv) {
  hb_table *table = table_of(cursor);
  hb_store *store = table->vtab.store;
  hb_scan *scan = cursor->scan;
  if (cursor->refreshed) hb_query_reset(&scan->query);
  if (!cursor->refreshed || !store->state.version) HB_TRY(hb_store_refresh(store));
  cursor->refreshed = true;
  HB_TRY(plan->cell_key ? ask_by_cell_key(table, argv[0], &scan->query)
                        : hb_plan_apply(plan, store, argv, &scan->query));
  HB_TRY(hb_store_scan(store, scan));
  cursor->found = scan->found;
  cursor->regroup.grouping = hb_plan_grouping(plan, store, &scan->query);
  if (!cursor->regroup.grouping) return SQLITE_OK;
  cursor->regroup.terms = plan->terms;
  return hb_regroup_first(&cursor->regroup, scan, &cursor->found);
}

int hb_cursor_filter(sqlite3_vtab_cursor *base, int plan_number, const char *words, int argc,
                     sqlite3_value **argv) {
  (void)words, (void)argc;
  hb_cursor *cursor = (hb_cursor *)base;
  hb_table *table = table_of(cursor);
  cursor->found = NULL;
  return hb_table_result(&table->vtab, start(cursor, &table->plans[plan_number], argv));
}

int hb_cursor_next(sqlite3_vtab_cursor *base) {
  hb_cursor *cursor = (hb_cursor *)base;
  int rc;
  if (HB_UNLIKELY(cursor->regroup.grouping)) {
    rc = hb_regroup_next(&cursor->regroup, cursor->scan, &cursor->found);
  } else {
    rc = hb_scan_next(cursor->scan);
    cursor->found = cursor->scan->found;
  }
  return rc == SQLITE_OK ? rc : hb_table_result(&table_of(cursor)->vtab, rc);
}

int hb_cursor_eof(sqlite3_vtab_cursor *base) {
  return !((hb_cursor *)base)->found;
}

int hb_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  hb_cursor *cursor = (hb_cursor *)base;
  const hb_found *found = cursor->found;
  if (!found) return SQLITE_OK;
  switch (column) {
  case HB_COLUMN_ROW:
    hb_result_key(context, found->row, table_of(cursor)->integer_rows);
    break;
  case HB_COLUMN_FAMILY:
    hb_result_text(context,
                   hb_family_name(&cursor->scan->version->options.families[found->family]));
    break;
  case HB_COLUMN_QUALIFIER:
    hb_result_key(context, found->cell->qualifier, false);
    break;
  case HB_COLUMN_TS:
    sqlite3_result_int64(context, found->cell->ts);
    break;
  case HB_COLUMN_VALUE:
    hb_result_cell(context, found->cell);
    break;
  case HB_COLUMN_VERSION:
    sqlite3_result_int64(context, found->version);
    break;
  case HB_COLUMN_NEXT_TS:
    sqlite3_result_int64(context, found->next_ts);
    break;
  case HB_COLUMN_COMMAND:
    sqlite3_result_blob(context, &(hb_rank){found->version, found->next_ts}, sizeof(hb_rank),
                        SQLITE_TRANSIENT);
    break;
  case HB_COLUMN_KEY:
    return hb_cell_key_result(found, &cursor->key, context);
  default:
    break;
  }
  return SQLITE_OK;
}
