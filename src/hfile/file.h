/* An HFile opened for reading: its metadata (file.c), blocks (block.c), index and filter
 * (lookup.c).
 *
 * Files are read with pread, not mapped: another program may truncate one at any time. */
#ifndef HB_HFILE_FILE_H
#define HB_HFILE_FILE_H

#include "hfile/bloom.h"
#include "hfile/codec.h"

#include <sys/types.h>

typedef struct hb_hfile hb_hfile;
typedef struct hb_hfile_cached_block hb_hfile_cached_block;

/* What the files of one query share. All zeroes is a valid start; it must outlive the files. */
typedef struct {
  /* The message of the last failure, unless that was SQLITE_NOMEM. */
  char *error;
  /* If set, called now and then during long reads; a result other than SQLITE_OK ends the read. */
  int (*poll)(void *argument);
  void *poll_argument;

  hb_hfile_codecs codecs;
  hb_buffer stored;    /* a compressed block */
  hb_buffer checksums; /* those that a block should have */
  hb_buffer bloom_key;
  hb_hfile_cached_block *cache;
  size_t cached_bytes;
  uint64_t files_opened;
  uint64_t blocks_read;
  int descriptors;
} hb_hfile_context;

void hb_hfile_context_free(hb_hfile_context *context);

typedef struct {
  hb_hfile_block_type type;
  uint64_t offset;
  uint64_t end; /* where the next block starts */
  hb_slice payload;
  hb_buffer memory;
} hb_hfile_block;

typedef struct {
  hb_slice name;
  hb_slice value;
} hb_hfile_property;

typedef struct {
  hb_hfile_block block;
  hb_hfile_bloom_meta meta; /* version 0 if the file has no such filter */
  hb_hfile_entry *chunks;
} hb_hfile_filter;

struct hb_hfile {
  hb_hfile_context *context;
  uint64_t id;
  char *path;
  int descriptor; /* -1 if the context has none to spare: each read then reopens the file */
  ino_t inode;
  uint64_t size;

  unsigned major_version;
  unsigned minor_version;
  uint64_t trailer[HB_HFILE_TRAILER_FIELDS];
  char *comparator;
  uint64_t blocks_end;

  hb_hfile_block root_block;
  hb_hfile_entry *root;
  hb_hfile_block info_block;
  hb_buffer properties; /* of hb_hfile_property */
  hb_hfile_filter filter;
  hb_hfile_filter delete_filter;

  hb_hfile_bloom_kind bloom; /* NONE unless `filter` is one that we can probe */
  hb_slice last_bloom_key;
  hb_hfile_key first_key; /* these two are set if the file has cells */
  hb_hfile_key last_key;
  bool has_tags;
  bool tags_compressed;
  bool has_sequences;
  bool bulk_loaded; /* then `sequence` is also that of every cell */
  int64_t sequence; /* orders the files of a store */
};

int hb_hfile_open(hb_hfile_context *context, const char *path, hb_hfile **result);
void hb_hfile_close(hb_hfile *file);

/* Sets the context's error to the file's path and the formatted cause; returns SQLITE_ERROR. The
 * file is no part of the database, so damage to it is not reported as SQLITE_CORRUPT. */
int hb_hfile_fail(const hb_hfile *file, const char *format, ...);

/* The path's last component. */
const char *hb_hfile_name(const hb_hfile *file);

/* Looks in the file info. `value` may be NULL. */
bool hb_hfile_property_find(const hb_hfile *file, const char *name, hb_slice *value);

int hb_hfile_read(hb_hfile *file, uint64_t offset, size_t size, uint8_t *to);

/* Reads the block at `offset` and verifies its checksums, reusing the memory of `block`. */
int hb_hfile_block_read(hb_hfile *file, uint64_t offset, hb_hfile_block *block);

/* The same, for a block that must be of a given type. */
int hb_hfile_block_expect(hb_hfile *file, uint64_t offset, hb_hfile_block_type type,
                          hb_hfile_block *block);

/* The same, through the context's cache. The payload is valid until the next such call. */
int hb_hfile_block_cached(hb_hfile *file, uint64_t offset, hb_hfile_block_type type,
                          hb_slice *payload);

/* Finds the data block at which to start looking for `key`. The file must have cells. */
int hb_hfile_index_find(hb_hfile *file, const hb_hfile_key *key, uint64_t *offset);

typedef enum { HB_HFILE_UNFILTERED, HB_HFILE_MAYBE, HB_HFILE_ABSENT } hb_hfile_verdict;

/* Asks the filter whether the file can affect a row, or one column of it. `qualifier` may be NULL.
 */
int hb_hfile_filter_probe(hb_hfile *file, hb_slice row, const hb_slice *qualifier,
                          hb_hfile_verdict *verdict);

#endif
