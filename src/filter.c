#include "filter.h"

#include "options.h"
#include "settings.h"

int hb_probe_aim(hb_probe *probe, hb_segment *segment, hb_filter_kind kind,
                 const hb_filter_key *key) {
  const hb_tail *tail = &segment->image->tail;
  const hb_filter *filter = &tail->filters[kind];
  *probe = (hb_probe){0};
  if (!filter->fence.count || !hb_settings[HB_BLOOM_ENABLED]) return SQLITE_OK;
  hb_slice row = key->row;
  uint64_t hash = kind == HB_COLUMN_FILTER ? key->column_hash : key->row_hash;
  if (kind == HB_ROW_FILTER && tail->bloom == HB_BLOOM_ROWPREFIX) {
    row = hb_key_prefix(row, tail->prefix_length);
    hash = hb_hash_row(row);
  }
  hb_slice qualifier = kind == HB_COLUMN_FILTER ? key->qualifier : hb_key_first;
  hb_block chunk = {0};
  HB_TRY(hb_segment_block(segment, hb_filter_chunk(filter, row, qualifier), &chunk));
  hb_probe_aim_at(probe, chunk.data, chunk.size / HB_BLOOM_LINE, hash);
  probe->pin = chunk.pin;
  return SQLITE_OK;
}

int hb_filter_check(hb_segment *segment, hb_filter_kind kind, const hb_filter_key *key,
                    hb_verdict *verdict) {
  hb_probe probe = {0};
  HB_TRY(hb_probe_aim(&probe, segment, kind, key));
  *verdict = hb_probe_test(&probe, &segment->site->counters);
  return SQLITE_OK;
}

/* True if `high` has the prefix too, or is the first key after all that have it. */
static bool ends_within(hb_slice high, hb_slice prefix) {
  size_t shared = hb_key_shared(high, prefix);
  return shared == prefix.size || (shared == prefix.size - 1 && high.size == prefix.size &&
                                   high.data[shared] == prefix.data[shared] + 1);
}

int hb_filter_check_range(hb_segment *segment, const hb_range *range, hb_verdict *verdict) {
  const hb_tail *tail = &segment->image->tail;
  *verdict = HB_NO_FILTER;
  if (tail->bloom != HB_BLOOM_ROWPREFIX || !range->low.size) return SQLITE_OK;
  hb_slice prefix = hb_key_prefix(range->low, tail->prefix_length);
  size_t escape = prefix.data[0] == HB_KEY_ESCAPE ? HB_KEY_ESCAPE_SIZE : 0;
  if (prefix.size < tail->prefix_length + escape || !ends_within(range->high, prefix))
    return SQLITE_OK;
  return hb_filter_check(segment, HB_ROW_FILTER, &(hb_filter_key){.row = prefix}, verdict);
}
