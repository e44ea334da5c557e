/* Merges runs. A merge proceeds in steps through the rows: its output run holds those done, and
 * its inputs start where it stopped, so any step can be committed and read like any other version.
 */
#ifndef HB_COMPACTION_H
#define HB_COMPACTION_H

#include "policy.h"

/* Does steps of at most `step_size` bytes of the merges that are due, until *budget bytes are spent
 * or none is left. *changed is set if the draft was. */
int hb_compact_some(const hb_job *job, size_t index, size_t fan_in, uint64_t step_size,
                    int64_t *budget, bool *changed);

/* Rewrites a whole family as one run of the cells that are live under `retention`. The memstore
 * must be empty. */
int hb_compact_all(const hb_job *job, size_t index, const hb_family_options *retention);

#endif
