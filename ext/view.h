/* The hbloom_view virtual table: an hbloom table seen as one SQL row per row key, or as three
 * columns. It works on the table's store, and owns no data. */
#ifndef HB_VIEW_H
#define HB_VIEW_H

#include "table.h"
#include "view_layout.h"

typedef struct {
  hb_store_vtab vtab; /* its store is NULL until the table has been found */
  unsigned drops;     /* the store's count when it was */
  sqlite3 *db;
  char *schema, *name;
  hb_layout layout;
  bool utf8;
  struct hb_view_cursor *idle_cursor;
  sqlite3_stmt *converter;

  /* Room for a write. */
  size_t *families;
  hb_buffer row, qualifier, old_row;
} hb_view;

int hb_view_register(sqlite3 *db);

/* Makes the view's store that of the table which has the name now. A failure leaves its message in
 * the view; so must any later one, through hb_table_result. */
int hb_view_find_table(hb_view *view);

/* Checks the view against the store's state, and gives the index of each family that it names. */
int hb_view_match_table(const hb_view *view, hb_store *store, size_t *families);

int hb_view_best_index(sqlite3_vtab *vtab, sqlite3_index_info *info);
int hb_view_open(sqlite3_vtab *vtab, sqlite3_vtab_cursor **result);
int hb_view_close(sqlite3_vtab_cursor *base);
int hb_view_filter(sqlite3_vtab_cursor *base, int plan_offset, const char *words, int argc,
                   sqlite3_value **argv);
int hb_view_next(sqlite3_vtab_cursor *base);
int hb_view_eof(sqlite3_vtab_cursor *base);
int hb_view_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
void hb_view_cursor_free(struct hb_view_cursor *cursor);

int hb_view_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid);

#endif
