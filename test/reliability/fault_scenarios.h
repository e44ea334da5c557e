/* The work that faults.c makes fail. */
#ifndef RELIABILITY_FAULT_SCENARIOS_H
#define RELIABILITY_FAULT_SCENARIOS_H

#define STEP_LIMIT 12

enum {
  COLD = 1,          /* the connection has not yet read the schema */
  LOSE_FILES = 2,    /* the segment files are gone, where there is a mirror to heal from */
  DAMAGE_FILES = 4,  /* the same, with a damaged block in each */
  SIDE_EFFECTS = 8,  /* a function writes, and the query that called it can fail afterwards */
  FOREIGN_FILES = 16 /* trouble with them is a plain error, which leaves a transaction open */
};

typedef struct {
  const char *name;
  unsigned flags;
  const char *preparation;       /* run on the common database; may be NULL */
  const char *steps[STEP_LIMIT]; /* a statement each */
  const char *read_output[2];    /* statements, for a single step that writes under output/ */
} scenario;

/* Makes the common database. Its one %s takes the storage option. */
extern const char common_database[];

/* Ends with an entry that has no name. */
extern const scenario scenarios[];

#endif
