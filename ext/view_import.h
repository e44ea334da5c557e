/* Tells from data the inserted rows that the shell's .import makes of other lines. */
#ifndef HB_VIEW_IMPORT_H
#define HB_VIEW_IMPORT_H

#include "view_layout.h"

/* An empty line, or a spreadsheet's empty row. */
bool hb_view_is_blank_line(const hb_layout *layout, sqlite3_value **columns);

/* Refuses a header, and a line that was not split into columns. */
int hb_view_check_line(const hb_layout *layout, sqlite3_value **columns, char **error);

#endif
