#include "view_plan.h"

#include "view.h"

#define CELLS_PER_ROW 10

/* Rows come in key order, and the `cells` form has a row's qualifiers in order too. */
static bool choose_order(const hb_view *view, const sqlite3_index_info *info, hb_view_plan *plan) {
  const hb_layout *layout = &view->layout;
  const struct sqlite3_index_orderby *terms = info->aOrderBy;
  if (!info->nOrderBy || (size_t)terms[0].iColumn != layout->key_column) return false;
  if (!view->utf8 && !layout->integer_rows) return false;
  if (layout->is_cells && info->nOrderBy > 1) {
    if (terms[1].iColumn != HB_CELLS_QUALIFIER || !view->utf8) return false;
    if (terms[1].desc) plan->order |= HB_COLUMNS_DESCENDING;
  }
  if (terms[0].desc) plan->order |= HB_ROWS_DESCENDING;
  return true;
}

static int attach(const hb_view *view, const hb_view_plan *plan, sqlite3_index_info *info) {
  sqlite3_str *words = sqlite3_str_new(NULL);
  sqlite3_str_appendall(words, plan->rows.equal                    ? "get"
                               : hb_key_plan_is_range(&plan->rows) ? "range"
                                                                   : "scan");
  hb_key_plan_describe(&plan->rows, view->layout.is_cells ? "row" : "key", words);
  hb_key_plan_describe(&plan->qualifiers, "qualifier", words);
  if (plan->order & HB_ROWS_DESCENDING) sqlite3_str_appendall(words, " descending");
  sqlite3_str_appendchar(words, 1, '\0');
  info->idxNum = sqlite3_str_length(words);
  sqlite3_str_append(words, (const char *)plan, sizeof *plan);
  info->idxStr = sqlite3_str_finish(words);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

int hb_view_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  const hb_view *view = (hb_view *)vtab;
  const hb_layout *layout = &view->layout;
  hb_view_plan plan = {.columns_used = info->colUsed};
  int argc = 0;
  plan.rows =
      hb_key_plan_choose(info, (int)layout->key_column,
                         layout->integer_rows ? HB_INTEGER_ROWS : HB_TEXT_ROWS, view->utf8, &argc);
  if (layout->is_cells)
    plan.qualifiers =
        hb_key_plan_choose(info, HB_CELLS_QUALIFIER, HB_QUALIFIERS, view->utf8, &argc);
  info->orderByConsumed = choose_order(view, info, &plan);
  hb_key_plan_estimate(&plan.rows, layout->is_cells && !plan.qualifiers.equal ? CELLS_PER_ROW : 1,
                       info);
  return attach(view, &plan, info);
}
