/* hbloom_segments, hbloom_explain and hbloom_stats. */
#include "commands.h"
#include "function_table.h"
#include "functions.h"
#include "table.h"
#include "values.h"

#define FILTER_VERSION 1

typedef int (*filler)(hb_table *table, sqlite3_value **arguments, hb_rows *rows);

/* Looking changes no counter. */
static int fill_from_table(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error,
                           filler fill) {
  hb_table_handle handle;
  int rc = hb_table_find(db, arguments[0], &handle, error);
  if (rc == SQLITE_OK) {
    hb_counters counters = handle.store->site.counters;
    rc = fill(handle.table, arguments, rows);
    handle.store->site.counters = counters;
  }
  return hb_table_handle_close(&handle, rc, error);
}

static void add_row_key(hb_rows *rows, const hb_table *table, hb_slice key) {
  bool is_blob;
  hb_slice content = hb_key_content(key, &is_blob);
  if (table->integer_rows) {
    hb_rows_integer(rows, hb_key_integer(key));
  } else {
    (is_blob ? hb_rows_blob : hb_rows_text)(rows, content);
  }
}

static void add_integer_if(hb_rows *rows, bool present, int64_t number) {
  if (present) {
    hb_rows_integer(rows, number);
  } else {
    hb_rows_null(rows);
  }
}

static void add_filter_columns(hb_rows *rows, const hb_tail *tail) {
  const hb_filter *filter = &tail->filters[hb_filter_for(tail, true)];
  bool present = filter->fence.count;
  bool by_column = tail->bloom == HB_BLOOM_ROWCOL;
  hb_rows_string(rows, hb_bloom_names[tail->bloom]);
  hb_rows_integer(rows, (int64_t)filter->keys);
  hb_rows_integer(rows, (int64_t)filter->bytes);
  hb_rows_integer(rows, (int64_t)filter->fence.count);
  add_integer_if(rows, present, FILTER_VERSION);
  hb_rows_string(rows, present ? "XXH3" : NULL);
  add_integer_if(rows, present, HB_BLOOM_HASH_COUNT);
  add_integer_if(rows, present, (int64_t)filter->capacity);
  hb_rows_string(rows, !present ? NULL : by_column ? "row,qualifier" : "row");
  add_integer_if(rows, tail->bloom == HB_BLOOM_ROWPREFIX, (int64_t)tail->prefix_length);
  hb_rows_integer(rows, (int64_t)tail->filters[HB_ROW_FILTER].bytes);
  hb_rows_integer(rows, (int64_t)tail->filters[HB_DELETE_FILTER].keys);
  hb_rows_integer(rows, (int64_t)tail->filters[HB_DELETE_FILTER].bytes);
}

static void add_segment_identity(hb_rows *rows, const hb_segment_walk *walk,
                                 const hb_segment *segment) {
  hb_rows_integer(rows, (int64_t)segment->record.number);
  hb_rows_string(rows, walk->version->options.families[walk->family].name);
}

static int list_segments(hb_table *table, sqlite3_value **arguments, hb_rows *rows) {
  (void)arguments;
  hb_segment_walk walk = {.version = table->vtab.store->state.version};
  for (hb_segment *segment; (segment = hb_segment_walk_next(&walk));) {
    HB_TRY(hb_segment_open(segment));
    const hb_summary *summary = &segment->record.summary;
    const hb_tail *tail = &segment->image->tail;
    add_segment_identity(rows, &walk, segment);
    hb_rows_string(rows, segment->image->path);
    hb_rows_integer(rows, (int64_t)segment->record.seal.size);
    hb_rows_integer(rows, (int64_t)summary->cells);
    add_row_key(rows, table, summary->first_row);
    add_row_key(rows, table, summary->last_row);
    add_integer_if(rows, summary->max_ts >= 0, summary->min_ts);
    add_integer_if(rows, summary->max_ts >= 0, summary->max_ts);
    add_filter_columns(rows, tail);
    hb_rows_integer(rows, (int64_t)(summary->column_markers + summary->row_markers));
    hb_rows_integer(rows, (int64_t)tail->data.count);
    hb_rows_string(rows, hb_compression_names[tail->compression]);
    hb_rows_integer(rows, (int64_t)walk.run + 1);
  }
  return SQLITE_OK;
}

static int ask_for_lookup(hb_table *table, sqlite3_value **arguments, hb_query *query) {
  hb_store *store = table->vtab.store;
  hb_slice key;
  HB_TRY(hb_value_row(store, arguments[1], &table->row, &key));
  HB_TRY(hb_keyset_point(&query->rows, key));
  if (arguments[2] && sqlite3_value_type(arguments[2]) != SQLITE_NULL) {
    HB_TRY(hb_value_qualifier(store, arguments[2], &table->qualifier, &key));
    HB_TRY(hb_keyset_point(&query->columns, key));
  }
  size_t family = HB_ALL_FAMILIES;
  if (arguments[3]) HB_TRY(hb_value_family(store, arguments[3], HB_ALL_FAMILIES, &family));
  if (family == HB_ALL_FAMILIES) return SQLITE_OK;
  return hb_keyset_point(&query->families,
                         hb_family_name(&hb_store_options(store)->families[family]));
}

/* The source that the finished lookup had for a run; NULL if it did not read that family. */
static const hb_source *source_for(const hb_scan *scan, const hb_segment_walk *walk) {
  for (hb_merge *merge = scan->merges; merge < scan->merges + scan->count; merge++)
    if (merge->found.family == walk->family) return hb_merge_run_source(merge, walk->run);
  return NULL;
}

/* A lookup does not ask the filter of a segment out of range, so each is asked here. */
static int filter_verdict(hb_segment *segment, const hb_query *query, hb_verdict *verdict) {
  hb_filter_key key = {.row = query->rows.items->low, .qualifier = query->columns.items->low};
  key.row_hash = hb_hash_row(key.row);
  key.column_hash = hb_hash_column(key.row_hash, key.qualifier);
  HB_TRY(hb_segment_open(segment));
  return hb_filter_check(segment, hb_filter_for(&segment->image->tail, query->columns.points), &key,
                         verdict);
}

static int explain_lookup(hb_table *table, sqlite3_value **arguments, hb_scan *scan,
                          hb_rows *rows) {
  HB_TRY(ask_for_lookup(table, arguments, &scan->query));
  HB_TRY(hb_store_scan(table->vtab.store, scan));
  while (scan->found)
    HB_TRY(hb_scan_next(scan));
  hb_segment_walk walk = {.version = scan->version};
  for (hb_segment *segment; (segment = hb_segment_walk_next(&walk));) {
    const hb_run *run = &scan->version->families[walk.family].runs[walk.run];
    const hb_source *source = source_for(scan, &walk);
    if (!source) continue;
    hb_verdict verdict;
    HB_TRY(filter_verdict(segment, &scan->query, &verdict));
    bool in_range = hb_run_segment_for(run, scan->query.rows.items->low) == segment;
    bool used = in_range && source->segment == segment;
    add_segment_identity(rows, &walk, segment);
    hb_rows_string(rows, verdict == HB_MAYBE ? "maybe" : verdict == HB_ABSENT ? "absent" : NULL);
    hb_rows_integer(rows, in_range);
    hb_rows_integer(rows, used && source->was_read);
    hb_rows_integer(rows, used && source->had_match);
  }
  return SQLITE_OK;
}

static int explain(hb_table *table, sqlite3_value **arguments, hb_rows *rows) {
  hb_scan scan = {0}; /* a recycled one would remember earlier lookups */
  hb_query_reset(&scan.query);
  int rc = explain_lookup(table, arguments, &scan, rows);
  hb_scan_free(&scan);
  return rc;
}

static int take_number(void *context, int64_t number, hb_slice data) {
  (void)data;
  *(int64_t *)context = number;
  return SQLITE_OK;
}

static int list_stats(hb_table *table, sqlite3_value **arguments, hb_rows *rows) {
  (void)arguments;
  hb_store *store = table->vtab.store;
  const hb_counters *counters = &store->site.counters;
  int64_t mirror_bytes = 0;
  HB_TRY(hb_catalog_run(&store->site.catalog, HB_MIRROR_BYTES, (hb_parameters){0}, take_number,
                        &mirror_bytes));
  int64_t segments = 0;
  for (hb_segment_walk walk = {.version = store->state.version}; hb_segment_walk_next(&walk);)
    segments++;
  const struct {
    const char *name;
    int64_t value;
  } stats[] = {
      {"bloom_checks", counters->bloom_checks},
      {"bloom_negatives", counters->bloom_negatives},
      {"bloom_false_positives", counters->bloom_false_positives},
      {"segments_read", counters->segments_read},
      {"blocks_read", counters->blocks_read},
      {"seeks", counters->seeks},
      {"reads_rowcol_would_save", counters->reads_rowcol_would_save},
      {"segments", segments},
      {"segments_healed", store->site.segments_healed},
      {"memstore_bytes", (int64_t)store->state.memstore->bytes},
      {"mirror_bytes", mirror_bytes},
      {"cache_hits", counters->cache_hits},
      {"cache_misses", counters->cache_misses},
  };
  for (size_t i = 0; i < HB_COUNT(stats); i++) {
    hb_rows_string(rows, stats[i].name);
    hb_rows_integer(rows, stats[i].value);
  }
  int64_t uses = counters->cache_hits + counters->cache_misses;
  hb_rows_string(rows, "cache_hit_ratio");
  hb_rows_real(rows, uses ? (double)counters->cache_hits / (double)uses : 0);
  return SQLITE_OK;
}

static int fill_segments(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  return fill_from_table(db, arguments, rows, error, list_segments);
}

static int fill_explain(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  return fill_from_table(db, arguments, rows, error, explain);
}

static int fill_stats(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  return fill_from_table(db, arguments, rows, error, list_stats);
}

/* Direct only: from a view that has a key column of its own, the lookup by name could recurse. */
static const hb_function_table functions[] = {
    {"hbloom_segments",
     "segment, family, file, bytes, cells, first_row, last_row, min_ts, max_ts, bloom, bloom_keys, "
     "bloom_bytes, bloom_chunks, bloom_version, bloom_hash_type, bloom_hash_count, "
     "bloom_key_capacity, bloom_comparator, prefix_length, row_bloom_bytes, delete_bloom_keys, "
     "delete_bloom_bytes, markers, blocks, compression, run",
     "table_name", 1, "usage: hbloom_segments('table')", SQLITE_VTAB_DIRECTONLY, fill_segments},
    {"hbloom_explain", "segment, family, bloom, in_range, read, found",
     "table_name, row_key, qualifier_key, family_name", 2,
     "usage: hbloom_explain('table', row [, qualifier [, family]])", SQLITE_VTAB_DIRECTONLY,
     fill_explain},
    {"hbloom_stats", "name, value", "table_name", 1, "usage: hbloom_stats('table')",
     SQLITE_VTAB_DIRECTONLY, fill_stats},
};

int hb_introspection_register(sqlite3 *db) {
  for (size_t i = 0; i < HB_COUNT(functions); i++)
    HB_TRY(hb_function_table_register(db, &functions[i]));
  return SQLITE_OK;
}
