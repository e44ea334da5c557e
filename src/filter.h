/* Asks a segment's filters about a key, in two steps so that the memory reads of several segments
 * overlap. */
#ifndef HB_FILTER_H
#define HB_FILTER_H

#include "bloom.h"
#include "segment.h"

typedef enum { HB_NO_FILTER, HB_MAYBE, HB_ABSENT } hb_verdict;

/* A row, perhaps with a qualifier, and their hashes. */
typedef struct {
  hb_slice row, qualifier;
  uint64_t row_hash, column_hash;
} hb_filter_key;

typedef struct {
  const uint8_t *line; /* NULL if no filter applies */
  uint64_t hash;
  hb_cached *pin;
} hb_probe;

/* The number of the block whose chunk covers a key. The filter must be present. */
HB_INLINE size_t hb_filter_chunk(const hb_filter *filter, hb_slice row, hb_slice qualifier) {
  size_t rank = filter->fence.count > 1 ? hb_fence_rank(&filter->fence, row, qualifier) : 0;
  return filter->first_block + rank - (rank > 0);
}

HB_INLINE void hb_probe_aim_at(hb_probe *probe, const uint8_t *lines, size_t line_count,
                               uint64_t hash) {
  *probe = (hb_probe){lines + hb_bloom_line_offset(hash, line_count), hash, NULL};
  __builtin_prefetch(probe->line);
}

HB_INLINE void hb_probe_release(hb_probe *probe) {
  if (probe->pin) hb_cached_release(probe->pin);
  probe->pin = NULL;
}

/* Finds the key's cache line in one filter of an open segment, and starts to fetch it. The probe
 * must then be tested or released. */
int hb_probe_aim(hb_probe *probe, hb_segment *segment, hb_filter_kind kind,
                 const hb_filter_key *key);

HB_INLINE hb_verdict hb_probe_test(hb_probe *probe, hb_counters *counters) {
  if (!probe->line) return HB_NO_FILTER;
  bool maybe = hb_bloom->test(probe->line, probe->hash);
  hb_probe_release(probe);
  counters->bloom_checks++;
  counters->bloom_negatives += !maybe;
  return maybe ? HB_MAYBE : HB_ABSENT;
}

/* Both steps at once. */
int hb_filter_check(hb_segment *segment, hb_filter_kind kind, const hb_filter_key *key,
                    hb_verdict *verdict);

/* The row filter's verdict on a range, which only a prefix filter can give. */
int hb_filter_check_range(hb_segment *segment, const hb_range *range, hb_verdict *verdict);

/* The filter that decides a lookup of a row, or of one column. */
HB_INLINE hb_filter_kind hb_filter_for(const hb_tail *tail, bool one_column) {
  return one_column && tail->filters[HB_COLUMN_FILTER].fence.count ? HB_COLUMN_FILTER
                                                                   : HB_ROW_FILTER;
}

#endif
