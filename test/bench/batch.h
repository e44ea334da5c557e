/* A batch is a list of requests with their expected answers, built before the clock starts and
 * then given to every engine alike. */
#ifndef BENCH_BATCH_H
#define BENCH_BATCH_H

#include "dataset.h"

#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* The SQL of each is in statements.c. */
typedef enum {
  PUT,
  UPDATE,
  DELETE,
  DELETE_ROW,
  FIRST_READ,
  GET = FIRST_READ,
  GET_ROW,
  GET_MANY,
  GET_LATEST,
  RANGE,
  RANGE_DESCENDING,
  PAGE,
  SCAN,
  SCAN_DESCENDING,
  COUNT_CELLS,
  REQUEST_KINDS
} request_kind;

enum { KEYS_PER_LIST = 500, PAGE_CELLS = 100 };

/* A read's result rows and the sum of their hashes, or the rows that a write changed. */
typedef struct {
  uint64_t rows, digest;
} answer;

typedef struct {
  uint32_t offset, size;
  datum_type type;
} parameter;

typedef struct {
  request_kind kind;
  bool second_connection;
  uint32_t first_parameter, parameters;
  answer expected;
} request;

typedef struct {
  request *requests;
  parameter *parameters;
  char *bytes;
  size_t request_count, parameter_count, byte_count;
  size_t request_capacity, parameter_capacity, byte_capacity;
  size_t units;    /* what the time is divided by */
  bool autocommit; /* otherwise the batch is one transaction */
} batch;

/* The request stays where it is until the next is added. */
request *batch_add(batch *work, request_kind kind);
void batch_bind(batch *work, datum value);
void batch_clear(batch *work);
void batch_free(batch *work);

static inline datum batch_parameter(const batch *work, const request *asked, size_t index) {
  const parameter *found = &work->parameters[asked->first_parameter + index];
  return (datum){work->bytes + found->offset, found->size, found->type};
}

/* A result row's hash starts at 0 and takes in each column in turn. */
static inline uint64_t hash_column(uint64_t hash, const void *data, size_t size) {
  return hash * 31 + XXH3_64bits(data, size);
}

static inline void answer_add(answer *result, uint64_t row_hash) {
  result->rows++;
  result->digest += row_hash ^ row_hash >> 29;
}

#endif
