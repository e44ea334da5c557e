/* The planning half of key_plan.h. */
#include "key_plan.h"

/* The size of a table is not known at planning time, so these only rank the kinds of plan. */
#define LIST_ROWS 25
#define RANGE_ROWS 1e3
#define OPEN_RANGE_ROWS 1e5
#define TABLE_ROWS 1e6

typedef struct {
  int single, list, low, high, glob; /* constraints; -1 for none */
} candidates;

uint8_t hb_claim_constraint(sqlite3_index_info *info, int constraint, int *argc) {
  if (constraint < 0) return 0;
  info->aConstraintUsage[constraint].argvIndex = ++*argc;
  return (uint8_t)*argc;
}

static int *place_for(candidates *found, sqlite3_index_info *info, int i) {
  switch (info->aConstraint[i].op) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
  case SQLITE_INDEX_CONSTRAINT_IS:
    return sqlite3_vtab_in(info, i, -1) ? &found->list : &found->single;
  case SQLITE_INDEX_CONSTRAINT_GT:
  case SQLITE_INDEX_CONSTRAINT_GE:
    return &found->low;
  case SQLITE_INDEX_CONSTRAINT_LT:
  case SQLITE_INDEX_CONSTRAINT_LE:
    return &found->high;
  case SQLITE_INDEX_CONSTRAINT_GLOB:
    return &found->glob;
  default:
    return NULL;
  }
}

static candidates find_candidates(sqlite3_index_info *info, int column, hb_key_plan *plan) {
  candidates found = {-1, -1, -1, -1, -1};
  for (int i = 0; i < info->nConstraint; i++) {
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
    if (constraint->iColumn != column) continue;
    plan->has_pattern |= constraint->op == SQLITE_INDEX_CONSTRAINT_GLOB ||
                         constraint->op == SQLITE_INDEX_CONSTRAINT_LIKE;
    int *place = constraint->usable ? place_for(&found, info, i) : NULL;
    if (!place || *place >= 0) continue;
    if (plan->kind == HB_INTEGER_ROWS ||
        sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0)
      *place = i;
  }
  return found;
}

static bool is_literal_text(sqlite3_index_info *info, int constraint) {
  sqlite3_value *literal;
  return sqlite3_vtab_rhs_value(info, constraint, &literal) == SQLITE_OK &&
         sqlite3_value_type(literal) == SQLITE_TEXT;
}

hb_key_plan hb_key_plan_choose(sqlite3_index_info *info, int column, hb_key_kind kind, bool utf8,
                               int *argc) {
  hb_key_plan plan = {.kind = (uint8_t)kind};
  candidates found = find_candidates(info, column, &plan);
  int equal = found.single >= 0 ? found.single : found.list;
  if (equal >= 0) {
    plan.equal = hb_claim_constraint(info, equal, argc);
    plan.is_list = found.single < 0 && sqlite3_vtab_in(info, equal, 1);
    /* Text has one meaning, and so has any operand against an INTEGER column. */
    info->aConstraintUsage[equal].omit =
        kind == HB_INTEGER_ROWS || (utf8 && is_literal_text(info, equal));
    return plan;
  }
  if (kind != HB_INTEGER_ROWS) plan.glob = hb_claim_constraint(info, found.glob, argc);
  if (kind != HB_INTEGER_ROWS && !utf8) return plan;
  plan.low = hb_claim_constraint(info, found.low, argc);
  plan.high = hb_claim_constraint(info, found.high, argc);
  if (plan.low) plan.low_excluded = info->aConstraint[found.low].op == SQLITE_INDEX_CONSTRAINT_GT;
  if (plan.high) {
    sqlite3_value *literal;
    plan.high_included = info->aConstraint[found.high].op == SQLITE_INDEX_CONSTRAINT_LE;
    plan.high_is_literal = sqlite3_vtab_rhs_value(info, found.high, &literal) == SQLITE_OK;
  }
  if (kind == HB_INTEGER_ROWS || plan.has_pattern) return plan;
  if (plan.low) info->aConstraintUsage[found.low].omit = is_literal_text(info, found.low);
  if (plan.high) info->aConstraintUsage[found.high].omit = is_literal_text(info, found.high);
  return plan;
}

void hb_key_plan_describe(const hb_key_plan *plan, const char *column, sqlite3_str *words) {
  if (plan->equal) sqlite3_str_appendf(words, plan->is_list ? " %s IN (...)" : " %s=?", column);
  if (plan->low) sqlite3_str_appendf(words, plan->low_excluded ? " %s>?" : " %s>=?", column);
  if (plan->high) sqlite3_str_appendf(words, plan->high_included ? " %s<=?" : " %s<?", column);
  if (plan->glob) sqlite3_str_appendf(words, " %s GLOB ?", column);
}

void hb_key_plan_estimate(const hb_key_plan *plan, double results, sqlite3_index_info *info) {
  double rows = TABLE_ROWS;
  if (plan->equal) {
    rows = plan->is_list ? LIST_ROWS : 1;
  } else if (hb_key_plan_is_range(plan)) {
    rows = plan->glob || (plan->low && plan->high) ? RANGE_ROWS : OPEN_RANGE_ROWS;
  }
  info->estimatedCost = rows * (results + 1);
  info->estimatedRows = (sqlite3_int64)HB_MAX(rows * results, 1);
}
