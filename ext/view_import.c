#include "view_import.h"

bool hb_view_is_blank_line(const hb_layout *layout, sqlite3_value **columns) {
  if (sqlite3_value_type(columns[layout->key_column]) != SQLITE_TEXT) return false;
  size_t count = layout->is_cells ? HB_CELLS_KEY : layout->field_count + 1;
  for (size_t i = 0; i < count; i++) {
    int type = sqlite3_value_type(columns[i]);
    if (type != SQLITE_NULL && (type != SQLITE_TEXT || sqlite3_value_bytes(columns[i])))
      return false;
  }
  return true;
}

/* Without a numeric column, a row such as ('key', 'value') may well be meant. */
static bool is_header(const hb_layout *layout, sqlite3_value **columns) {
  const char *name = (const char *)layout->names.data;
  for (size_t i = 0; i <= layout->field_count; i++, name += strlen(name) + 1) {
    if (sqlite3_value_type(columns[i]) != SQLITE_TEXT ||
        sqlite3_stricmp((const char *)sqlite3_value_text(columns[i]), name) != 0)
      return false;
  }
  for (size_t i = 0; i < layout->field_count; i++)
    if (layout->fields[i].affinity > HB_AFFINITY_TEXT) return true;
  return layout->integer_rows;
}

int hb_view_check_line(const hb_layout *layout, sqlite3_value **columns, char **error) {
  if (!layout->is_cells) {
    if (!is_header(layout, columns)) return SQLITE_OK;
    return hb_fail(error, SQLITE_MISMATCH,
                   "this is a header line, with the view's own column names: pass over it with "
                   ".import --skip N");
  }
  if (sqlite3_value_type(columns[HB_CELLS_QUALIFIER]) != SQLITE_NULL ||
      sqlite3_value_type(columns[HB_CELLS_VALUE]) != SQLITE_NULL)
    return SQLITE_OK;
  return hb_fail(error, SQLITE_MISMATCH,
                 "a cell needs a qualifier or a value besides its row: if this line is from a "
                 "file, check the separator (.mode tabs or .mode csv)");
}
