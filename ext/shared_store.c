#include "shared_store.h"

#include "settings.h"

typedef struct shared_store {
  hb_store store;
  size_t references;
  sqlite3 *db;
  struct shared_store *next, **link;
} shared_store;

/* The process lock guards the links; all else in an entry belongs to its connection. */
static shared_store *stores;

static bool is_same_table(const hb_site *a, const hb_site *b) {
  const char *file_a = a->directory.database;
  const char *file_b = b->directory.database;
  return a->table_id && a->table_id == b->table_id &&
         sqlite3_stricmp(a->catalog.schema, b->catalog.schema) == 0 &&
         (file_a && file_b ? strcmp(file_a, file_b) == 0 : file_a == file_b) &&
         a->directory.writable == b->directory.writable;
}

static shared_store *find_or_add(shared_store *opened) {
  hb_process_lock();
  shared_store *found = stores;
  while (found &&
         !(found->db == opened->db && is_same_table(&found->store.site, &opened->store.site)))
    found = found->next;
  if (!found) {
    opened->next = stores;
    opened->link = &stores;
    if (stores) stores->link = &opened->next;
    stores = opened;
  }
  hb_process_unlock();
  return found ? found : opened;
}

int hb_shared_store_open(sqlite3 *db, const char *schema, const char *name,
                         const hb_options *options, hb_store **store, char **error) {
  shared_store *opened = hb_zalloc(sizeof *opened);
  if (!opened) return SQLITE_NOMEM;
  opened->references = 1;
  opened->db = db;
  hb_site *site = &opened->store.site;
  int rc = hb_store_open(&opened->store, db, schema, name);
  if (rc == SQLITE_OK) {
    rc = options ? hb_store_create(&opened->store, options)
                 : hb_catalog_table_id(&site->catalog, name, &site->table_id);
  }
  hb_site_pass_error(site, rc, error);
  if (rc == SQLITE_OK) {
    shared_store *found = find_or_add(opened);
    rc = hb_catalog_set_name(&found->store.site.catalog, name);
    /* The database may have been replaced by one that looks the same from here. */
    found->store.fresh = false;
    found->references += rc == SQLITE_OK;
    if (rc == SQLITE_OK) *store = &found->store;
  }
  hb_shared_store_release(&opened->store);
  return rc;
}

void hb_shared_store_retain(hb_store *store) {
  ((shared_store *)store)->references++;
}

void hb_shared_store_release(hb_store *store) {
  shared_store *shared = (shared_store *)store;
  if (!shared || --shared->references) return;
  hb_process_lock();
  if (shared->link) *shared->link = shared->next;
  if (shared->next) shared->next->link = shared->link;
  hb_process_unlock();
  hb_store_close(store);
  sqlite3_free(shared);
}
