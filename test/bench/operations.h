/* The operations that are timed. */
#ifndef BENCH_OPERATIONS_H
#define BENCH_OPERATIONS_H

#include "batch.h"

typedef struct {
  const char *name, *label;
  /* Adds one step to the batch, and records what it writes in the dataset. */
  void (*add)(batch *work, dataset *data);
  /* A round has settings.reads / cost steps; with a cost of 0, one step. */
  size_t cost;
  bool writes, autocommit;
} operation;

extern const operation operations[];
extern const size_t operation_count;

const operation *operation_named(const char *name);

/* Replaces the batch's contents with one round. */
void operation_build(const operation *op, batch *work, dataset *data, size_t reads);

/* Replaces the batch's contents with the part of the load that starts at cell `first`. */
void build_load(batch *work, dataset *data, size_t first, size_t cells);

/* Replaces the batch's contents with deletes of nine rows in ten. */
void build_purge(batch *work, dataset *data);

#endif
