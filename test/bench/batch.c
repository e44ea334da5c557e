#include "batch.h"

#include <stdlib.h>

static void *reserve(void *array, size_t *capacity, size_t needed, size_t size) {
  if (needed <= *capacity) return array;
  if (needed > UINT32_MAX) die("a batch is too large");
  *capacity = 2 * needed;
  return resize(array, *capacity, size);
}

request *batch_add(batch *work, request_kind kind) {
  work->requests =
      reserve(work->requests, &work->request_capacity, work->request_count + 1, sizeof(request));
  request *added = &work->requests[work->request_count++];
  *added = (request){.kind = kind, .first_parameter = work->parameter_count};
  return added;
}

void batch_bind(batch *work, datum value) {
  work->parameters = reserve(work->parameters, &work->parameter_capacity, work->parameter_count + 1,
                             sizeof(parameter));
  work->bytes = reserve(work->bytes, &work->byte_capacity, work->byte_count + value.size, 1);
  work->parameters[work->parameter_count++] = (parameter){work->byte_count, value.size, value.type};
  memcpy(work->bytes + work->byte_count, value.data, value.size);
  work->byte_count += value.size;
  work->requests[work->request_count - 1].parameters++;
}

void batch_clear(batch *work) {
  work->request_count = work->parameter_count = work->byte_count = work->units = 0;
  work->autocommit = false;
}

void batch_free(batch *work) {
  free(work->requests);
  free(work->parameters);
  free(work->bytes);
  *work = (batch){0};
}
