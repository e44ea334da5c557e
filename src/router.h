/* Takes a row key to its segment and filter chunk in every run of a family with one search, where
 * a lookup would otherwise search each run and each filter. It is only a shortcut, built once a
 * version has served enough lookups to pay for it, from the segments that are open by then. */
#ifndef HB_ROUTER_H
#define HB_ROUTER_H

#include "segment.h"

/* Where the keys between two neighbouring boundaries lie in one run. */
typedef struct {
  hb_segment *segment;  /* NULL if the run has none of them */
  const uint8_t *lines; /* of the chunk, once it has been verified in place */
  uint32_t line_count;
  uint32_t chunk; /* a block's number; 0 if the lookup must find its own way */
  bool by_column; /* the chunk is the column filter's */
} hb_route;

/* All zeroes is ready. */
typedef struct {
  hb_fence boundaries;
  hb_route *routes; /* for each interval, one for each run, oldest first */
  hb_encoder encoded;
  size_t open_segments; /* when it was built */
  bool waited;
  size_t lookups_left; /* until it is looked at again */
} hb_router;

struct hb_run;

/* Builds or rebuilds the router if that is due; a failure only leaves it as it was or empty. */
void hb_router_maintain(hb_router *router, const struct hb_run *runs, size_t count,
                        bool one_column);

/* The row's routes, or NULL. */
HB_INLINE hb_route *hb_router_find(hb_router *router, const struct hb_run *runs, size_t count,
                                   bool one_column, hb_slice row) {
  if (HB_UNLIKELY(router->lookups_left-- == 0)) hb_router_maintain(router, runs, count, one_column);
  if (!router->routes) return NULL;
  return router->routes + hb_fence_rank(&router->boundaries, row, hb_key_first) * count;
}

void hb_router_free(hb_router *router);

#endif
