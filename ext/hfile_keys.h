/* Turns SQL constraints on a key column into ranges of bytes that hold every matching key.
 *
 * The ranges may hold other keys too: SQLite checks each constraint again. */
#ifndef HB_HFILE_KEYS_H
#define HB_HFILE_KEYS_H

#include "hfile/scan.h"

/* Letters, so that a plan can be a string. */
typedef enum {
  HB_HFILE_KEY_UNUSABLE = 0,
  HB_HFILE_KEY_EQUAL = '=',
  HB_HFILE_KEY_IN = 'i',
  HB_HFILE_KEY_ABOVE = '>',
  HB_HFILE_KEY_BELOW = '<',
  HB_HFILE_KEY_BELOW_LITERAL = 'l',
} hb_hfile_key_test;

/* How constraint number `index` can narrow a scan. Asks for an IN list to be passed whole. */
hb_hfile_key_test hb_hfile_keys_plan(sqlite3_index_info *plan, int index);

/* All zeroes is a column without constraints. */
typedef struct {
  hb_buffer values; /* of sqlite3_value *: the copies that the ranges point into */
  hb_buffer points; /* of hb_hfile_range */
  bool has_points;
  hb_hfile_range texts; /* bounds given as text */
  hb_hfile_range blobs;
  bool blobs_only;
  hb_hfile_range span;
} hb_hfile_keys;

/* `utf8` says whether the database orders text as UTF-8 bytes. */
int hb_hfile_keys_constrain(hb_hfile_keys *keys, hb_hfile_key_test test, sqlite3_value *value,
                            bool utf8);

/* Valid until `keys` changes. */
hb_hfile_ranges hb_hfile_keys_ranges(hb_hfile_keys *keys);

/* Drops the constraints. */
void hb_hfile_keys_clear(hb_hfile_keys *keys);
void hb_hfile_keys_free(hb_hfile_keys *keys);

#endif
