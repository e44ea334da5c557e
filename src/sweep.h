/* Finds and removes the files that nothing needs any more.
 *
 * Files are chosen under the write lock and removed after the commit. A mirrored file can always
 * go: an older snapshot has its own mirror rows. An only copy can go if this database retired it or
 * made it, once the commit is durable and no snapshot in any process is older. */
#ifndef HB_SWEEP_H
#define HB_SWEEP_H

#include "version.h"

/* All zeroes is ready. */
typedef struct {
  hb_buffer chosen;  /* hb_file_name each */
  hb_buffer due;     /* the only copies chosen last, until a checkpoint clears them */
  hb_buffer waiting; /* earlier ones, until a checkpoint passes `waiting_frames` */
  int waiting_frames;
} hb_sweep;

/* Chooses what can go once `next` replaces `stored`; either may be NULL. Brings `next->retired` up
 * to date if it differs from `stored`. With `strangers`, the files of dropped tables count too. */
int hb_sweep_choose(hb_sweep *sweep, hb_site *site, const hb_version *stored, hb_version *next,
                    bool strangers);

/* `current` is the version just committed; NULL for a dropped table. */
void hb_sweep_after_commit(hb_sweep *sweep, hb_site *site, const hb_version *current);
void hb_sweep_free(hb_sweep *sweep);

#endif
