/* Stands between libc's file calls and everything in a test program: SQLite and hbloom alike. */
#ifndef RELIABILITY_INTERCEPT_H
#define RELIABILITY_INTERCEPT_H

#include <stdbool.h>

typedef enum {
  CALL_OPEN,
  CALL_CREATE, /* open with O_CREAT */
  CALL_CLOSE,  /* closes the descriptor even when made to fail, as Linux does */
  CALL_READ,
  CALL_WRITE,
  CALL_TRUNCATE,
  CALL_SYNC,
  CALL_STAT,
  CALL_MAP,
  CALL_LIST,
  CALL_RENAME,
  CALL_UNLINK,
  CALL_MKDIR,
  CALL_RMDIR,
  CALL_KINDS
} call_kind;

extern const char *const call_names[CALL_KINDS];

typedef struct {
  call_kind kind;
  const char *path; /* NULL for a call on a descriptor */
  int fd;           /* -1 for a call on a path, and for anonymous memory */
} intercepted_call;

/* A hook returns one of these, or the errno to fail with. Only a sync may be skipped. */
enum { CALL_PROCEED = 0, CALL_SKIP = -1 };

/* Runs before each call, unless it is NULL. The calls that it makes itself go straight through. */
extern int (*intercept_hook)(const intercepted_call *call);

#define ALL_CALLS (~0U)

typedef struct {
  long nth;        /* the first call to fail, from 1; 0 only counts */
  bool persistent; /* every later one fails too */
  int error;
  unsigned kinds; /* the calls that count: a bit, 1 << kind, for each */
} call_fault;

/* Sets a hook that fails calls. It skips the syncs that it does not fail. */
void intercept_fail(call_fault fault);

/* Stops failing calls, and returns how many were counted: the fault struck if that reaches `nth`.
 * Syncs are still skipped. */
long intercept_stop_failing(void);

#endif
