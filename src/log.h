/* The log table: a record of cells for each commit since the last flush, then an end record.
 *
 * Each record's checksum is seeded with the one before, and the first with the manifest's seed. So
 * a reader that finds the chain unbroken from where it stopped knows that all it has is current. */
#ifndef HB_LOG_H
#define HB_LOG_H

#include "memstore.h"
#include "site.h"

typedef struct {
  int64_t position; /* of the end record */
  uint64_t chain;   /* the last cell record's checksum */
  /* The end record's contents. */
  uint64_t manifest_checksum;
  int64_t clock;
} hb_log_end;

/* Adds the cells logged from `end` on, and moves `end`. SQLITE_CORRUPT_VTAB, with no message, means
 * that the chain is broken: the log is damaged, or is no longer the one that `end` came from. */
int hb_log_replay(hb_site *site, hb_log_end *end, hb_memstore *memstore);

/* Logs the entries from sequence `first` on, then the end record, and moves `end`. */
int hb_log_append(hb_site *site, hb_log_end *end, const hb_memstore *memstore, size_t first);

#endif
