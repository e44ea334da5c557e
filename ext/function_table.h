/* Table-valued functions whose few rows are all computed before the first is returned. */
#ifndef HB_FUNCTION_TABLE_H
#define HB_FUNCTION_TABLE_H

#include "base.h"

/* The values of the result, row by row. A failure to add one is remembered and reported. */
typedef struct hb_rows hb_rows;

void hb_rows_null(hb_rows *rows);
void hb_rows_integer(hb_rows *rows, int64_t number);
void hb_rows_real(hb_rows *rows, double number);
void hb_rows_string(hb_rows *rows, const char *text); /* NULL adds a NULL */
void hb_rows_text(hb_rows *rows, hb_slice text);
void hb_rows_blob(hb_rows *rows, hb_slice blob);

#define HB_FUNCTION_TABLE_ARGUMENTS 4

typedef struct {
  const char *name;
  const char *columns;   /* "a, b, c" */
  const char *arguments; /* names unlike the columns', in the same form */
  int required;          /* how many arguments must be given */
  const char *usage;     /* the error when they are not */
  int trust;             /* SQLITE_VTAB_INNOCUOUS or SQLITE_VTAB_DIRECTONLY */
  /* An argument that was left out is a NULL pointer. */
  int (*fill)(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error);
} hb_function_table;

/* `function` must outlive the connection. */
int hb_function_table_register(sqlite3 *db, const hb_function_table *function);

#endif
