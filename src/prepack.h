/* Compresses a segment's mirror on a second core while the segment is still being written. It only
 * gets ahead of the commit: a part that the helper has not reached is left for then. */
#ifndef HB_PREPACK_H
#define HB_PREPACK_H

#include "packer.h"

/* Parts of one mirror, by number; those not compressed are empty. All zeroes is none. */
typedef struct {
  hb_buffer *parts;
  size_t capacity;
  size_t *held; /* the bytes that all of the table's segments hold in this way */
} hb_prepacked;

/* Start with `result.held` set, and the rest zero. */
typedef struct {
  hb_prepacked result;
  hb_packer packer;
  bool started;
  size_t next_part; /* the first of those with the helper */
} hb_prepack;

/* Gives the helper up to HB_PACKER_SLOTS whole parts, which must last until they are settled. */
int hb_prepack_offer(hb_prepack *prepack, uint64_t offset, hb_slice bytes);

/* Keeps the offered parts that the helper has begun, and takes back the rest. */
int hb_prepack_settle(hb_prepack *prepack);

/* Ends the helper. The result stays. */
void hb_prepack_stop(hb_prepack *prepack);

static inline hb_slice hb_prepacked_part(const hb_prepacked *packed, size_t part) {
  return part < packed->capacity ? hb_buffer_slice(&packed->parts[part]) : (hb_slice){0};
}

void hb_prepacked_free(hb_prepacked *packed);

#endif
