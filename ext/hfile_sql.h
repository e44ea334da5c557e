/* What the SQL functions over HBase's files share. */
#ifndef HB_HFILE_SQL_H
#define HB_HFILE_SQL_H

#include "function_table.h"
#include "hfile/file.h"

/* Calls all of the following. */
int hb_hfile_register(sqlite3 *db);
int hb_hfile_cells_register(sqlite3 *db);
int hb_hfile_scan_register(sqlite3 *db);
int hb_hfile_info_register(sqlite3 *db);
int hb_hfile_export_register(sqlite3 *db);
int hb_hbase_bytes_register(sqlite3 *db);
int hb_hbase_ddl_register(sqlite3 *db);

/* The cursors of hfile_cells and hfile_scan start with this. */
typedef struct {
  sqlite3_vtab_cursor base;
  hb_hfile_context context;
  char *path;
} hb_hfile_sql_cursor;

/* xConnect and xDisconnect of a module whose client data is its CREATE TABLE statement. */
int hb_hfile_sql_connect(sqlite3 *db, void *schema, int argc, const char *const *argv,
                         sqlite3_vtab **result, char **error);
int hb_hfile_sql_disconnect(sqlite3_vtab *table);
sqlite3 *hb_hfile_sql_db(const hb_hfile_sql_cursor *cursor);

/* Has the function argument in hidden `column`, if there is one, passed to xFilter after the
 * `*argc` values chosen so far. SQLITE_CONSTRAINT if this plan cannot supply it. */
int hb_hfile_sql_plan_argument(sqlite3_index_info *plan, int column, int *argc);

typedef struct {
  bool utf8;   /* the database's text encoding */
  int64_t now; /* milliseconds since 1970 */
} hb_hfile_sql_host;

int hb_hfile_sql_ask_host(sqlite3 *db, hb_hfile_sql_host *host);

/* Lets sqlite3_interrupt end the reads of the context. */
void hb_hfile_sql_watch_interrupts(hb_hfile_context *context, sqlite3 *db);

/* Replaces cursor->path, and readies the context. `argument` is NULL if the call had none. */
int hb_hfile_sql_set_path(hb_hfile_sql_cursor *cursor, sqlite3_value *argument);

/* Hands the context's error message, if any, to SQLite. Returns `rc`. */
int hb_hfile_sql_report(hb_hfile_sql_cursor *cursor, int rc);

/* The text of a path argument, which may be NULL if the call had none. */
int hb_hfile_sql_path(sqlite3_value *argument, const char **path, char **error);

/* The bytes of a BLOB, or the UTF-8 text of any other value but NULL. */
int hb_hfile_sql_bytes(sqlite3_value *value, hb_slice *bytes);

/* Whether the bytes are UTF-8 that SQLite keeps intact. It ends text at a zero byte, and replaces
 * U+FFFE and U+FFFF when it converts to UTF-16. */
bool hb_hfile_sql_is_text(hb_slice bytes);

/* TEXT if the key can be, else BLOB. */
void hb_hfile_sql_result_key(sqlite3_context *context, hb_slice key);
void hb_hfile_sql_add_key(hb_rows *rows, hb_slice key);

void hb_hfile_sql_result_blob(sqlite3_context *context, hb_slice bytes);

/* Fails if the cell only refers to its value. */
int hb_hfile_sql_result_value(sqlite3_context *context, const hb_hfile *file,
                              const hb_hfile_cell *cell);

#endif
