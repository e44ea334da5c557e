#include "prepack.h"

#include <unistd.h>

#define HELD_LIMIT (12 << 20)

/* Getting ahead is optional, so it takes none of a heap that the host has limited. */
static bool has_room(const hb_prepacked *packed) {
  return packed->held && *packed->held < HELD_LIMIT && !sqlite3_soft_heap_limit64(-1);
}

int hb_prepack_offer(hb_prepack *prepack, uint64_t offset, hb_slice bytes) {
  if (!has_room(&prepack->result)) return SQLITE_OK;
  if (!prepack->started) hb_packer_start(&prepack->packer, sysconf(_SC_NPROCESSORS_ONLN) > 1);
  prepack->started = true;
  if (!prepack->packer.has_helper) return SQLITE_OK;
  prepack->next_part = offset / HB_MIRROR_PART;
  for (size_t at = 0; at < bytes.size; at += HB_MIRROR_PART) {
    hb_packer_free_slot(&prepack->packer)->raw = (hb_slice){bytes.data + at, HB_MIRROR_PART};
    HB_TRY(hb_packer_submit(&prepack->packer));
  }
  return SQLITE_OK;
}

int hb_prepack_settle(hb_prepack *prepack) {
  if (!prepack->started) return SQLITE_OK;
  hb_prepacked *result = &prepack->result;
  for (size_t begun = hb_packer_withdraw(&prepack->packer); begun > 0; begun--) {
    size_t part = prepack->next_part++;
    hb_slice packed;
    HB_TRY(hb_packer_collect(&prepack->packer, &packed));
    HB_TRY(hb_array_reserve(&result->parts, &result->capacity, part + 1, sizeof *result->parts));
    HB_TRY(hb_buffer_set(&result->parts[part], packed));
    *result->held += packed.size;
  }
  return SQLITE_OK;
}

void hb_prepack_stop(hb_prepack *prepack) {
  if (prepack->started) hb_packer_stop(&prepack->packer);
  prepack->started = false;
}

void hb_prepacked_free(hb_prepacked *packed) {
  for (size_t i = 0; i < packed->capacity; i++) {
    *packed->held -= packed->parts[i].size;
    hb_buffer_free(&packed->parts[i]);
  }
  sqlite3_free(packed->parts);
  *packed = (hb_prepacked){0};
}
