#include "hfile/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A namespace directory under HBase's root needs six; a loop of links has no end. */
enum { MAX_DEPTH = 16 };

#define HEX8 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define REGION HEX8 HEX8 HEX8 HEX8

#define SNAPSHOT "it is part of a snapshot manifest, which only names HFiles; read those instead"
#define COMPACT_FIRST "; major-compact the table before copying it"

/* Files that stand for cells. */
static const struct {
  const char *pattern;
  const char *cause;
} refused[] = {
    {".snapshotinfo", SNAPSHOT},
    {"data.manifest", SNAPSHOT},
    {"region-manifest.*", SNAPSHOT},
    {"*=" REGION "-[0-9a-f]*", "it is a link to an HFile of another table" COMPACT_FIRST},
    {"[0-9a-f]*." REGION, "it is a split reference to half of an HFile" COMPACT_FIRST},
};

static const char *const bookkeeping[] = {
    ".*", "_SUCCESS", "_logs", "_temporary", "*.seqid", "*_seqid",
};

static bool matches(const char *pattern, const char *name) {
  return fnmatch(pattern, name, 0) == 0;
}

static const char *refusal(const char *path) {
  const char *slash = strrchr(path, '/');
  for (size_t i = 0; i < HB_COUNT(refused); i++) {
    if (matches(refused[i].pattern, slash ? slash + 1 : path)) return refused[i].cause;
  }
  return NULL;
}

static bool is_bookkeeping(const char *name) {
  for (size_t i = 0; i < HB_COUNT(bookkeeping); i++) {
    if (matches(bookkeeping[i], name)) return !refusal(name);
  }
  return false;
}

static int add_file(const char *path, hb_hfile_listing *listing, char **error) {
  const char *cause = refusal(path);
  if (matches("*recovered.edits/[0-9]*", path)) {
    cause =
        "it holds recovered edits that are in no HFile yet; let HBase open and flush the region";
  }
  if (cause) return hb_fail(error, SQLITE_ERROR, "%s: %s", path, cause);
  HB_TRY(hb_array_reserve(&listing->paths, &listing->capacity, listing->count + 1, sizeof(char *)));
  listing->paths[listing->count] = sqlite3_mprintf("%s", path);
  if (!listing->paths[listing->count]) return SQLITE_NOMEM;
  listing->count++;
  return SQLITE_OK;
}

static int system_failure(const char *path, char **error) {
  return hb_fail(error, SQLITE_ERROR, "%s: %s", path, strerror(errno));
}

static int add_path(const char *path, int depth, hb_hfile_listing *listing, char **error) {
  struct stat status;
  if (stat(path, &status) != 0) return system_failure(path, error);
  if (!S_ISDIR(status.st_mode)) return add_file(path, listing, error);
  if (depth == MAX_DEPTH) {
    return hb_fail(error, SQLITE_ERROR, "%s: directories nest more than %d deep", path, MAX_DEPTH);
  }
  DIR *directory = opendir(path);
  if (!directory) return system_failure(path, error);
  const char *separator = path[strlen(path) - 1] == '/' ? "" : "/";
  int rc = SQLITE_OK;
  while (rc == SQLITE_OK) {
    errno = 0;
    const struct dirent *entry = readdir(directory);
    if (!entry) {
      if (errno) rc = system_failure(path, error);
      break;
    }
    if (is_bookkeeping(entry->d_name)) continue;
    char *child = sqlite3_mprintf("%s%s%s", path, separator, entry->d_name);
    rc = child ? add_path(child, depth + 1, listing, error) : SQLITE_NOMEM;
    sqlite3_free(child);
  }
  closedir(directory);
  return rc;
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

int hb_hfile_list(const char *path, hb_hfile_listing *listing, char **error) {
  HB_TRY(add_path(path, 0, listing, error));
  if (!listing->count) return hb_fail(error, SQLITE_ERROR, "%s: it holds no HFiles", path);
  qsort((void *)listing->paths, listing->count, sizeof(char *), compare_paths);
  return SQLITE_OK;
}

void hb_hfile_listing_free(hb_hfile_listing *listing) {
  for (size_t i = 0; i < listing->count; i++) {
    sqlite3_free(listing->paths[i]);
  }
  sqlite3_free((void *)listing->paths);
  *listing = (hb_hfile_listing){0};
}
