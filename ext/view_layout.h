/* What the arguments of CREATE VIRTUAL TABLE ... USING hbloom_view say. */
#ifndef HB_VIEW_LAYOUT_H
#define HB_VIEW_LAYOUT_H

#include "affinity.h"

/* The columns of the `cells` form. The last is its hidden primary key. */
enum { HB_CELLS_ROW, HB_CELLS_QUALIFIER, HB_CELLS_VALUE, HB_CELLS_KEY };

/* A column of the wide form, other than its key. */
typedef struct {
  size_t family; /* a place in the layout's `families` */
  hb_buffer qualifier;
  hb_word name; /* the same, with its head */
  hb_affinity affinity;
  size_t column;
} hb_view_field;

typedef struct {
  char *table;
  bool is_cells, integer_rows;
  size_t key_column;
  char **families; /* as written; "" is the table's first. There is at least one */
  size_t family_count, family_capacity;
  hb_view_field *fields; /* by family, then by qualifier */
  size_t field_count, field_capacity;
  size_t *field_of_column;
  hb_buffer names; /* of the columns in order, each ending with a NUL */
  char *columns;   /* the wide form's, as in CREATE TABLE */
} hb_layout;

/* `layout` is zeroed. Free it even after a failure. */
int hb_layout_parse(hb_layout *layout, int count, const char *const *arguments, char **error);
void hb_layout_free(hb_layout *layout);

#endif
