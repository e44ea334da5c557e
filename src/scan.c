#include "scan.h"

/* Whether `a` comes before `b`, whose family is the earlier in the scan's order. */
static bool overtakes(const hb_found *a, const hb_found *b, unsigned order) {
  int sign = hb_key_compare(a->row, b->row);
  if (sign) return order & HB_ROWS_DESCENDING ? sign > 0 : sign < 0;
  if (!(order & HB_COLUMNS_BEFORE_FAMILIES)) return false;
  sign = hb_key_compare(a->cell->qualifier, b->cell->qualifier);
  if (sign) return order & HB_COLUMNS_DESCENDING ? sign > 0 : sign < 0;
  return order & HB_VERSIONS_BEFORE_FAMILIES && a->cell->ts > b->cell->ts;
}

void hb_scan_choose_merge(hb_scan *scan) {
  hb_merge *best = NULL;
  for (hb_merge *merge = scan->merges; merge < scan->merges + scan->count; merge++)
    if (!merge->at_end && (!best || overtakes(&merge->found, &best->found, scan->query.order)))
      best = merge;
  scan->current = best;
  scan->found = best ? &best->found : NULL;
}

int hb_scan_next_in_order(hb_scan *scan) {
  hb_merge *merge = scan->current;
  int rc = hb_merge_next(merge);
  if (rc != SQLITE_OK) {
    scan->found = NULL;
  } else if (merge->at_end || merge->found.starts_row ||
             scan->query.order & HB_COLUMNS_BEFORE_FAMILIES) {
    hb_scan_choose_merge(scan);
  }
  return rc;
}

static int start_merges(hb_scan *scan, hb_site *site, int64_t now) {
  const hb_version *version = scan->version;
  const hb_query *query = &scan->query;
  size_t count = version->options.family_count;
  for (size_t i = 0; i < count; i++) {
    size_t place = query->order & HB_FAMILIES_DESCENDING ? count - 1 - i : i;
    size_t index = version->families[place].by_name;
    const hb_family_options *options = &version->options.families[index];
    if (!hb_keyset_contains(&query->families, hb_family_name(options))) continue;
    if (scan->count == scan->capacity)
      HB_TRY(hb_array_reserve(&scan->merges, &scan->capacity, count, sizeof *scan->merges));
    hb_family *family = &version->families[index];
    hb_merge_input input = {site,          query,          index, options, family->runs,
                            family->count, scan->memstore, now,   false,   family->routers};
    HB_TRY(hb_merge_start(&scan->merges[scan->count++], &input));
  }
  return SQLITE_OK;
}

int hb_scan_start(hb_scan *scan, hb_site *site, hb_version *version, hb_memstore *memstore,
                  int64_t now) {
  hb_scan_stop(scan);
  scan->version = version;
  scan->memstore = memstore;
  version->references++;
  memstore->references++;

  HB_TRY(start_merges(scan, site, now));
  hb_scan_choose_merge(scan);
  return SQLITE_OK;
}

void hb_scan_stop(hb_scan *scan) {
  for (size_t i = 0; i < scan->count; i++)
    hb_merge_stop(&scan->merges[i]);
  hb_version_release(scan->version);
  hb_memstore_release(scan->memstore);
  scan->version = NULL;
  scan->memstore = NULL;
  scan->found = NULL;
  scan->count = 0;
}

void hb_scan_free(hb_scan *scan) {
  hb_scan_stop(scan);
  for (size_t i = 0; i < scan->capacity; i++)
    hb_merge_free(&scan->merges[i]);
  sqlite3_free(scan->merges);
  hb_query_free(&scan->query);
}
