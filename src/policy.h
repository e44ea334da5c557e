/* Chooses which runs to merge. */
#ifndef HB_POLICY_H
#define HB_POLICY_H

#include "run_writer.h"

/* How many runs of like size automatic compaction waits for. */
#define HB_FAN_IN 4

/* Runs adjacent in age; `count` is 0 if no merge is due. */
typedef struct {
  size_t first, count;
} hb_run_window;

/* Picks among the runs that are not being merged already. */
hb_run_window hb_policy_choose(const hb_job *job, size_t index, size_t fan_in);

/* Whether the memstore should be flushed before it is full, because reads have to pass so many of
 * its markers. */
bool hb_policy_has_many_deletes(const hb_version *version, const hb_memstore *memstore);

/* Whether a merge is under way, and too much is still obsolete. */
bool hb_policy_is_behind(const hb_family *family);

#endif
