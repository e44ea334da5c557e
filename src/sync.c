/* Writes a transaction's changes to the shadow tables, just before SQLite commits it. */
#include "commands.h"
#include "manifest.h"
#include "mirror.h"

static int take_name_if_ours(void *context, const char *name, uint64_t id) {
  hb_store *store = context;
  if (id != store->site.table_id) return SQLITE_OK;
  store->gone = false;
  return hb_catalog_set_name(&store->site.catalog, name);
}

/* SQLite does not report a CREATE, RENAME or DROP that was rolled back, so the table is sought by
 * its id. */
static int find_table(hb_store *store) {
  hb_catalog *catalog = &store->site.catalog;
  uint64_t id;
  HB_TRY(hb_catalog_table_id(catalog, catalog->name, &id));
  store->gone = id != store->site.table_id;
  return store->gone ? hb_catalog_list_tables(catalog, take_name_if_ours, store) : SQLITE_OK;
}

/* This connection's open scans see the commit's removals at once. */
static int hold_for_open_scans(hb_store *store, const hb_segment_set *next) {
  if (!store->open_scans) return SQLITE_OK;
  for (hb_segment *segment = store->site.segments; segment; segment = segment->next) {
    if (hb_segment_set_find(next, segment->record.id)) continue;
    int rc = hb_segment_hold(segment);
    if (rc != SQLITE_CORRUPT_VTAB) HB_TRY(rc);
  }
  return SQLITE_OK;
}

static int sync_file(hb_segment *segment) {
  const char *path = segment->image->path;
  return hb_os_fail(&segment->site->error, hb_os_sync(path), "sync", path);
}

static int store_new_segments(hb_site *site, const hb_segment_set *stored,
                              const hb_segment_set *next) {
  int64_t synchronous = -1;
  for (size_t i = 0; i < next->count; i++) {
    hb_segment *segment = next->segments[i];
    if (hb_segment_set_find(stored, segment->record.id)) continue;
    if (!segment->record.owner) {
      HB_TRY(hb_mirror_write(segment));
      continue;
    }
    if (synchronous < 0) HB_TRY(hb_catalog_pragma(&site->catalog, "synchronous", &synchronous));
    if (synchronous) HB_TRY(sync_file(segment));
  }
  return synchronous > 0 ? hb_directory_sync(&site->directory, &site->error) : SQLITE_OK;
}

static int store_segments(hb_store *store, const hb_segment_set *stored,
                          const hb_segment_set *next) {
  HB_TRY(hold_for_open_scans(store, next));
  /* Deleting first lets the new rows reuse the pages. */
  for (size_t i = 0; i < stored->count; i++) {
    hb_segment *segment = stored->segments[i];
    if (!segment->record.owner && !hb_segment_set_find(next, segment->record.id))
      HB_TRY(hb_mirror_delete(segment));
  }
  HB_TRY(store_new_segments(&store->site, stored, next));
  for (size_t i = 0; i < next->count; i++)
    next->segments[i]->unpublished_in = 0;
  return SQLITE_OK;
}

static int store_version(hb_store *store) {
  hb_site *site = &store->site;
  hb_state *state = &store->state;
  if (state->version->log_seed != state->stored->log_seed) {
    HB_TRY(hb_catalog_run(&site->catalog, HB_CLEAR_LOG, (hb_parameters){0}, NULL, NULL));
    state->log = (hb_log_end){.chain = state->version->log_seed};
  }
  hb_segment_set stored, next = {0};
  int rc = hb_segment_set_init(&stored, state->stored);
  if (rc == SQLITE_OK) rc = hb_segment_set_init(&next, state->version);
  if (rc == SQLITE_OK) rc = store_segments(store, &stored, &next);
  sqlite3_free(stored.segments);
  sqlite3_free(next.segments);
  HB_TRY(rc);
  HB_TRY(hb_manifest_write(site, state->version));
  hb_version_release(state->stored);
  state->stored = state->version;
  state->stored->references++;
  return SQLITE_OK;
}

/* A directory or a schema that cannot be listed leaves files for a later sweep; it does not fail
 * the commit. */
static int choose_files_to_remove(hb_store *store, hb_version *next) {
  int rc = hb_sweep_choose(&store->sweep, &store->site, store->state.stored, next,
                           store->sweep_due || store->gone);
  return rc == SQLITE_CANTOPEN || rc == SQLITE_CORRUPT_VTAB || rc == SQLITE_AUTH ? SQLITE_OK : rc;
}

static int write_changes(hb_store *store) {
  hb_state *state = &store->state;
  if (store->schema_changed) HB_TRY(find_table(store));
  if (store->gone) return choose_files_to_remove(store, NULL);
  if (!state->version) return SQLITE_OK;
  if (state->logged < state->memstore->count) HB_TRY(hb_store_maintain(store));
  bool new_version = state->version != state->stored;
  if (new_version || store->sweep_due || store->schema_changed)
    HB_TRY(choose_files_to_remove(store, state->version));
  if (!hb_store_has_changes(store) && state->clock == state->log.clock) return SQLITE_OK;
  store->synced = true;
  if (new_version) HB_TRY(store_version(store));
  state->log.manifest_checksum = state->version->checksum;
  state->log.clock = state->clock;
  HB_TRY(hb_log_append(&store->site, &state->log, state->memstore, state->logged));
  state->logged = state->memstore->count;
  return SQLITE_OK;
}

int hb_store_sync(hb_store *store) {
  if (!store->writing) return SQLITE_OK;
  sqlite3 *db = store->site.catalog.db;
  sqlite3_int64 rowid = sqlite3_last_insert_rowid(db);
  int rc = write_changes(store);
  sqlite3_set_last_insert_rowid(db, rowid);
  return rc;
}
