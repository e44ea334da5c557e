/* A view's query plan. It lies in idxStr, after the words for EXPLAIN, at the offset in idxNum. */
#ifndef HB_VIEW_PLAN_H
#define HB_VIEW_PLAN_H

#include "key_plan.h"

typedef struct {
  uint64_t columns_used; /* as SQLite's colUsed */
  hb_key_plan rows, qualifiers;
  uint8_t order;
} hb_view_plan;

#endif
