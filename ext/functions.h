/* The hbloom_* SQL functions that work on a table or on the process's settings. */
#ifndef HB_FUNCTIONS_H
#define HB_FUNCTIONS_H

#include "base.h"

/* hbloom_increment and hbloom_config. */
int hb_functions_register(sqlite3 *db);

/* hbloom_segments, hbloom_explain and hbloom_stats. */
int hb_introspection_register(sqlite3 *db);

int hb_backup_register(sqlite3 *db);

/* Makes a scalar function fail with `rc` and the message, which may be NULL and is freed. */
void hb_result_failure(sqlite3_context *context, int rc, char *message);

#endif
