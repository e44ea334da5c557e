#include "hfile/bulk.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  hb_slice name;
  char *directory; /* once made */
  hb_hfile_writer *writer;
  size_t file; /* the one being written */
} family_state;

struct hb_hfile_bulk {
  hb_hfile_bulk_plan plan;
  char **error;
  bool made_directory;
  bool finished;
  size_t region;
  hb_hfile_bulk_file *files;
  size_t file_count;
  size_t file_capacity;
  family_state families[];
};

int hb_hfile_check_family(const char *name, char **error) {
  bool legal = name[0] && name[0] != '.' && strlen(name) <= HB_HFILE_MAX_FAMILY_SIZE &&
               !strpbrk(name, ":/\\\x7F") && strcmp(name, "recovered.edits") != 0;
  for (const char *at = name; *at; at++) {
    if ((uint8_t)*at < ' ') legal = false;
  }
  if (legal) return SQLITE_OK;
  return hb_fail(error, SQLITE_ERROR,
                 "HBase does not allow a family named %Q: a name has 1 to 127 bytes, no leading "
                 "dot, and no colon, slash, backslash or control character",
                 name);
}

static int system_failure(const hb_hfile_bulk *bulk, const char *path) {
  return hb_fail(bulk->error, SQLITE_ERROR, "%s: %s", path, strerror(errno));
}

/* Files left from another export would be loaded along with ours. */
static int claim_directory(hb_hfile_bulk *bulk) {
  const char *path = bulk->plan.directory;
  bulk->made_directory = mkdir(path, 0777) == 0;
  if (bulk->made_directory) return SQLITE_OK;
  DIR *directory = errno == EEXIST ? opendir(path) : NULL;
  if (!directory) return system_failure(bulk, path);
  bool empty = true;
  for (const struct dirent *entry; empty && (entry = readdir(directory));) {
    empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
  }
  closedir(directory);
  if (empty) return SQLITE_OK;
  return hb_fail(bulk->error, SQLITE_ERROR, "%s: the directory is not empty", path);
}

int hb_hfile_bulk_open(const hb_hfile_bulk_plan *plan, char **error, hb_hfile_bulk **result) {
  hb_hfile_bulk *bulk = hb_zalloc(sizeof *bulk + plan->family_count * sizeof(family_state));
  *result = bulk;
  if (!bulk) return SQLITE_NOMEM;
  bulk->plan = *plan;
  bulk->error = error;
  for (size_t i = 0; i < plan->family_count; i++) {
    bulk->families[i].name = hb_slice_of_string(plan->families[i].name);
  }
  return claim_directory(bulk);
}

static int make_family_directory(hb_hfile_bulk *bulk, size_t family) {
  char *path = sqlite3_mprintf("%s/%s", bulk->plan.directory, bulk->plan.families[family].name);
  if (!path) return SQLITE_NOMEM;
  if (mkdir(path, 0777) == 0) {
    bulk->families[family].directory = path;
    return SQLITE_OK;
  }
  int rc = system_failure(bulk, path);
  sqlite3_free(path);
  return rc;
}

/* The name is 32 hexadecimal digits, as HBase's own are; the first eight put the files in order. */
static int start_file(hb_hfile_bulk *bulk, size_t family, hb_slice first_row) {
  family_state *state = &bulk->families[family];
  if (!state->directory) HB_TRY(make_family_directory(bulk, family));
  HB_TRY(hb_array_reserve(&bulk->files, &bulk->file_capacity, bulk->file_count + 1,
                          sizeof *bulk->files));
  state->file = bulk->file_count++;
  hb_hfile_bulk_file *file = &bulk->files[state->file];
  unsigned random[3];
  sqlite3_randomness(sizeof random, random);
  char name[33];
  sqlite3_snprintf(sizeof name, name, "%08x%08x%08x%08x", (unsigned)bulk->region, random[0],
                   random[1], random[2]);
  file->family = family;
  file->path = sqlite3_mprintf("%s/%s", state->directory, name);
  file->draft_path = sqlite3_mprintf("%s/_%s", state->directory, name);
  if (!file->path || !file->draft_path) return SQLITE_NOMEM;
  HB_TRY(hb_buffer_set(&file->first_row, first_row));
  return hb_hfile_writer_open(file->draft_path, &bulk->plan.families[family].settings, bulk->error,
                              &state->writer);
}

static int finish_region(hb_hfile_bulk *bulk) {
  for (size_t i = 0; i < bulk->plan.family_count; i++) {
    family_state *state = &bulk->families[i];
    if (!state->writer) continue;
    HB_TRY(hb_hfile_writer_finish(state->writer, &bulk->files[state->file].bytes));
    hb_hfile_writer_free(state->writer);
    state->writer = NULL;
  }
  bulk->region++;
  return SQLITE_OK;
}

int hb_hfile_bulk_add(hb_hfile_bulk *bulk, size_t family, const hb_hfile_key *key, hb_slice value) {
  if (!key->row.size || key->row.size > HB_HFILE_MAX_ROW_SIZE) {
    return hb_fail(bulk->error, SQLITE_ERROR,
                   "HBase cannot hold a row key of %llu bytes: it must have 1 to 32767",
                   (unsigned long long)key->row.size);
  }
  while (bulk->region < bulk->plan.split_count &&
         hb_slice_compare(key->row, hb_buffer_slice(&bulk->plan.splits[bulk->region])) >= 0) {
    HB_TRY(finish_region(bulk));
  }
  family_state *state = &bulk->families[family];
  if (!state->writer) HB_TRY(start_file(bulk, family, key->row));
  bulk->files[state->file].cells++;
  HB_TRY(hb_buffer_set(&bulk->files[state->file].last_row, key->row));
  hb_hfile_key named = *key;
  named.family = state->name;
  return hb_hfile_writer_add(state->writer, &named, value);
}

int hb_hfile_bulk_finish(hb_hfile_bulk *bulk, const hb_hfile_bulk_file **files, size_t *count) {
  HB_TRY(finish_region(bulk));
  *files = bulk->files;
  *count = bulk->file_count;
  for (size_t i = 0; i < *count; i++) {
    const hb_hfile_bulk_file *file = &bulk->files[i];
    if (rename(file->draft_path, file->path) != 0) return system_failure(bulk, file->path);
  }
  bulk->finished = true;
  return SQLITE_OK;
}

static void free_path(const hb_hfile_bulk *bulk, char *path) {
  if (path && !bulk->finished) (void)remove(path);
  sqlite3_free(path);
}

void hb_hfile_bulk_free(hb_hfile_bulk *bulk) {
  if (!bulk) return;
  for (size_t i = 0; i < bulk->file_count; i++) {
    hb_hfile_bulk_file *file = &bulk->files[i];
    free_path(bulk, file->path);
    free_path(bulk, file->draft_path);
    hb_buffer_free(&file->first_row);
    hb_buffer_free(&file->last_row);
  }
  for (size_t i = 0; i < bulk->plan.family_count; i++) {
    hb_hfile_writer_free(bulk->families[i].writer);
    free_path(bulk, bulk->families[i].directory);
  }
  if (bulk->made_directory && !bulk->finished) rmdir(bulk->plan.directory);
  sqlite3_free(bulk->files);
  sqlite3_free(bulk);
}
