#include "sweep.h"

#include "manifest.h"

typedef struct {
  hb_sweep *sweep;
  hb_site *site;
  hb_segment_set stored, next;
  hb_slice retired;
  hb_buffer still_retired;
  hb_buffer orphans; /* only copies that no manifest has named */
  hb_buffer tables;  /* the schema's table ids */
  bool dropped, strangers, tables_listed;
  uint32_t owner;
  size_t only_copies_seen;
} choosing;

static bool has_id(hb_slice ids, uint64_t id) {
  for (size_t at = 0; at < ids.size; at += sizeof id)
    if (hb_load64(ids.data + at) == id) return true;
  return false;
}

static int note_table(void *context, const char *name, uint64_t id) {
  (void)name;
  return hb_buffer_append(context, &id, sizeof id);
}

static int consider_stranger(choosing *c, hb_file_name name) {
  if (!c->strangers || (name.owner && name.owner != c->owner)) return SQLITE_OK;
  if (!c->tables_listed) HB_TRY(hb_catalog_list_tables(&c->site->catalog, note_table, &c->tables));
  c->tables_listed = true;
  hb_slice tables = hb_buffer_slice(&c->tables);
  /* A list without the table itself has been censored by an authorizer. */
  if (has_id(tables, name.table) || !(c->dropped || has_id(tables, c->site->table_id)))
    return SQLITE_OK;
  return hb_buffer_append(name.owner ? &c->orphans : &c->sweep->chosen, &name, sizeof name);
}

static int consider_file(void *context, const char *text) {
  choosing *c = context;
  hb_file_name name;
  if (!hb_file_name_parse(text, &name)) return SQLITE_OK;
  if (name.table != c->site->table_id) return consider_stranger(c, name);
  bool was_stored = hb_segment_set_find(&c->stored, name.segment);
  c->only_copies_seen += was_stored && name.owner;
  if (hb_segment_set_find(&c->next, name.segment)) return SQLITE_OK;
  bool retired = was_stored || has_id(c->retired, name.segment);
  if (name.owner && !retired)
    return name.owner == c->owner ? hb_buffer_append(&c->orphans, &name, sizeof name) : SQLITE_OK;
  if (name.owner) HB_TRY(hb_buffer_append(&c->still_retired, &name.segment, sizeof name.segment));
  return hb_buffer_append(&c->sweep->chosen, &name, sizeof name);
}

/* A manifest that names missing files came from an old copy, restored in place: what looks like
 * orphans may be the files of the database that it replaced. */
static bool manifest_matches_files(const choosing *c) {
  size_t only_copies = 0;
  for (size_t i = 0; i < c->stored.count; i++)
    only_copies += c->stored.segments[i]->record.owner != 0;
  return only_copies == c->only_copies_seen;
}

static int choose(choosing *c, const hb_version *stored, hb_version *next) {
  hb_site *site = c->site;
  HB_TRY(hb_directory_owner(&site->directory, &c->owner, &site->error));
  HB_TRY(hb_segment_set_init(&c->stored, stored));
  HB_TRY(hb_segment_set_init(&c->next, next));
  if (stored) c->retired = hb_buffer_slice(&stored->retired);
  HB_TRY(hb_os_list(site->directory.path, consider_file, c));
  /* A table whose manifest is damaged cannot claim its files. */
  bool all_claimed = true;
  if (c->orphans.size) HB_TRY(hb_manifest_all_readable(&site->catalog, &all_claimed));
  if (all_claimed && manifest_matches_files(c))
    HB_TRY(hb_buffer_append(&c->sweep->chosen, c->orphans.data, c->orphans.size));
  if (!next || next == stored) return SQLITE_OK;
  return hb_buffer_set(&next->retired, hb_buffer_slice(&c->still_retired));
}

int hb_sweep_choose(hb_sweep *sweep, hb_site *site, const hb_version *stored, hb_version *next,
                    bool strangers) {
  sweep->chosen.size = 0;
  if (!site->directory.path) return SQLITE_OK;
  choosing c = {.sweep = sweep, .site = site, .dropped = !next, .strangers = strangers};
  int rc = choose(&c, stored, next);
  if (rc != SQLITE_OK) sweep->chosen.size = 0;
  sqlite3_free(c.stored.segments);
  sqlite3_free(c.next.segments);
  hb_buffer_free(&c.still_retired);
  hb_buffer_free(&c.orphans);
  hb_buffer_free(&c.tables);
  return rc;
}

/* Removes the chosen files that have a mirror, and leaves the only copies chosen. */
static void remove_mirrored(hb_buffer *chosen, hb_site *site) {
  hb_file_name *names = (hb_file_name *)chosen->data;
  size_t kept = 0;
  for (size_t i = 0; i < chosen->size / sizeof *names; i++) {
    if (names[i].owner) {
      names[kept++] = names[i];
    } else {
      hb_directory_remove(&site->directory, names[i]);
    }
  }
  chosen->size = kept * sizeof *names;
}

/* A restore may have brought back a manifest that names a file while it waited. */
static void remove_unnamed(hb_buffer *list, hb_site *site, const hb_version *current) {
  hb_segment_set named;
  if (hb_segment_set_init(&named, current) == SQLITE_OK) {
    const hb_file_name *names = (const hb_file_name *)list->data;
    for (size_t i = 0; i < list->size / sizeof *names; i++) {
      if (!hb_segment_set_find(&named, names[i].segment))
        hb_directory_remove(&site->directory, names[i]);
    }
    list->size = 0;
  }
  sqlite3_free(named.segments);
}

static void replace_list(hb_buffer *list, hb_buffer *taken) {
  hb_buffer emptied = *list;
  *list = *taken;
  *taken = emptied;
  taken->size = 0;
}

/* A checkpoint makes frames durable and stops at the oldest reader's snapshot. Outside WAL mode it
 * reports -1 for both counts, and the commit itself proved that no one else was reading. */
static void remove_only_copies(hb_sweep *sweep, hb_site *site, const hb_version *current) {
  int frames, done;
  if (sqlite3_wal_checkpoint_v2(site->catalog.db, site->catalog.schema, SQLITE_CHECKPOINT_PASSIVE,
                                &frames, &done) != SQLITE_OK)
    return;
  if (frames < 0 && hb_directory_sync_journal(&site->directory) != SQLITE_OK) return;
  /* A shorter log has begun again, which it does only after a whole checkpoint. */
  if (done == frames || done >= sweep->waiting_frames || frames < sweep->waiting_frames)
    remove_unnamed(&sweep->waiting, site, current);
  if (done == frames) {
    remove_unnamed(&sweep->due, site, current);
  } else if (!sweep->waiting.size) {
    replace_list(&sweep->waiting, &sweep->due);
    sweep->waiting_frames = frames;
  }
}

void hb_sweep_after_commit(hb_sweep *sweep, hb_site *site, const hb_version *current) {
  remove_mirrored(&sweep->chosen, site);
  if (sweep->chosen.size) replace_list(&sweep->due, &sweep->chosen);
  if (sweep->due.size || sweep->waiting.size) remove_only_copies(sweep, site, current);
}

void hb_sweep_free(hb_sweep *sweep) {
  hb_buffer_free(&sweep->chosen);
  hb_buffer_free(&sweep->due);
  hb_buffer_free(&sweep->waiting);
}
