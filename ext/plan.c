#include "plan.h"

#include "values.h"

#define CELLS_PER_ROW 10

#define BIT(column) (1u << (column))
#define KEY_COLUMNS                                                                                \
  (BIT(HB_COLUMN_ROW) | BIT(HB_COLUMN_FAMILY) | BIT(HB_COLUMN_QUALIFIER) | BIT(HB_COLUMN_TS))
#define RANK_COLUMNS (BIT(HB_COLUMN_VERSION) | BIT(HB_COLUMN_NEXT_TS) | BIT(HB_COLUMN_COMMAND))

static const char *const key_names[] = {"row", "family", "qualifier"};

/* The first usable constraint on the column with one of these operators, or -1. */
static int find_constraint(const sqlite3_index_info *info, int column, int op_a, int op_b) {
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column || !constraint->usable) continue;
    /* An IN list would run the whole scan again for each value. */
    if (sqlite3_vtab_in((sqlite3_index_info *)info, i, -1)) continue;
    if (constraint->op == op_a || constraint->op == op_b) return i;
  }
  return -1;
}

static int find_equality(const sqlite3_index_info *info, int column) {
  return find_constraint(info, column, SQLITE_INDEX_CONSTRAINT_EQ, SQLITE_INDEX_CONSTRAINT_IS);
}

static int find_upper_bound(const sqlite3_index_info *info, int column) {
  int equal = find_equality(info, column);
  if (equal >= 0) return equal;
  return find_constraint(info, column, SQLITE_INDEX_CONSTRAINT_LE, SQLITE_INDEX_CONSTRAINT_LT);
}

static void choose_constraints(const hb_table *table, sqlite3_index_info *info, hb_plan *plan) {
  int argc = 0;
  plan->cell_key = hb_claim_constraint(info, find_equality(info, HB_COLUMN_KEY), &argc);
  if (plan->cell_key) return;
  const hb_key_kind kinds[] = {table->integer_rows ? HB_INTEGER_ROWS : HB_TEXT_ROWS, HB_FAMILIES,
                               HB_QUALIFIERS};
  for (int column = 0; column <= HB_COLUMN_QUALIFIER; column++)
    plan->keys[column] = hb_key_plan_choose(info, column, kinds[column],
                                            table->vtab.store->site.catalog.utf8, &argc);
  plan->max_ts = hb_claim_constraint(info, find_upper_bound(info, HB_COLUMN_TS), &argc);
  int low =
      find_constraint(info, HB_COLUMN_TS, SQLITE_INDEX_CONSTRAINT_GE, SQLITE_INDEX_CONSTRAINT_GT);
  plan->min_ts =
      find_equality(info, HB_COLUMN_TS) >= 0 ? plan->max_ts : hb_claim_constraint(info, low, &argc);
  plan->max_version = hb_claim_constraint(info, find_upper_bound(info, HB_COLUMN_VERSION), &argc);
}

/* Adds one term to the scan's order, if the columns in `settled` let the scan deliver it. */
static bool deliver_term(const hb_table *table, hb_plan *plan, unsigned settled, int column,
                         bool descending) {
  bool is_text = column != HB_COLUMN_TS && !(column == HB_COLUMN_ROW && table->integer_rows);
  if (is_text && !table->vtab.store->site.catalog.utf8) return false;
  if (column != HB_COLUMN_ROW && !(settled & BIT(HB_COLUMN_ROW))) return false;
  bool family_later = !(settled & BIT(HB_COLUMN_FAMILY));
  if (column == HB_COLUMN_TS) {
    plan->oldest_first = !descending;
    if (family_later) plan->scan_order |= HB_COLUMNS_BEFORE_FAMILIES | HB_VERSIONS_BEFORE_FAMILIES;
    return settled & BIT(HB_COLUMN_QUALIFIER);
  }
  static const uint8_t reversed[] = {HB_ROWS_DESCENDING, HB_FAMILIES_DESCENDING,
                                     HB_COLUMNS_DESCENDING};
  if (descending) plan->scan_order |= reversed[column];
  if (column == HB_COLUMN_QUALIFIER && family_later) plan->scan_order |= HB_COLUMNS_BEFORE_FAMILIES;
  return true;
}

static bool choose_order(const hb_table *table, const sqlite3_index_info *info, hb_plan *plan) {
  unsigned settled = 0;
  unsigned listed = 0;
  for (int column = 0; column <= HB_COLUMN_QUALIFIER; column++)
    if (hb_key_plan_is_single(&plan->keys[column])) settled |= BIT(column);
  for (int i = 0; i < info->nOrderBy && listed != KEY_COLUMNS; i++) {
    int column = info->aOrderBy[i].iColumn;
    bool descending = info->aOrderBy[i].desc;
    if (column < 0 || column > HB_COLUMN_TS) return false;
    if (listed & BIT(column)) continue;
    if (!(settled & BIT(column)) && !deliver_term(table, plan, settled, column, descending))
      return false;
    settled |= BIT(column);
    listed |= BIT(column);
    plan->terms.columns[plan->terms.count] = (uint8_t)column;
    plan->terms.descending[plan->terms.count++] = descending;
  }
  return info->nOrderBy > 0;
}

static char *describe(const hb_plan *plan) {
  const hb_key_plan *rows = &plan->keys[HB_COLUMN_ROW];
  sqlite3_str *words = sqlite3_str_new(NULL);
  sqlite3_str_appendall(words, rows->equal || plan->cell_key ? "get"
                               : hb_key_plan_is_range(rows)  ? "range"
                                                             : "scan");
  for (int column = 0; column <= HB_COLUMN_QUALIFIER; column++)
    hb_key_plan_describe(&plan->keys[column], key_names[column], words);
  if (plan->min_ts) sqlite3_str_appendall(words, " ts>=?");
  if (plan->max_ts) sqlite3_str_appendall(words, " ts<=?");
  if (plan->max_version) sqlite3_str_appendall(words, " version<=?");
  if (plan->scan_order & HB_ROWS_DESCENDING) sqlite3_str_appendall(words, " descending");
  return sqlite3_str_finish(words);
}

static void estimate(const hb_plan *plan, sqlite3_index_info *info) {
  const hb_key_plan *columns = &plan->keys[HB_COLUMN_QUALIFIER];
  double cells = CELLS_PER_ROW;
  if (columns->equal) cells = columns->is_list ? 3 : 1;
  if (hb_key_plan_is_range(columns)) cells /= 2;
  if (plan->keys[HB_COLUMN_FAMILY].equal) cells *= 0.8;
  if (plan->min_ts || plan->max_version) cells *= 0.8;
  const hb_key_plan one_row = {.equal = 1};
  hb_key_plan_estimate(plan->cell_key ? &one_row : &plan->keys[HB_COLUMN_ROW], cells, info);
}

static int remember(hb_table *table, const hb_plan *plan, int *number) {
  size_t place = 0;
  while (place < table->plan_count && memcmp(&table->plans[place], plan, sizeof *plan) != 0)
    place++;
  HB_TRY(hb_array_reserve(&table->plans, &table->plan_capacity, place + 1, sizeof *plan));
  if (place == table->plan_count) table->plans[table->plan_count++] = *plan;
  *number = (int)place;
  return SQLITE_OK;
}

int hb_plan_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info) {
  hb_table *table = (hb_table *)vtab;
  hb_plan plan = {0};
  choose_constraints(table, info, &plan);
  plan.unranked = !(info->colUsed & RANK_COLUMNS);
  hb_plan ordered = plan;
  info->orderByConsumed = choose_order(table, info, &ordered);
  if (info->orderByConsumed) plan = ordered;
  estimate(&plan, info);
  HB_TRY(remember(table, &plan, &info->idxNum));
  info->idxStr = describe(&plan);
  info->needToFreeIdxStr = 1;
  return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

/* Only an integer narrows the query; whatever else the operand means is left to SQLite's check. */
static int narrow(sqlite3_value **argv, uint8_t place, int64_t *bound) {
  if (!place) return SQLITE_OK;
  hb_number number;
  HB_TRY(hb_value_number(argv[place - 1], &number));
  if (number.type == SQLITE_INTEGER) *bound = HB_MAX(number.integer, 0);
  return SQLITE_OK;
}

int hb_plan_apply(const hb_plan *plan, hb_store *store, sqlite3_value **argv, hb_query *query) {
  HB_TRY(hb_key_plan_apply(&plan->keys[HB_COLUMN_ROW], store, argv, &query->rows));
  HB_TRY(hb_key_plan_apply(&plan->keys[HB_COLUMN_FAMILY], store, argv, &query->families));
  HB_TRY(hb_key_plan_apply(&plan->keys[HB_COLUMN_QUALIFIER], store, argv, &query->columns));
  HB_TRY(narrow(argv, plan->min_ts, &query->min_ts));
  HB_TRY(narrow(argv, plan->max_ts, &query->max_ts));
  query->order = plan->scan_order;
  query->unranked = plan->unranked;
  return narrow(argv, plan->max_version, &query->max_version);
}

/* The plan took a single equality for one key, but a number can match several. */
static bool matches_several(const hb_key_plan *plan, const hb_keyset *set) {
  return hb_key_plan_is_single(plan) && (!set->points || set->count > 1);
}

hb_grouping hb_plan_grouping(const hb_plan *plan, const hb_store *store, const hb_query *query) {
  if (!plan->terms.count) return HB_UNGROUPED;
  if (matches_several(&plan->keys[HB_COLUMN_ROW], &query->rows)) return HB_GROUP_ALL;
  if (matches_several(&plan->keys[HB_COLUMN_FAMILY], &query->families) ||
      matches_several(&plan->keys[HB_COLUMN_QUALIFIER], &query->columns))
    return HB_GROUP_ROWS;
  const hb_version *version = store->state.version;
  bool has_ties = version->keeps_history || version->options.family_count > 1;
  return plan->oldest_first && has_ties ? HB_GROUP_COLUMNS : HB_UNGROUPED;
}
