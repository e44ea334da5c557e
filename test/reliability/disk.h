/* A model of what a disk may hold if everything stops now: a file's bytes are safe once it is
 * synced, and its name once its directory is. It covers the working directory and those in it. */
#ifndef RELIABILITY_DISK_H
#define RELIABILITY_DISK_H

#include "support.h"

typedef enum {
  DISK_KEEPS_ALL,    /* the process died */
  DISK_KEEPS_SYNCED, /* the power failed */
  DISK_KEEPS_SOME,   /* it failed after some sectors and names had been written back, at random */
  DISK_OUTCOMES
} disk_outcome;

typedef struct disk_state disk_state;

/* Takes all that exists for synced. */
void disk_start(void);

/* What is there now, and what of it is safe. */
const disk_state *disk_observe(void);

/* Notes a sync of the file or directory as last observed. */
void disk_sync(int fd);

/* Whether the outcome is the same for both states, and can only be so. */
bool disk_same_outcome(const disk_state *a, const disk_state *b, disk_outcome outcome);

/* Replaces the working directory's contents. The file `kept` is rewritten, so it keeps its inode.
 */
void disk_restore(const disk_state *state, disk_outcome outcome, uint64_t *random,
                  const char *kept);

#endif
