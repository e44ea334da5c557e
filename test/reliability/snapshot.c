#include "snapshot.h"

#include "support.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_LIMIT 64

typedef struct {
  char *path;
  char *bytes; /* NULL for a directory */
  size_t size;
} entry;

struct snapshot {
  entry entries[ENTRY_LIMIT]; /* a directory comes before its contents */
  size_t count;
};

static FTS *start_walk(const char *directory) {
  FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  REQUIRE(walk);
  return walk;
}

snapshot *snapshot_take(void) {
  snapshot *copy = calloc(1, sizeof *copy);
  FTS *walk = start_walk(".");
  for (const FTSENT *found; (found = fts_read(walk));) {
    if (found->fts_info == FTS_DP) continue;
    REQUIRE(copy && copy->count < ENTRY_LIMIT);
    entry *kept = &copy->entries[copy->count++];
    kept->path = strdup(found->fts_path);
    if (found->fts_info != FTS_F) continue;
    kept->size = (size_t)found->fts_statp->st_size;
    kept->bytes = malloc(kept->size + 1);
    FILE *file = fopen(kept->path, "rb");
    REQUIRE(file && fread(kept->bytes, 1, kept->size, file) == kept->size && !fclose(file));
  }
  fts_close(walk);
  return copy;
}

void snapshot_free(snapshot *copy) {
  for (size_t i = 0; i < copy->count; i++) {
    free(copy->entries[i].path);
    free(copy->entries[i].bytes);
  }
  free(copy);
}

static bool has_path(const snapshot *copy, const char *path) {
  for (size_t i = 0; i < copy->count; i++)
    if (strcmp(copy->entries[i].path, path) == 0) return true;
  return false;
}

/* Truncating a file to nothing would make some file systems write it out on close. */
static void rewrite(const entry *kept) {
  FILE *file = fopen(kept->path, "r+b");
  if (!file) file = fopen(kept->path, "wb");
  REQUIRE(file && fwrite(kept->bytes, 1, kept->size, file) == kept->size && !fclose(file));
  REQUIRE(truncate(kept->path, (off_t)kept->size) == 0);
}

static void remove_others(const char *directory, const snapshot *copy) {
  FTS *walk = start_walk(directory);
  for (const FTSENT *found; (found = fts_read(walk));)
    if (found->fts_level > 0 && found->fts_info != FTS_D && !has_path(copy, found->fts_path))
      REQUIRE(remove(found->fts_path) == 0);
  fts_close(walk);
}

void remove_under(const char *directory) {
  remove_others(directory, &(snapshot){0});
}

void snapshot_restore(const snapshot *copy) {
  remove_others(".", copy);
  for (const entry *kept = copy->entries; kept < copy->entries + copy->count; kept++) {
    if (kept->bytes) {
      rewrite(kept);
    } else {
      (void)mkdir(kept->path, 0700);
    }
  }
}

int64_t count_files_under(const char *directory) {
  int64_t count = 0;
  FTS *walk = start_walk(directory);
  for (const FTSENT *found; (found = fts_read(walk));)
    count += found->fts_info == FTS_F;
  fts_close(walk);
  return count;
}
