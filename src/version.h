/* A table's options and segments at one moment. A version in use never changes: maintenance works
 * on a draft, and readers and savepoints keep the version that they began with. */
#ifndef HB_VERSION_H
#define HB_VERSION_H

#include "options.h"
#include "router.h"

/* Segments of one age, in row order; no row is in two of them. */
typedef struct hb_run {
  hb_segment **segments;
  size_t count, capacity;
  hb_buffer start; /* rows before this one have been merged into another run */
  size_t inputs;   /* if not 0, this many following runs are being merged into this one */
  int64_t garbage; /* estimated weight of the older cells that this run makes obsolete */
} hb_run;

typedef struct {
  hb_run *runs; /* oldest first */
  size_t count, capacity;
  int64_t max_ts;
  hb_router routers[2]; /* for rows and for single columns; readers build them */
  size_t by_name;       /* the index of the family that has this place in name order */
} hb_family;

typedef struct {
  size_t references;
  hb_options options;
  hb_family *families; /* one for each in `options` */
  uint64_t log_seed;   /* begins the log's chain of checksums; a flush draws a new one */
  uint64_t segments_made;
  /* Set when the version is stored or loaded. */
  uint64_t checksum;
  hb_buffer retired; /* u64 ids of only copies that await removal */
  /* Derived by hb_version_finish. */
  uint64_t entries; /* in its segments */
  unsigned spellings;
  bool expires, keeps_history;
} hb_version;

/* A draft with these options and no segments. NULL if out of memory. */
hb_version *hb_version_new(const hb_options *options);

/* A draft with a version's segments, under options that have at least its families. */
hb_version *hb_version_draft(const hb_version *version, const hb_options *options);

void hb_version_finish(hb_version *draft);
void hb_version_release(hb_version *version);
void hb_version_remove_family(hb_version *draft, size_t family);

/* Inserts an empty run. */
int hb_family_insert_run(hb_family *family, size_t index);
void hb_family_remove_runs(hb_family *family, size_t index, size_t count);

/* Takes a reference of its own. */
int hb_run_append(hb_run *run, hb_segment *segment);
void hb_run_remove_first(hb_run *run);
uint64_t hb_run_weight(const hb_run *run);

/* The first segment whose last row is at or after `row`; `run->count` if there is none. */
size_t hb_run_search(const hb_run *run, hb_slice row);

/* The segment whose range has `row`, if any. */
hb_segment *hb_run_segment_for(const hb_run *run, hb_slice row);

/* Steps through a version's segments by family, age and row. Start with the rest zero. */
typedef struct {
  const hb_version *version;
  size_t family, run, next;
} hb_segment_walk;

hb_segment *hb_segment_walk_next(hb_segment_walk *walk);

/* A version's segments by id. It borrows them; release `segments` with sqlite3_free. */
typedef struct {
  hb_segment **segments;
  size_t count;
} hb_segment_set;

/* `version` may be NULL. */
int hb_segment_set_init(hb_segment_set *set, const hb_version *version);
hb_segment *hb_segment_set_find(const hb_segment_set *set, uint64_t id);

#endif
