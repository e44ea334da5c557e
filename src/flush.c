#include "flush.h"

/* How many cells of a full memstore are looked up to estimate what they make obsolete. */
#define SAMPLES 32
#define SAMPLED_ROW_LIMIT 1024

#define SMALL_CELLS 100000
#define SMALL_SHARE 16

typedef struct {
  hb_merge_input older; /* the family's runs before this flush */
  hb_query query;
  hb_merge merge;
  double garbage;
} estimate;

/* What the sampled cell replaces or deletes stands for as much, in proportion, in its interval. */
static int weigh_obsolete(void *context, const hb_found *sample, uint64_t interval) {
  estimate *e = context;
  const hb_cell *cell = sample->cell;
  hb_query_reset(&e->query);
  HB_TRY(hb_keyset_point(&e->query.rows, sample->row));
  if (cell->type != HB_ROW_MARKER) HB_TRY(hb_keyset_point(&e->query.columns, cell->qualifier));
  HB_TRY(hb_merge_start(&e->merge, &e->older));
  uint64_t obsolete = 0;
  for (int seen = 0; !e->merge.at_end && seen < SAMPLED_ROW_LIMIT; seen++) {
    const hb_found *old = &e->merge.found;
    bool pushed_out = cell->type != HB_MARKER &&
                      old->version + sample->version - 1 == e->older.retention->versions;
    if (cell->type == HB_ROW_MARKER || old->cell->ts == cell->ts || pushed_out)
      obsolete += hb_cell_weight(old->row, old->cell);
    HB_TRY(hb_merge_next(&e->merge));
  }
  e->garbage += (double)interval * (double)obsolete / (double)hb_cell_weight(sample->row, cell);
  if (cell->type == HB_MARKER || cell->type == HB_ROW_MARKER) e->garbage += (double)interval;
  return SQLITE_OK;
}

static bool is_small_beside(const hb_memstore *memstore, const hb_family *family) {
  uint64_t weight = 0;
  for (size_t i = 0; i < family->count; i++)
    weight += hb_run_weight(&family->runs[i]);
  return memstore->count < SMALL_CELLS && memstore->bytes * SMALL_SHARE < weight;
}

int hb_flush_family(const hb_job *job, hb_memstore *memstore, size_t index) {

  hb_family *family = &job->draft->families[index];
  size_t older = family->count;
  hb_segment_goal goal = {.small = is_small_beside(memstore, family)};
  HB_TRY(hb_family_insert_run(family, older));
  hb_run *run = &family->runs[older];

  hb_query everything = {0};
  hb_query_reset(&everything);
  const hb_family_options *retention = &job->draft->options.families[index];
  hb_merge_input input = {job->site, &everything, index,    retention, NULL,
                          0,         memstore,    job->now, older > 0, NULL};
  estimate e = {.older = {job->site, &e.query, index, retention, family->runs, older, NULL,
                          job->now, false, NULL}};
  hb_sampler sampler = {weigh_obsolete, &e, memstore->bytes / SAMPLES + 1};
  if (older && job->draft->options.auto_compact) goal.sampler = &sampler;

  hb_merge merge = {0};
  int rc = hb_merge_start(&merge, &input);
  if (rc == SQLITE_OK) rc = hb_write_segment(job, &merge, goal, run);
  hb_merge_free(&merge);
  hb_merge_free(&e.merge);
  hb_query_free(&e.query);
  run->garbage = (int64_t)HB_MIN(e.garbage, (double)HB_SEGMENT_SIZE_LIMIT);
  if (!run->count) hb_family_remove_runs(family, older, 1);
  return rc;
}
