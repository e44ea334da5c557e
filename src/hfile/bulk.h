/* A folder for HBase's bulk load: <directory>/<family>/<file>, one file per family and region.
 *
 * Until the whole folder is complete its files have names that the bulk loader passes over. */
#ifndef HB_HFILE_BULK_H
#define HB_HFILE_BULK_H

#include "hfile/writer.h"

typedef struct {
  const char *name; /* one that passes hb_hfile_check_family */
  hb_hfile_settings settings;
} hb_hfile_bulk_family;

typedef struct {
  const char *directory; /* must be absent or empty */
  const hb_hfile_bulk_family *families;
  size_t family_count;
  const hb_buffer *splits; /* ascending: the first row of each region but the first */
  size_t split_count;
} hb_hfile_bulk_plan;

typedef struct {
  char *path;
  char *draft_path;
  size_t family;
  uint64_t cells;
  uint64_t bytes;
  hb_buffer first_row;
  hb_buffer last_row;
} hb_hfile_bulk_file;

typedef struct hb_hfile_bulk hb_hfile_bulk;

/* Fails unless HBase allows a family of this name. */
int hb_hfile_check_family(const char *name, char **error);

/* The plan's contents and `error` must outlive the folder. Whatever the result, free it. */
int hb_hfile_bulk_open(const hb_hfile_bulk_plan *plan, char **error, hb_hfile_bulk **result);

/* Rows must ascend across all families, and keys within each. The key's family is ignored. */
int hb_hfile_bulk_add(hb_hfile_bulk *bulk, size_t family, const hb_hfile_key *key, hb_slice value);

/* Completes the files and gives them their names. They last as long as `bulk`. */
int hb_hfile_bulk_finish(hb_hfile_bulk *bulk, const hb_hfile_bulk_file **files, size_t *count);

/* Removes all that was made, unless hb_hfile_bulk_finish succeeded. */
void hb_hfile_bulk_free(hb_hfile_bulk *bulk);

#endif
