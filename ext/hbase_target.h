/* An hbloom table as HBase is to have it. hfile_export and hbloom_hbase_ddl both start from this.
 */
#ifndef HB_HBASE_TARGET_H
#define HB_HBASE_TARGET_H

#include "hfile/bulk.h"
#include "table.h"

typedef enum { HB_NUMBERS_REFUSED, HB_NUMBERS_HBASE, HB_NUMBERS_TEXT } hb_number_form;

/* All zeroes is ready to be read into. */
typedef struct {
  hb_table_handle table; /* holds the snapshot */
  hb_options options;
  hb_hfile_bulk_family *families; /* parallel to options.families */
  hb_number_form numbers;
  hb_buffer *splits; /* ascending and distinct */
  size_t split_count;
  size_t split_capacity;
} hb_hbase_target;

/* `options` is NULL if the call had none. Whatever the result, close the target afterwards. */
int hb_hbase_target_read(hb_hbase_target *target, sqlite3 *db, sqlite3_value *table,
                         sqlite3_value *options, char **error);

/* Returns `rc`. */
int hb_hbase_target_close(hb_hbase_target *target, int rc, char **error);

#endif
