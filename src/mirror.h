/* The database's own compressed copy of each segment, which makes ordinary backups whole. */
#ifndef HB_MIRROR_H
#define HB_MIRROR_H

#include "segment.h"

int hb_mirror_write(hb_segment *segment);
int hb_mirror_delete(hb_segment *segment);

int hb_mirror_read_part(hb_segment *segment, size_t part, uint8_t *bytes);

/* Rebuilds the segment's file if it can. A failure is the database's, and must be passed on: SQLite
 * may have rolled the transaction back. */
int hb_mirror_restore_file(hb_segment *segment, bool *restored);

/* Checks that the mirror is whole and holds the blocks of the open segment. */
int hb_mirror_verify(hb_segment *segment);

int hb_mirror_corrupt(const hb_segment *segment);

#endif
