/* An open segment's bytes, verified block by block. A file's image is shared by all the process's
 * connections; one in private memory belongs to a single connection.
 *
 * Damage is SQLITE_CORRUPT_VTAB and a missing file SQLITE_NOTFOUND; callers word the message. */
#ifndef HB_IMAGE_H
#define HB_IMAGE_H

#include "cache.h"
#include "codec.h"
#include "format.h"

#include <stdatomic.h>

/* What the manifest says a segment's bytes must be. */
typedef struct {
  uint64_t size, tail_size, tail_checksum;
} hb_seal;

/* A verified block, padded. Release it when done. */
typedef struct {
  const uint8_t *data;
  size_t size;
  hb_cached *pin;
} hb_block;

/* Set once a block has been verified where it lies. */
typedef struct {
  _Atomic(const uint8_t *) data;
  _Atomic size_t size;
} hb_block_slot;

typedef struct hb_image hb_image;
struct hb_image {
  hb_block_slot *slots;
  hb_tail tail;
  hb_cached **cached; /* NULL if every block is read in place */
  hb_seal seal;
  uint8_t *memory; /* NULL under mmap=off */
  size_t memory_size;
  char *path; /* NULL for private memory */
  _Atomic int fd;
  hb_buffer tail_copy;
  uint64_t device, inode;
  size_t references;
  hb_image *next_shared;
};

int hb_image_open(const char *path, const hb_seal *seal, bool mapped, hb_image **result);

/* Takes over anonymous memory, whether or not it succeeds. The tail and footer must be in it. */
int hb_image_adopt(uint8_t *memory, size_t memory_size, const hb_seal *seal, hb_image **result);

void hb_image_release(hb_image *image);

/* Keeps the image readable after its file is removed. */
int hb_image_hold(hb_image *image);

/* Stops sharing an image that was found damaged. */
void hb_image_withdraw(hb_image *image);

/* Unverified bytes: in place, or read into `scratch`. */
int hb_image_read(hb_image *image, uint64_t offset, size_t size, hb_buffer *scratch,
                  hb_slice *bytes);

HB_INLINE bool hb_image_block_in_place(const hb_image *image, size_t number, hb_block *block) {
  hb_block_slot *slot = &image->slots[number];
  block->data = atomic_load_explicit(&slot->data, memory_order_acquire);
  block->size = atomic_load_explicit(&slot->size, memory_order_relaxed);
  return block->data;
}

bool hb_image_block_from_cache(hb_image *image, size_t number, hb_block *block);

/* Reads and verifies a block. One that needs a copy enters the cache if `keep` is set. */
int hb_image_load_block(hb_image *image, hb_codec *codec, size_t number, bool keep,
                        hb_block *block);

HB_INLINE void hb_block_release(hb_block *block) {
  if (block->pin) hb_cached_release(block->pin);
  block->pin = NULL;
}

#endif
