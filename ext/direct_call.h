/* Keeps a database's own schema from calling the functions that have side effects.
 *
 * SQLITE_DIRECTONLY covers views and triggers. It misses a CHECK constraint in some versions of
 * SQLite, and a generated column or an index that was parsed before hbloom was loaded. */
#ifndef HB_DIRECT_CALL_H
#define HB_DIRECT_CALL_H

#include "base.h"

/* Fails if the definition of a table or an index calls `function`, in a database that is in use. */
int hb_require_direct_call(sqlite3 *db, const char *function, char **error);

#endif
