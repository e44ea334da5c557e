/* The way from a named row to the segments that may hold it. Each stage starts the memory reads
 * that the next will need, so the runs wait together, and so do the neighbours in a list of rows.
 */
#ifndef HB_LOOKUP_H
#define HB_LOOKUP_H

#include "filter.h"
#include "memstore.h"
#include "version.h"

/* What the lookups of one merge have in common. */
typedef struct {
  hb_site *site;
  const hb_run *runs; /* oldest first */
  size_t run_count;
  hb_router *routers;            /* as in hb_family; may be NULL */
  hb_memstore *memstore;         /* may be NULL */
  const hb_entry_table *entries; /* the memstore's, to look in */
  size_t family;
  const hb_slice *column; /* if exactly one is asked for */
  int64_t min_ts;
  bool expect_hits; /* the last row passed a filter */
} hb_lookup_scope;

typedef struct {
  hb_probe probe;
  hb_segment *segment;
  uint32_t run;
  uint8_t gate, verdict; /* an hb_filter_kind and its hb_verdict */
  bool has_row_markers;
  uint32_t hint; /* the first slot of the row index that has the key's tag, or 0 */
} hb_candidate;

typedef struct {
  hb_filter_key key;
  hb_candidate *candidates; /* room for one for each run; newest first */
  size_t count;
  const hb_entry *entry; /* the first of the row or column in the memstore */
  bool slots_fetched;
} hb_lookup;

/* The stages, in order. */
int hb_lookup_aim(hb_lookup *lookup, const hb_lookup_scope *scope, hb_slice row);
void hb_lookup_test(hb_lookup *lookup, hb_lookup_scope *scope);
void hb_lookup_fetch(hb_lookup *lookup, const hb_lookup_scope *scope);

/* For a lookup that was aimed but may not have been tested. */
void hb_lookup_abandon(hb_lookup *lookup);

#endif
