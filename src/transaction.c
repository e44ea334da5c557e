/* A store's savepoints, commit and rollback. */
#include "store.h"

#define ROLLED_BACK_SLACK (1 << 20)

static hb_state share_state(const hb_state *state) {
  if (state->version) {
    state->version->references++;
    state->stored->references++;
    state->memstore->references++;
  }
  return *state;
}

/* Levels that SQLite opened before the first write are filled in with the same state. */
static int save_levels(hb_store *store, size_t count) {
  HB_TRY(hb_array_reserve(&store->saved, &store->saved_capacity, count, sizeof *store->saved));
  if (store->state.version) store->state.entries = store->state.memstore->count;
  while (store->saved_count < count)
    store->saved[store->saved_count++] = share_state(&store->state);
  return SQLITE_OK;
}

static void keep_levels(hb_store *store, size_t count) {
  while (store->saved_count > count)
    hb_state_clear(&store->saved[--store->saved_count]);
}

static int start_writing(hb_store *store) {
  HB_TRY(save_levels(store, 1));
  store->writing = true;
  return SQLITE_OK;
}

int hb_store_begin(hb_store *store) {
  HB_TRY(hb_store_refresh(store));
  int64_t now;
  HB_TRY(hb_store_clock(store, &now));
  return start_writing(store);
}

int hb_store_begin_drop(hb_store *store) {
  int rc = hb_store_refresh(store);
  if (rc != SQLITE_OK && rc != SQLITE_CORRUPT_VTAB && rc != SQLITE_ERROR) return rc;
  store->schema_changed = true;
  return start_writing(store);
}

int hb_store_savepoint(hb_store *store, int level) {
  return store->writing ? save_levels(store, (size_t)level + 2) : SQLITE_OK;
}

void hb_store_release(hb_store *store, int level) {
  keep_levels(store, (size_t)HB_MAX(level, 0) + 1);
}

/* Undone entries stay in a memstore for its readers' sake, so it is replaced once they dominate. */
static void shed_rolled_back(hb_state *state) {
  if (state->memstore->rolled_back_bytes < state->memstore->bytes + ROLLED_BACK_SLACK) return;
  hb_memstore *copy = hb_memstore_copy(state->memstore, &state->logged);
  if (!copy) return;
  hb_memstore_release(state->memstore);
  state->memstore = copy;
}

void hb_store_roll_back_to(hb_store *store, int level) {
  size_t index = (size_t)level + 1;
  if (index >= store->saved_count) return;
  hb_state *state = &store->state;
  int64_t clock = state->clock;
  hb_state_clear(state);
  *state = share_state(&store->saved[index]);
  keep_levels(store, index + 1);
  store->sweep.chosen.size = 0;
  store->fresh &= state->version != NULL;
  if (!state->version) return;
  state->clock = HB_MAX(state->clock, clock);
  store->site.storage = state->version->options.storage;
  hb_memstore_roll_back(state->memstore, state->entries);
  shed_rolled_back(state);
}

bool hb_store_has_changes(const hb_store *store) {
  const hb_state *state = &store->state;
  return state->version &&
         (state->version != state->stored || state->logged < state->memstore->count);
}

static void stop_writing(hb_store *store) {
  keep_levels(store, 0);
  store->writing = store->schema_changed = store->synced = store->gone = store->moved_cells = false;
}

void hb_store_commit(hb_store *store) {
  if (!store->writing) return;
  store->data_version = hb_catalog_data_version(&store->site.catalog);
  hb_sweep_after_commit(&store->sweep, &store->site, store->gone ? NULL : store->state.version);
  if (store->gone) {
    if (store->site.directory.path) hb_os_remove_empty_directory(store->site.directory.path);
    hb_state_clear(&store->state);
  }
  store->fresh = store->state.version;
  store->sweep_due = false;
  stop_writing(store);
}

void hb_store_roll_back(hb_store *store) {
  if (!store->writing) return;
  hb_store_roll_back_to(store, -1);
  /* A commit that reported failure may have taken effect, and it may have left files. */
  if (store->synced || store->schema_changed) store->fresh = false;
  store->sweep_due |= store->synced;
  stop_writing(store);
}
