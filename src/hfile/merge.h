/* The cells and markers of several files as one sorted stream. */
#ifndef HB_HFILE_MERGE_H
#define HB_HFILE_MERGE_H

#include "hfile/cursor.h"

typedef struct {
  hb_hfile_cursor cursor;
  /* Stands for the file until the merge reaches its first key, so that it is read no sooner. */
  hb_hfile_cell placeholder;
  const hb_hfile_cell *head; /* NULL unless the source is in the merge */
  bool superseded;
} hb_hfile_source;

/* All zeroes is a closed merge. */
typedef struct {
  hb_hfile_source *sources;
  size_t source_count;
  hb_hfile_source **heap;
  size_t heap_size;
  size_t loaded; /* sources whose cursor holds a block */
} hb_hfile_merge;

/* Opens the files under `path`, but for those that another's compaction has replaced. Whatever the
 * result, close the merge afterwards. */
int hb_hfile_merge_open(hb_hfile_merge *merge, hb_hfile_context *context, const char *path);
void hb_hfile_merge_close(hb_hfile_merge *merge);

/* To start reading: clear, add the sources that matter, then seek. */
void hb_hfile_merge_clear(hb_hfile_merge *merge);
void hb_hfile_merge_add(hb_hfile_merge *merge, hb_hfile_source *source);

/* Skips every cell before `key`. */
int hb_hfile_merge_seek(hb_hfile_merge *merge, const hb_hfile_key *key);
int hb_hfile_merge_next(hb_hfile_merge *merge);

/* The source whose head is the current cell; NULL at the end. */
static inline const hb_hfile_source *hb_hfile_merge_top(const hb_hfile_merge *merge) {
  return merge->heap_size ? merge->heap[0] : NULL;
}

#endif
