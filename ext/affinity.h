/* SQLite's column affinities, which it does not apply to a virtual table. */
#ifndef HB_AFFINITY_H
#define HB_AFFINITY_H

#include "write.h"

typedef enum {
  HB_AFFINITY_NONE,
  HB_AFFINITY_TEXT,
  HB_AFFINITY_INTEGER,
  HB_AFFINITY_NUMERIC,
  HB_AFFINITY_REAL
} hb_affinity;

hb_affinity hb_affinity_of(const char *declared_type);

/* As hb_value_cell, for a column of this affinity. Unlike SQLite, it makes '' NULL in a numeric
 * column, since that is how an empty cell arrives from a file. */
int hb_affinity_apply(hb_store *store, hb_affinity affinity, sqlite3_value *value,
                      hb_packed *packed, hb_value *cell);

/* Whether a stored value is certainly as such a column would hold it. */
HB_INLINE bool hb_affinity_keeps(hb_affinity affinity, hb_cell_type type) {
  if (type == HB_TEXT) return affinity <= HB_AFFINITY_TEXT;
  if (type != HB_INTEGER && type != HB_REAL) return true;
  if (affinity <= HB_AFFINITY_TEXT) return affinity == HB_AFFINITY_NONE;
  return (affinity == HB_AFFINITY_REAL) == (type == HB_REAL);
}

/* Returns a stored value as such a column would hold it. *helper is a statement that is prepared on
 * first use; the caller keeps it and finalizes it. */
int hb_affinity_result(hb_store *store, hb_affinity affinity, const hb_cell *cell,
                       sqlite3_stmt **helper, sqlite3_context *context);

#endif
