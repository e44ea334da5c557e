/* Turns the constraints on one key column into a keyset.
 *
 * A number compared with a TEXT key means its text, or any spelling of it, or nothing, depending on
 * an affinity that a virtual table cannot see. So a keyset covers every meaning, and SQLite checks
 * each result again. */
#ifndef HB_KEY_PLAN_H
#define HB_KEY_PLAN_H

#include "store.h"

typedef enum { HB_TEXT_ROWS, HB_INTEGER_ROWS, HB_FAMILIES, HB_QUALIFIERS } hb_key_kind;

/* The first four are places in xFilter's argv, counting from 1; 0 means none. */
typedef struct {
  uint8_t equal, low, high, glob;
  uint8_t kind;
  bool is_list; /* `equal` is an IN list, given whole */
  bool low_excluded, high_included, high_is_literal;
  bool has_pattern; /* some bounds may come from LIKE or GLOB, which can match blobs too */
} hb_key_plan;

/* Claims constraints, numbering them on from *argc. Text ranges are used only if `utf8`. */
hb_key_plan hb_key_plan_choose(sqlite3_index_info *info, int column, hb_key_kind kind, bool utf8,
                               int *argc);

/* Numbers a constraint as xFilter's next argument. */
uint8_t hb_claim_constraint(sqlite3_index_info *info, int constraint, int *argc);

static inline bool hb_key_plan_is_single(const hb_key_plan *plan) {
  return plan->equal && !plan->is_list;
}

static inline bool hb_key_plan_is_range(const hb_key_plan *plan) {
  return plan->low || plan->high || plan->glob;
}

/* Appends words such as " row=?" for EXPLAIN QUERY PLAN. */
void hb_key_plan_describe(const hb_key_plan *plan, const char *column, sqlite3_str *words);

/* Sets the cost and the row count by a plan for the row key, where a row gives `results`. */
void hb_key_plan_estimate(const hb_key_plan *plan, double results, sqlite3_index_info *info);

int hb_key_plan_narrow(const hb_key_plan *plan, hb_store *store, sqlite3_value **argv,
                       hb_keyset *set);

/* `set` must hold everything. Even a single equality may leave it with several keys, or all. */
HB_INLINE int hb_key_plan_apply(const hb_key_plan *plan, hb_store *store, sqlite3_value **argv,
                                hb_keyset *set) {
  return plan->equal || hb_key_plan_is_range(plan) ? hb_key_plan_narrow(plan, store, argv, set)
                                                   : SQLITE_OK;
}

#endif
