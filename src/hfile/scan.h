/* What an HBase Scan of some files returns: their live Puts, under HBase's default delete rules. */
#ifndef HB_HFILE_SCAN_H
#define HB_HFILE_SCAN_H

#include "hfile/merge.h"

/* Byte strings from `low` to `high`, both included. */
typedef struct {
  hb_slice low;
  hb_slice high;
  bool bounded; /* if not, `high` is ignored */
} hb_hfile_range;

/* Ascending and disjoint. */
typedef struct {
  const hb_hfile_range *items;
  size_t count;
} hb_hfile_ranges;

/* The ranges must stay as they are while the scan runs. */
typedef struct {
  hb_hfile_ranges rows;
  hb_hfile_ranges qualifiers;
  int64_t versions;
  int64_t now; /* against which cells with a TTL tag expire */
} hb_hfile_query;

/* All zeroes is a closed scan. Open `merge`, then start any number of queries in turn. After a
 * failure, only hb_hfile_scan_close may be called. */
typedef struct {
  hb_hfile_merge merge;
  const hb_hfile_cell *cell; /* NULL at the end; lasts until the scan moves */
  const hb_hfile *file;      /* that holds `cell` */

  hb_hfile_query query;
  size_t row_range;
  size_t qualifier_range; /* the first that does not end before `qualifier` */
  bool in_column;         /* the next three name the column of the last cell seen */
  hb_buffer row;
  hb_buffer family;
  hb_buffer qualifier;
  hb_buffer seek_bytes;

  bool family_deleted;
  int64_t family_deleted_through;
  hb_buffer deleted_timestamps; /* of int64_t, descending: the family's version markers */
  int64_t versions_left;        /* 0 if no more of this column is wanted */
  bool ts_hidden;               /* by a marker, or by a later Put with the same key */
  int64_t hidden_ts;
} hb_hfile_scan;

int hb_hfile_scan_start(hb_hfile_scan *scan, const hb_hfile_query *query);
int hb_hfile_scan_next(hb_hfile_scan *scan);
void hb_hfile_scan_close(hb_hfile_scan *scan);

/* Whether the file's first and last rows leave room for a row of the range. */
bool hb_hfile_overlaps(const hb_hfile *file, const hb_hfile_range *rows);

#endif
