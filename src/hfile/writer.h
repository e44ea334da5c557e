/* Writes one HFile, version 3.3, from Puts given in HBase's order. */
#ifndef HB_HFILE_WRITER_H
#define HB_HFILE_WRITER_H

#include "hfile/bloom.h"
#include "hfile/codec.h"

typedef struct {
  hb_hfile_codec codec;
  size_t block_size;
  hb_hfile_bloom_kind bloom;
  double error_rate;
  size_t bloom_block_size;
  unsigned max_fold;
  int64_t created; /* milliseconds since 1970 */
} hb_hfile_settings;

typedef struct hb_hfile_writer hb_hfile_writer;

/* Creates `path`, which must not exist. `path` and `error` must outlive the writer; every failure
 * but SQLITE_NOMEM sets *error. Whatever the result, free the writer afterwards. */
int hb_hfile_writer_open(const char *path, const hb_hfile_settings *settings, char **error,
                         hb_hfile_writer **result);

int hb_hfile_writer_add(hb_hfile_writer *writer, const hb_hfile_key *key, hb_slice value);

/* Completes and syncs the file, which must have a cell, and gives its size. */
int hb_hfile_writer_finish(hb_hfile_writer *writer, uint64_t *size);

/* Leaves the file, finished or not. */
void hb_hfile_writer_free(hb_hfile_writer *writer);

#endif
