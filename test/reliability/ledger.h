/* A workload that can be audited at any moment. Each transaction makes the same changes to the
 * hbloom table `t` and the ordinary table `twin`, and counts itself in `progress`. */
#ifndef RELIABILITY_LEDGER_H
#define RELIABILITY_LEDGER_H

#include "support.h"

typedef enum {
  LEDGER_PUT,   /* a few cells, for the log */
  LEDGER_SPILL, /* more than the memstore holds */
  LEDGER_DELETE,
  LEDGER_FLUSH,
  LEDGER_MERGE,
  LEDGER_COMPACT,
  LEDGER_UNDONE,   /* a spill and a compaction, rolled back to a savepoint */
  LEDGER_TO_FILES, /* alters the storage */
  LEDGER_TO_OWN,   /* alters it back */
  LEDGER_TRUNCATE,
  LEDGER_DROP, /* the next transaction makes the table again */
} ledger_action;

typedef struct {
  const char *storage;
  uint64_t random;
} ledger;

void ledger_create(const char *path, const char *journal_mode);

/* Commits one transaction, and returns how many there have been. */
int64_t ledger_commit(sqlite3 *db, ledger *l, ledger_action action);

/* Mostly puts, and never LEDGER_TO_FILES. */
ledger_action ledger_random_action(ledger *l);

/* Dies unless the tables agree. Returns the number of transactions in the snapshot. */
int64_t ledger_audit(sqlite3 *db);

/* Dies unless a database that no one else has open passes the audit and both integrity checks, has
 * between `least` and `most` transactions, and after one more holds no stray file. Returns the new
 * number. */
int64_t ledger_recover(const char *path, ledger *l, int64_t least, int64_t most);

#endif
