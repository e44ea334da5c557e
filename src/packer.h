/* Compresses a stream of parts on two cores: a helper thread works ahead while the caller stores
 * the results, in order. The thread lives only until hb_packer_stop and never calls SQLite, so the
 * host can fork, close and unload as before. */
#ifndef HB_PACKER_H
#define HB_PACKER_H

#include "codec.h"

#include <pthread.h>

/* A row of the mirror holds this much of a segment, or its end. */
#define HB_MIRROR_PART ((size_t)512 << 10)

#define HB_PACKER_SLOTS 4

typedef struct {
  hb_slice raw;
  hb_buffer scratch; /* for the caller to read `raw` into */
  hb_buffer packed;
  bool done;
  int rc;
} hb_packer_slot;

typedef struct {
  hb_packer_slot slots[HB_PACKER_SLOTS];
  size_t submitted, claimed, collected;
  hb_codec codec;
  bool has_helper, stopping;
  pthread_t helper;
  pthread_mutex_t mutex;
  pthread_cond_t changed;
} hb_packer;

/* Without a helper, whether not asked for or not to be had, the caller does all the work. */
void hb_packer_start(hb_packer *packer, bool with_helper);
void hb_packer_stop(hb_packer *packer);

/* The slot to fill in and submit next; NULL until one is collected. */
hb_packer_slot *hb_packer_free_slot(hb_packer *packer);
int hb_packer_submit(hb_packer *packer);

/* Takes back the parts that have not been begun. Returns how many are left to collect. */
size_t hb_packer_withdraw(hb_packer *packer);

/* The oldest part submitted, compressed. It lasts until the next submission. */
int hb_packer_collect(hb_packer *packer, hb_slice *packed);

#endif
