/* The hbloom table's read methods. */
#ifndef HB_CURSOR_H
#define HB_CURSOR_H

#include "table.h"

int hb_cursor_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **result);
int hb_cursor_close(sqlite3_vtab_cursor *base);
int hb_cursor_filter(sqlite3_vtab_cursor *base, int plan_number, const char *words, int argc,
                     sqlite3_value **argv);
int hb_cursor_next(sqlite3_vtab_cursor *base);
int hb_cursor_eof(sqlite3_vtab_cursor *base);
int hb_cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);

void hb_cursor_free(struct hb_cursor *cursor);

#endif
