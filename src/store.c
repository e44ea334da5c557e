/* Opens a store, and keeps its state in step with what other connections commit. */
#include "store.h"

#include "manifest.h"
#include "settings.h"

int hb_store_open(hb_store *store, sqlite3 *db, const char *schema, const char *name) {
  hb_site *site = &store->site;
  site->mapped = hb_settings[HB_MMAP];
  store->sweep_due = true;
  HB_TRY(hb_catalog_open(&site->catalog, db, schema, name, &site->error));
  return hb_directory_open(&site->directory, &site->catalog);
}

void hb_state_clear(hb_state *state) {
  hb_version_release(state->version);
  hb_version_release(state->stored);
  hb_memstore_release(state->memstore);
  *state = (hb_state){0};
}

void hb_store_close(hb_store *store) {
  hb_store_roll_back(store);
  for (hb_scan *scan = store->idle_scans, *next; scan; scan = next) {
    next = scan->next_idle;
    hb_scan_free(scan);
    sqlite3_free(scan);
  }
  hb_state_clear(&store->state);
  sqlite3_free(store->saved);
  hb_sweep_free(&store->sweep);
  hb_codec_free(&store->site.codec);
  hb_directory_close(&store->site.directory);
  hb_catalog_close(&store->site.catalog);
  sqlite3_free(store->site.error);
}

/* Takes over the draft. */
void hb_store_install(hb_store *store, hb_version *draft) {
  hb_version_finish(draft);
  hb_version_release(store->state.version);
  store->state.version = draft;
  store->site.storage = draft->options.storage;
}

int hb_store_create(hb_store *store, const hb_options *options) {
  hb_site *site = &store->site;
  hb_state *state = &store->state;
  HB_TRY(hb_catalog_create_tables(&site->catalog));
  site->table_id = hb_random_id();
  state->memstore = hb_memstore_new();
  hb_version *draft = state->memstore ? hb_version_new(options) : NULL;
  if (!draft) return SQLITE_NOMEM;
  draft->log_seed = hb_random_id();
  hb_store_install(store, draft);
  state->stored = draft;
  draft->references++;
  HB_TRY(hb_manifest_write(site, draft));
  state->log = (hb_log_end){.chain = draft->log_seed, .manifest_checksum = draft->checksum};
  HB_TRY(hb_log_append(site, &state->log, state->memstore, 0));
  store->schema_changed = true;
  return hb_store_begin(store);
}

static int read_manifest(hb_site *site, const hb_version *known, hb_state *state) {
  hb_version *version;
  HB_TRY(hb_manifest_read(site, known, &version));
  hb_version_release(state->version);
  hb_version_release(state->stored);
  state->version = state->stored = version;
  version->references++;
  return SQLITE_OK;
}

/* Applies what has been logged since `state->log`, and the manifest that goes with it. */
static int follow_log(hb_site *site, hb_state *state) {
  uint64_t seed = state->version->log_seed;
  HB_TRY(hb_log_replay(site, &state->log, state->memstore));
  state->logged = state->memstore->count;
  if (state->log.manifest_checksum != state->version->checksum)
    HB_TRY(read_manifest(site, state->version, state));
  bool matches =
      state->log.manifest_checksum == state->version->checksum && state->version->log_seed == seed;
  return matches ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}

/* Reads the shadow tables into an empty state; clear it even after a failure. */
int hb_state_load(hb_site *site, const hb_version *known, hb_state *state) {
  HB_TRY(read_manifest(site, known, state));
  state->log.chain = state->version->log_seed;
  state->memstore = hb_memstore_new();
  if (!state->memstore) return SQLITE_NOMEM;
  int rc = follow_log(site, state);
  if (rc != SQLITE_CORRUPT_VTAB) return rc;
  return hb_fail(&site->error, rc, "the log of table %s (%s_log) is damaged", site->catalog.name,
                 site->catalog.name);
}

static int reload(hb_store *store, bool keep_segments) {
  hb_state loaded = {0};
  int rc = hb_state_load(&store->site, keep_segments ? store->state.version : NULL, &loaded);
  hb_state_clear(&store->state);
  store->state = loaded;
  return rc;
}

int hb_store_catch_up(hb_store *store) {
  hb_site *site = &store->site;
  hb_state *state = &store->state;
  unsigned data_version = hb_catalog_data_version(&site->catalog);
  bool same_mode = site->mapped == (hb_settings[HB_MMAP] != 0);
  bool deserialized = hb_catalog_is_deserialized(&site->catalog);
  if (store->fresh && data_version == store->data_version && same_mode && !deserialized)
    return SQLITE_OK;
  /* The files are those of the database that the image replaced. */
  if (deserialized && site->directory.path) {
    hb_directory_close(&site->directory);
    hb_sweep_free(&store->sweep);
    same_mode = false;
  }
  site->mapped = hb_settings[HB_MMAP];
  hb_log_end before = state->log;
  int64_t clock = state->clock;
  int rc = state->version && same_mode ? follow_log(site, state) : SQLITE_CORRUPT_VTAB;
  if (rc == SQLITE_CORRUPT_VTAB) {
    if (deserialized) site->table_id = 0; /* another image may have another table of this name */
    rc = reload(store, same_mode);
  }
  store->fresh = rc == SQLITE_OK;
  if (rc != SQLITE_OK) {
    hb_state_clear(state);
    return rc;
  }
  /* Another writer's cells go by its clock, or they could be hidden from the start. */
  bool unchanged = memcmp(&before, &state->log, sizeof before) == 0;
  state->clock = unchanged ? clock : state->log.clock;
  site->storage = state->version->options.storage;
  store->data_version = data_version;
  return SQLITE_OK;
}

int hb_store_clock(hb_store *store, int64_t *now) {
  *now = 0;
  if (!store->state.version->expires) return SQLITE_OK;
  HB_TRY(hb_catalog_now(&store->site.catalog, now));
  *now = store->state.clock = HB_MAX(store->state.clock, *now);
  return SQLITE_OK;
}

hb_scan *hb_store_borrow_scan(hb_store *store) {
  hb_scan *scan = store->idle_scans ? store->idle_scans : hb_zalloc(sizeof *scan);
  if (!scan) return NULL;
  store->idle_scans = scan->next_idle;
  store->open_scans++;
  hb_query_reset(&scan->query);
  return scan;
}

void hb_store_return_scan(hb_store *store, hb_scan *scan) {
  if (!scan) return;
  hb_scan_stop(scan);
  scan->next_idle = store->idle_scans;
  store->idle_scans = scan;
  store->open_scans--;
}

int hb_store_scan(hb_store *store, hb_scan *scan) {
  int64_t now;
  HB_TRY(hb_store_clock(store, &now));
  return hb_scan_start(scan, &store->site, store->state.version, store->state.memstore, now);
}
