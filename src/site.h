/* What the parts of the engine share for one table on one connection. */
#ifndef HB_SITE_H
#define HB_SITE_H

#include "codec.h"
#include "directory.h"

typedef struct {
  int64_t bloom_checks, bloom_negatives, bloom_false_positives;
  int64_t segments_read, blocks_read, seeks;
  int64_t cache_hits, cache_misses;
  int64_t reads_rowcol_would_save;
} hb_counters;

typedef struct {
  hb_counters counters;
  int64_t segments_healed;
  uint64_t blocks_fetched; /* other than in place; while this stands still, nothing gets pinned */
  char *error;             /* the message of the latest failure, if it has one */
  uint64_t table_id;
  hb_catalog catalog;
  hb_directory directory;
  hb_codec codec;
  size_t prepacked_bytes;
  int64_t storage;
  const char *row_type; /* as the schema declares it; NULL if any will do */
  bool mapped;
  bool maintaining;            /* blocks read now are not worth caching */
  struct hb_segment *segments; /* all that anything still refers to */
} hb_site;

/* Ends a call into the engine: moves the message to *error if `rc` is a failure, or drops it. */
static inline int hb_site_pass_error(hb_site *site, int rc, char **error) {
  if (rc != SQLITE_OK && site->error) {
    sqlite3_free(*error);
    *error = site->error;
  } else {
    sqlite3_free(site->error);
  }
  site->error = NULL;
  return rc;
}

#endif
