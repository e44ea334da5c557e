/* The HFiles under a path: one file, or a family, region, table or bulk-load directory. */
#ifndef HB_HFILE_LISTING_H
#define HB_HFILE_LISTING_H

#include "base.h"

/* All zeroes is an empty listing. */
typedef struct {
  char **paths; /* sorted; never empty after a success */
  size_t count;
  size_t capacity;
} hb_hfile_listing;

/* Passes over HBase's bookkeeping, and fails on what stands for cells that are kept elsewhere.
 * Whatever the result, release the listing afterwards. */
int hb_hfile_list(const char *path, hb_hfile_listing *listing, char **error);

void hb_hfile_listing_free(hb_hfile_listing *listing);

#endif
