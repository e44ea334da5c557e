/* Turns a merge's results into a new segment of a draft. */
#ifndef HB_RUN_WRITER_H
#define HB_RUN_WRITER_H

#include "merge.h"

/* Compaction cuts segments at about this size before compression, which bounds a step's work. */
#define HB_SEGMENT_TARGET ((uint64_t)16 << 20)

/* Maintenance of a draft. Beside a job, `index` is a family's. */
typedef struct {
  hb_site *site;
  hb_version *draft;
  int64_t now;
  bool memstore_is_empty;
} hb_job;

/* Is shown one cell for each `interval` of weight written. */
typedef struct {
  int (*visit)(void *context, const hb_found *found, uint64_t interval);
  void *context;
  uint64_t interval;
} hb_sampler;

typedef struct {
  uint64_t size; /* the segment ends with the row that reaches this; 0 means no limit */
  bool small;    /* it is a small part of its family, so a stricter filter costs little */
  const hb_sampler *sampler;
} hb_segment_goal;

/* Writes from the merge's current result on, and appends the segment, if any, to the run. The merge
 * is left at its end or at the start of a row. */
int hb_write_segment(const hb_job *job, hb_merge *merge, hb_segment_goal goal, hb_run *run);

#endif
