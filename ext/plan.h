/* The hbloom table's query plans. */
#ifndef HB_PLAN_H
#define HB_PLAN_H

#include "key_plan.h"
#include "regroup.h"
#include "table.h"

/* All bytes, so that plans can be compared whole. Places in argv count from 1; 0 means none. */
typedef struct hb_plan {
  hb_key_plan keys[3]; /* by column: row, family, qualifier */
  uint8_t min_ts, max_ts, max_version, cell_key;
  uint8_t scan_order;
  bool oldest_first, unranked;
  hb_sort_terms terms; /* of an ORDER BY that the plan has promised */
} hb_plan;

int hb_plan_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);

/* Fills in a query that asks for everything. */
int hb_plan_apply(const hb_plan *plan, hb_store *store, sqlite3_value **argv, hb_query *query);

/* How much of the query's results must be sorted to keep the plan's promise. */
hb_grouping hb_plan_grouping(const hb_plan *plan, const hb_store *store, const hb_query *query);

#endif
