/* The wide form's current row, whose cells are read as SQLite asks for them.
 *
 * The engine reads a row fastest in the order of its qualifiers. So on the way to a field, the
 * earlier ones that the query is known to use are read and held. SQLite names only the first 63
 * columns that it will use; the others become known as it asks for them. */
#ifndef HB_VIEW_ROW_H
#define HB_VIEW_ROW_H

#include "view_layout.h"

typedef struct {
  const hb_layout *layout;
  size_t *families; /* the index of each that the layout names */
  uint64_t *used;   /* a bit for each field */
  struct hb_held_field *held;
  size_t next;     /* the used fields before this one are held */
  uint64_t serial; /* of the current row */
  hb_buffer values;
} hb_view_row;

/* `row` is zeroed. Free it even after a failure. */
int hb_view_row_init(hb_view_row *row, const hb_layout *layout);
void hb_view_row_free(hb_view_row *row);

/* Starts afresh with the columns in a colUsed mask. */
void hb_view_row_expect(hb_view_row *row, uint64_t columns_used);

/* Moves a scan that has just started or moved on to the first row that exists. */
int hb_view_row_settle(hb_view_row *row, hb_scan *scan);

/* Sets the cell's type and value, which last until the next call. An absent cell is HB_NULL. */
int hb_view_row_read(hb_view_row *row, hb_scan *scan, size_t field, hb_cell *cell);

#endif
