/* Takes a scan a row at a time, and reads a row's columns only as they are asked for.
 *
 * Only `found->row` has a meaning. The scan stops on every row that may hold something, so a row
 * exists only once one of its columns has been found, or hb_row_scan_is_live says so. */
#ifndef HB_ROW_SCAN_H
#define HB_ROW_SCAN_H

#include "scan.h"

/* Call this on a query whose rows and order are set, then start the scan as usual. */
void hb_row_scan_prepare(hb_query *query);

int hb_row_scan_next(hb_scan *scan);

/* Sets *cell to the column's newest live cell, or NULL; it lasts until the next call. The qualifier
 * is padded and must last as long as the row. Ascending order is the fastest. */
int hb_row_scan_read(hb_scan *scan, size_t family, const hb_word *name, const hb_cell **cell);

int hb_row_scan_is_live(hb_scan *scan, bool *live);

#endif
