/* The hbloom table's INSERT, UPDATE and DELETE, and its commands. */
#ifndef HB_UPDATE_H
#define HB_UPDATE_H

#include "table.h"

int hb_table_update(sqlite3_vtab *vtab, int argc, sqlite3_value **argv, sqlite3_int64 *rowid);

/* Runs the command in an inserted row. */
int hb_table_command(hb_table *table, sqlite3_value **columns);

/* Inserted into the key column by hbloom_increment, so that it reads under the write lock. */
#define HB_INCREMENT_POINTER "hbloom-increment"

typedef struct {
  int64_t amount, total;
  bool done;
} hb_increment;

#endif
