/* Reads one family: merges its sources and passes on the live cells that a query asks for. Queries,
 * flushes and compactions all read through it.
 *
 * It visits rows, and in each row spans: a range of columns, or a single one. The sources that may
 * hold the row are `present`, and those with cells left in the span are `active`. */
#ifndef HB_MERGE_H
#define HB_MERGE_H

#include "history.h"
#include "lookup.h"
#include "query.h"
#include "source.h"

typedef struct {
  hb_site *site;
  const hb_query *query;
  size_t family;
  const hb_family_options *retention;
  const hb_run *runs; /* oldest first */
  size_t run_count;
  hb_memstore *memstore; /* may be NULL */
  int64_t now;           /* 0 lets nothing expire */
  bool keep_markers;     /* for a merge that leaves older runs */
  hb_router *routers;    /* the family's, if `runs` are all of a finished version's */
} hb_merge_input;

/* In a list of rows, this many lookups are under way at once: one at each stage, and the current.
 */
#define HB_LOOKUPS 4

/* All zeroes is ready to start. It keeps its memory from one start to the next. */
typedef struct {
  hb_found found;
  bool at_end;

  hb_source **active;
  size_t active_count;
  size_t taken; /* the place in `active` of the source that must move before the next pick */
  hb_history history;
  uint64_t head; /* of the current column */
  hb_slice column;
  size_t skipped;
  int64_t skip_above;   /* newer puts cannot change a result, so they need not be read */
  const hb_range *span; /* NULL for a single column */

  hb_lookup_scope scope;
  const hb_query *query;
  bool keep_markers;
  size_t visible;     /* entries of the memstore */
  hb_source *sources; /* the memstore's, then the runs' from the newest; each is set up when used */
  size_t capacity;
  uint64_t blocks_fetched; /* the site's count at the start */
  hb_source **present;     /* newest first */
  size_t present_count;
  size_t on_row; /* in a range: the present sources, then those that a row marker hides */
  size_t opened; /* how many present sources have been sought for a single column */
  hb_filter_key key;
  bool row_hashed, column_hashed;
  bool in_row, in_range;
  const hb_range *range;
  size_t rows_done, spans_done; /* items of the query's keysets */
  bool stepping_back;           /* through a range of columns, one at a time */
  hb_buffer column_bytes, successor, row_prefix;
  size_t steps;
  hb_lookup lookups[HB_LOOKUPS];
  hb_candidate *candidates;
} hb_merge;

/* Moves to the first result. The input's query, runs and memstore must last as long as the merge.
 */
int hb_merge_start(hb_merge *merge, const hb_merge_input *input);
int hb_merge_next(hb_merge *merge);

/* In place of hb_merge_next under HB_ROW_BY_ROW; row_scan.h has their counterparts. */
int hb_merge_skip_row(hb_merge *merge);
int hb_merge_read_column(hb_merge *merge, const hb_word *name, const hb_cell **cell);
int hb_merge_row_is_live(hb_merge *merge, bool *live);

/* Lets go of cached blocks. */
void hb_merge_stop(hb_merge *merge);
void hb_merge_free(hb_merge *merge);

/* The timestamp below which a family's cells have expired. */
HB_INLINE int64_t hb_expired_below(const hb_family_options *retention, int64_t now) {
  return retention->ttl == HB_UNLIMITED ? 0 : now - retention->ttl * 1000;
}

/* For the merge's own files. */

HB_INLINE hb_source *hb_merge_memstore_source(hb_merge *merge) {
  hb_source *source = merge->sources;
  source->memstore = merge->scope.memstore;
  source->family = merge->scope.family;
  source->visible = merge->visible;
  return source;
}

HB_INLINE hb_source *hb_merge_run_source(hb_merge *merge, size_t run) {
  hb_source *source = &merge->sources[merge->scope.run_count - run];
  source->run = &merge->scope.runs[run];
  source->age = run + 1;
  source->min_ts = merge->scope.min_ts;
  return source;
}

/* Orders a source's cell against the current column. A source with no cell counts as before it. */
HB_INLINE int hb_merge_compare_column(const hb_merge *merge, const hb_source *source) {
  return source->has_cell ? hb_cell_compare_qualifier(&source->cell, merge->column, merge->head)
                          : -1;
}

/* Moves to the query's next named row, making present the sources that may hold it. */
int hb_merge_look_up_row(hb_merge *merge);

/* Puts the present sources on a named row, as a range of columns needs. */
int hb_merge_enter_row(hb_merge *merge);

/* Seeks the next present source for the current column, and makes it active if it has it. */
int hb_merge_open_column(hb_merge *merge);

/* Moves to the next row, or sets `at_end`. */
int hb_merge_next_row(hb_merge *merge);

/* Drops the present sources that are older than the one at `index`, if that has a row marker. */
HB_INLINE void hb_merge_apply_row_marker(hb_merge *merge, size_t index) {
  uint64_t age = merge->present[index]->marker_age;
  if (!age) return;
  merge->history.row_marker_age = age;
  merge->history.hidden_before = HB_MAX(merge->history.hidden_before, age);
  merge->present_count = index + 1;
}

#endif
