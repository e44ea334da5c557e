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

static bool is_same_table(const hb_store *opened, const hb_store *old) {
  const hb_site *a = &opened->site;
  const hb_site *b = &old->site;
  const char *file_a = a->directory.database;
  const char *file_b = b->directory.database;
  return a->table_id && a->table_id == b->table_id &&
         sqlite3_stricmp(a->catalog.schema, b->catalog.schema) == 0 &&
         (file_a && file_b ? strcmp(file_a, file_b) == 0 : file_a == file_b) &&
         a->directory.writable == b->directory.writable;
}

/* Statements prepared before sqlite3_deserialize go on using their table, whose store follows its
 * name into the new image. */
static bool has_taken_place_of(const hb_store *opened, const hb_store *old) {
  const hb_catalog *a = &opened->site.catalog;
  const hb_catalog *b = &old->site.catalog;
  return a->deserialized && !opened->writing && !old->writing &&
         sqlite3_stricmp(a->schema, b->schema) == 0 && sqlite3_stricmp(a->name, b->name) == 0;
}

static shared_store *find(const shared_store *opened,
                          bool (*matches)(const hb_store *opened, const hb_store *old)) {
  shared_store *found = stores;
  while (found && !(found->db == opened->db && matches(&opened->store, &found->store)))
    found = found->next;
  return found;
}

static shared_store *find_or_add(shared_store *opened) {
  hb_process_lock();
  shared_store *found = find(opened, is_same_table);
  if (!found) found = find(opened, has_taken_place_of);
  if (!found) {
    opened->next = stores;
    opened->link = &stores;
    if (stores) stores->link = &opened->next;
    stores = opened;
  }
  hb_process_unlock();
  return found ? found : opened;
}

/* A store outlives a rename. But if its old name still has its id, someone has copied the shadow
 * tables, and the two tables would write to and sweep each other. */
static int follow_name(hb_site *site, const char *name) {
  hb_catalog *catalog = &site->catalog;
  uint64_t id = 0;
  if (sqlite3_stricmp(catalog->name, name) != 0)
    HB_TRY(hb_catalog_table_id(catalog, catalog->name, &id));
  if (!id || id != site->table_id) return hb_catalog_set_name(catalog, name);
  return hb_fail(&site->error, SQLITE_CORRUPT_VTAB,
                 "tables %s and %s have one id: copy a table's cells, not its shadow tables",
                 catalog->name, name);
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
    rc = hb_site_pass_error(&found->store.site, follow_name(&found->store.site, name), error);
    /* The database may have been replaced by one that looks the same from here. */
    found->store.fresh = false;
    if (!found->store.site.catalog.running)
      hb_catalog_forget_statements(&found->store.site.catalog);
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
