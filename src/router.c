#include "router.h"

#include "filter.h"
#include "query.h"
#include "version.h"

/* A route costs about as much to build as it saves this many lookups. */
#define LOOKUPS_PER_ROUTE 8
#define FIRST_WAIT 32

static const hb_filter *gate_of(const hb_segment *segment, bool one_column) {
  const hb_tail *tail = &segment->image->tail;
  return &tail->filters[hb_filter_for(tail, one_column)];
}

static int add_boundary_after(hb_keyset *set, hb_slice row) {
  HB_TRY(hb_buffer_append(&set->bytes, row.data, row.size));
  return hb_keyset_add_point(set, (hb_slice){(const uint8_t *)"", 1});
}

/* A row that two chunks share gets an interval to itself. */
static int add_segment_boundaries(hb_keyset *set, const hb_segment *segment, bool one_column) {
  HB_TRY(hb_keyset_add_point(set, segment->record.summary.first_row));
  HB_TRY(add_boundary_after(set, segment->record.summary.last_row));
  const hb_fence *chunks = segment->image ? &gate_of(segment, one_column)->fence : NULL;
  for (size_t i = 1; chunks && i < chunks->count; i++) {
    hb_slice row, qualifier;
    hb_fence_key(chunks, i, &row, &qualifier);
    HB_TRY(hb_keyset_add_point(set, row));
    if (qualifier.size) HB_TRY(add_boundary_after(set, row));
  }
  return SQLITE_OK;
}

static hb_route route_for(const hb_run *run, hb_slice row, bool one_column) {
  hb_route route = {.segment = hb_run_segment_for(run, row)};
  if (!route.segment || !route.segment->image || route.segment->record.summary.row_markers)
    return route;
  const hb_tail *tail = &route.segment->image->tail;
  const hb_filter *filter = gate_of(route.segment, one_column);
  if (!filter->fence.count || tail->bloom == HB_BLOOM_ROWPREFIX) return route;
  size_t chunk = hb_filter_chunk(filter, row, hb_key_first);
  if (chunk == hb_filter_chunk(filter, row, hb_key_end)) route.chunk = (uint32_t)chunk;
  route.by_column = filter == &tail->filters[HB_COLUMN_FILTER];
  return route;
}

static int build(hb_router *router, const hb_run *runs, size_t count, bool one_column,
                 hb_keyset *rows, hb_fence_builder *fence) {
  hb_keyset_begin_points(rows);
  for (const hb_run *run = runs; run < runs + count; run++) {
    if (run->start.size) HB_TRY(hb_keyset_add_point(rows, hb_buffer_slice(&run->start)));
    for (size_t i = 0; i < run->count; i++)
      HB_TRY(add_segment_boundaries(rows, run->segments[i], one_column));
  }
  hb_keyset_finish_points(rows);
  for (size_t i = 0; i < rows->count; i++)
    HB_TRY(hb_fence_add(fence, rows->items[i].low, hb_key_first));
  hb_fence_encode(&router->encoded, fence);
  HB_TRY(router->encoded.rc);
  hb_decoder decoder = {.rest = hb_buffer_slice(&router->encoded.bytes)};
  hb_fence_decode(&decoder, &router->boundaries);
  if (decoder.failed) return SQLITE_TOOBIG;
  router->routes = hb_zalloc((rows->count + 1) * count * sizeof *router->routes);
  if (!router->routes) return SQLITE_NOMEM;
  for (size_t i = 0; i < rows->count; i++)
    for (size_t run = 0; run < count; run++)
      router->routes[(i + 1) * count + run] = route_for(&runs[run], rows->items[i].low, one_column);
  return SQLITE_OK;
}

void hb_router_maintain(hb_router *router, const hb_run *runs, size_t count, bool one_column) {
  size_t segments = 0;
  size_t open = 0;
  for (size_t run = 0; run < count; run++)
    for (size_t i = 0; i < runs[run].count; i++, segments++)
      open += runs[run].segments[i]->image != NULL;

  if (router->waited && open != router->open_segments) {
    hb_router_free(router);
    hb_keyset rows = {0};
    hb_fence_builder fence = {0};
    if (build(router, runs, count, one_column, &rows, &fence) == SQLITE_OK)
      router->open_segments = open;
    hb_keyset_free(&rows);
    hb_fence_builder_free(&fence);
  }
  router->waited = true;
  router->lookups_left = FIRST_WAIT + segments * count * LOOKUPS_PER_ROUTE;
}

void hb_router_free(hb_router *router) {
  sqlite3_free(router->routes);
  hb_buffer_free(&router->encoded.bytes);
  *router = (hb_router){0};
}
