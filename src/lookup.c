#include "lookup.h"

#include "settings.h"
#include "source.h"

static bool is_too_old(const hb_segment *segment, int64_t min_ts) {
  return segment->record.summary.max_ts < min_ts && !segment->record.summary.row_markers;
}

HB_OUTLINE int aim_by_search(hb_lookup *lookup, const hb_lookup_scope *scope,
                             hb_candidate *candidate, hb_route *route) {
  hb_segment *segment = candidate->segment;
  HB_TRY(hb_segment_open(segment));
  candidate->gate = (uint8_t)hb_filter_for(&segment->image->tail, scope->column);
  candidate->has_row_markers = segment->record.summary.row_markers;
  HB_TRY(hb_probe_aim(&candidate->probe, segment, candidate->gate, &lookup->key));
  hb_block chunk;
  if (route && route->chunk && hb_image_block_in_place(segment->image, route->chunk, &chunk)) {
    route->lines = chunk.data;
    route->line_count = (uint32_t)(chunk.size / HB_BLOOM_LINE);
  }
  return SQLITE_OK;
}

HB_INLINE void aim_by_route(const hb_lookup *lookup, hb_candidate *candidate,
                            const hb_route *route) {
  candidate->gate = route->by_column ? HB_COLUMN_FILTER : HB_ROW_FILTER;
  candidate->has_row_markers = false;
  hb_probe_aim_at(&candidate->probe, route->lines, route->line_count,
                  route->by_column ? lookup->key.column_hash : lookup->key.row_hash);
}

HB_INLINE uint64_t memstore_hash(const hb_lookup *lookup, const hb_lookup_scope *scope) {
  return scope->entries->by_column ? lookup->key.column_hash : lookup->key.row_hash;
}

int hb_lookup_aim(hb_lookup *lookup, const hb_lookup_scope *scope, hb_slice row) {
  hb_filter_key *key = &lookup->key;
  key->row = row;
  key->row_hash = hb_hash_row(row);
  if (scope->column) {
    key->qualifier = *scope->column;
    key->column_hash = hb_hash_column(key->row_hash, key->qualifier);
  }
  if (scope->memstore)
    __builtin_prefetch(hb_memstore_slot(scope->memstore, scope->entries, scope->family,
                                        memstore_hash(lookup, scope)));
  hb_route *routes = NULL;
  if (scope->routers && hb_settings[HB_BLOOM_ENABLED]) {
    routes = hb_router_find(&scope->routers[scope->column != NULL], scope->runs, scope->run_count,
                            scope->column, row);
  }
  size_t routed = 0;
  lookup->count = 0;
  for (size_t run = scope->run_count; run-- > 0;) {
    hb_route *route = routes ? &routes[run] : NULL;
    hb_segment *segment = route ? route->segment : hb_run_segment_for(&scope->runs[run], row);
    if (!segment || (scope->min_ts && is_too_old(segment, scope->min_ts))) continue;
    hb_candidate *candidate = &lookup->candidates[lookup->count];
    candidate->segment = segment;
    candidate->run = (uint32_t)run;
    if (route && route->lines) {
      aim_by_route(lookup, candidate, route);
      routed++;
    } else {
      HB_TRY(aim_by_search(lookup, scope, candidate, route));
    }
    lookup->count++;
  }
  scope->site->counters.cache_hits += (int64_t)routed;
  /* A hit would otherwise wait for the filters, and then again for an index. */
  lookup->slots_fetched = scope->expect_hits;
  for (size_t i = lookup->slots_fetched ? lookup->count : 0; i-- > 0;)
    hb_segment_prefetch_slots(lookup->candidates[i].segment, key, scope->column);
  return SQLITE_OK;
}

void hb_lookup_test(hb_lookup *lookup, hb_lookup_scope *scope) {
  size_t kept = 0;
  for (size_t i = 0; i < lookup->count; i++) {
    hb_candidate *candidate = &lookup->candidates[i];
    hb_verdict verdict = hb_probe_test(&candidate->probe, &scope->site->counters);
    /* A row marker has no column, so a column filter cannot rule it out. */
    if (verdict == HB_ABSENT &&
        !(candidate->has_row_markers && candidate->gate == HB_COLUMN_FILTER))
      continue;
    candidate->verdict = (uint8_t)verdict;
    if (!lookup->slots_fetched)
      hb_segment_prefetch_slots(candidate->segment, &lookup->key, scope->column);
    lookup->candidates[kept++] = *candidate;
  }
  lookup->count = kept;
  scope->expect_hits = kept;
  hb_entry_key key = {
      .family = scope->family, .row = lookup->key.row, .qualifier = lookup->key.qualifier};
  lookup->entry = scope->memstore ? hb_memstore_find(scope->memstore, scope->entries, &key,
                                                     memstore_hash(lookup, scope))
                                  : NULL;
}

void hb_lookup_fetch(hb_lookup *lookup, const hb_lookup_scope *scope) {
  for (size_t i = 0; i < lookup->count; i++)
    lookup->candidates[i].hint =
        hb_segment_prefetch_cells(lookup->candidates[i].segment, &lookup->key, scope->column);
}

void hb_lookup_abandon(hb_lookup *lookup) {
  for (size_t i = 0; i < lookup->count; i++)
    hb_probe_release(&lookup->candidates[i].probe);
  lookup->count = 0;
}
