#include "cache.h"

#include "settings.h"

#define ALIGNMENT 64
#define OVERHEAD (sizeof(hb_cached) + ALIGNMENT + HB_PADDING)

/* A ring: older than the anchor is the newest block, and newer than it the oldest. */
static hb_cached anchor = {.newer = &anchor, .older = &anchor};
static size_t bytes_held;

hb_cached *hb_cached_new(size_t size) {
  hb_cached *block = sqlite3_malloc64(size + OVERHEAD);
  if (!block) return NULL;
  uint8_t *data = (uint8_t *)(block + 1);
  *block =
      (hb_cached){.references = 1, .size = size, .data = data + (0 - (uintptr_t)data) % ALIGNMENT};
  memset(block->data + size, 0, HB_PADDING);
  return block;
}

void hb_cached_release(hb_cached *block) {
  if (block && --block->references == 0) sqlite3_free(block);
}

static void unlink_block(hb_cached *block) {
  block->newer->older = block->older;
  block->older->newer = block->newer;
}

static void link_as_newest(hb_cached *block) {
  block->newer = &anchor;
  block->older = anchor.older;
  anchor.older->newer = block;
  anchor.older = block;
}

static void evict(hb_cached *block) {
  unlink_block(block);
  *block->home = NULL;
  bytes_held -= block->size + OVERHEAD;
  hb_cached_release(block);
}

static void evict_surplus(void) {
  size_t limit = (size_t)hb_settings[HB_CACHE_SIZE];
  for (hb_cached *oldest = anchor.newer, *next; bytes_held > limit; oldest = next) {
    next = oldest->newer;
    evict(oldest);
  }
}

hb_cached *hb_cache_find(hb_cached **home) {
  hb_process_lock();
  hb_cached *block = *home;
  if (block) {
    block->references++;
    unlink_block(block);
    link_as_newest(block);
  }
  hb_process_unlock();
  return block;
}

void hb_cache_insert(hb_cached **home, hb_cached *block) {
  hb_process_lock();
  if (!*home && block->size + OVERHEAD <= (size_t)hb_settings[HB_CACHE_SIZE]) {
    *home = block;
    block->home = home;
    block->references++;
    link_as_newest(block);
    bytes_held += block->size + OVERHEAD;
    evict_surplus();
  }
  hb_process_unlock();
}

void hb_cache_forget(hb_cached **homes, size_t count) {
  hb_process_lock();
  for (size_t i = 0; i < count; i++)
    if (homes[i]) evict(homes[i]);
  hb_process_unlock();
}

void hb_cache_trim(void) {
  hb_process_lock();
  evict_surplus();
  hb_process_unlock();
}
