/* Converts between SQL values and the engine's keys, timestamps and cell values. Messages go to the
 * store. */
#ifndef HB_VALUES_H
#define HB_VALUES_H

#include "write.h"

/* The value's UTF-8 text, or a blob's bytes. A number gains a text form. */
int hb_value_bytes(sqlite3_value *value, int type, hb_slice *bytes);

/* The same without a final NUL, which spares SQLite a copy of most text. */
HB_INLINE int hb_value_content(const hb_store *store, sqlite3_value *value, int type,
                               hb_slice *bytes) {
  return hb_value_bytes(value, type == SQLITE_TEXT && store->site.catalog.utf8 ? SQLITE_BLOB : type,
                        bytes);
}

/* The value as INTEGER affinity would leave it: its type, and its number in one or both forms. */
typedef struct {
  int type;
  int64_t integer;
  double real;
} hb_number;

int hb_value_number(sqlite3_value *value, hb_number *number);

/* The keys to write under. They point into the value or into `scratch`, and are not padded. */
int hb_value_row(hb_store *store, sqlite3_value *value, hb_buffer *scratch, hb_slice *row);
int hb_value_qualifier(hb_store *store, sqlite3_value *value, hb_buffer *scratch,
                       hb_slice *qualifier);

/* NULL or '' gives `omitted`. An unknown family is an error that lists the known ones. */
int hb_value_family(hb_store *store, sqlite3_value *value, size_t omitted, size_t *family);
int hb_store_family_named(hb_store *store, hb_slice name, size_t *family);

int hb_value_ts(hb_store *store, sqlite3_value *value, int64_t *ts);

/* The result points into the value or into `packed`. */
int hb_value_cell(hb_store *store, sqlite3_value *value, hb_packed *packed, hb_value *cell);

void hb_result_text(sqlite3_context *context, hb_slice text);
void hb_result_key(sqlite3_context *context, hb_slice key, bool is_integer);
void hb_result_cell(sqlite3_context *context, const hb_cell *cell);

#endif
