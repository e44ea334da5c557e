/* A version's stored form: the one row of the manifest table. */
#ifndef HB_MANIFEST_H
#define HB_MANIFEST_H

#include "version.h"

/* Also sets the version's checksum. */
int hb_manifest_write(hb_site *site, hb_version *version);

/* Segments that `known` has too are shared with it; it may be NULL. Sets the site's table id if it
 * has none. */
int hb_manifest_read(hb_site *site, const hb_version *known, hb_version **version);

/* Whether the manifest of every table in the catalog's schema can be read. */
int hb_manifest_all_readable(hb_catalog *catalog, bool *readable);

#endif
