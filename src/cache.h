/* The process's one LRU cache, for the blocks that cannot be read in place. */
#ifndef HB_CACHE_H
#define HB_CACHE_H

#include "base.h"

typedef struct hb_cached hb_cached;

/* A block is found through its home, a pointer that its owner keeps and only the cache touches. */
struct hb_cached {
  hb_cached *newer, *older;
  hb_cached **home;
  _Atomic size_t references;
  size_t size;
  uint8_t *data; /* padded, and aligned to a cache line */
};

/* An uncached block with one reference, for the caller to fill. */
hb_cached *hb_cached_new(size_t size);
void hb_cached_release(hb_cached *block);

/* Takes a reference to the block at `home`, if there is one. */
hb_cached *hb_cache_find(hb_cached **home);

/* Offers a block to the cache; the caller keeps its reference. */
void hb_cache_insert(hb_cached **home, hb_cached *block);

/* Evicts an owner's blocks before it frees their homes. */
void hb_cache_forget(hb_cached **homes, size_t count);

/* Evicts down to the cache_size setting. */
void hb_cache_trim(void);

#endif
