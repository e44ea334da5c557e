/* A segment as one connection knows it. It is opened on first use, and healed from its mirror if it
 * turns out to be missing or damaged. */
#ifndef HB_SEGMENT_H
#define HB_SEGMENT_H

#include "image.h"
#include "prepack.h"
#include "site.h"

/* A segment's entry in the manifest. */
typedef struct {
  hb_summary summary;
  uint64_t id;
  uint64_t number; /* counts the table's segments, for people */
  uint32_t owner;  /* as in hb_file_name */
  hb_seal seal;
} hb_segment_record;

typedef struct hb_segment hb_segment;
struct hb_segment {
  hb_image *image; /* NULL until opened */
  hb_site *site;
  hb_segment_record record;
  size_t references;
  /* Until a manifest names the segment, the process that made it; its file then goes with it. */
  pid_t unpublished_in;
  hb_prepacked prepacked;
  /* Damaged images stay, since cursors may point into them: the first file, and the rebuilt one. */
  hb_image *damaged[2];
  uint8_t *unpacked; /* for an image filled from the mirror on demand, a flag per part */
  hb_segment *next, **link;
};

/* Has one reference. Copies the record's keys. NULL if out of memory. */
hb_segment *hb_segment_new(hb_site *site, const hb_segment_record *record);
void hb_segment_release(hb_segment *segment);

hb_file_name hb_segment_file_name(const hb_segment *segment);

/* The path of a segment's file, or just its name where there is no directory; sqlite3_free it. */
char *hb_segment_path(const hb_segment *segment);

/* Sets a message that names the file, and returns SQLITE_CORRUPT_VTAB. */
int hb_segment_corrupt(const hb_segment *segment, const char *what);

int hb_segment_open_slowly(hb_segment *segment);

HB_INLINE int hb_segment_open(hb_segment *segment) {
  return segment->image ? SQLITE_OK : hb_segment_open_slowly(segment);
}

/* Keeps the segment readable after its file and mirror are removed. */
int hb_segment_hold(hb_segment *segment);

/* Verifies every block as it is stored now, healing where it can. */
int hb_segment_verify(hb_segment *segment);

/* An open segment's bytes, unverified: in place, or read into `scratch`. */
int hb_segment_read(hb_segment *segment, uint64_t offset, size_t size, hb_buffer *scratch,
                    hb_slice *bytes);

int hb_segment_fetch_block(hb_segment *segment, size_t number, hb_block *block);

/* Gets a data block or a filter chunk of an open segment. `block` must hold no pin. */
HB_INLINE int hb_segment_block(hb_segment *segment, size_t number, hb_block *block) {
  if (!hb_image_block_in_place(segment->image, number, block))
    return hb_segment_fetch_block(segment, number, block);
  segment->site->counters.cache_hits++;
  return SQLITE_OK;
}

/* The same for a page of the row index, which the counters leave out. */
HB_INLINE int hb_segment_index_page(hb_segment *segment, size_t number, hb_block *block) {
  if (hb_image_block_in_place(segment->image, number, block)) return SQLITE_OK;
  return hb_segment_fetch_block(segment, number, block);
}

#endif
