/* Where a new segment's bytes go: a file, or private memory. */
#ifndef HB_OUTPUT_H
#define HB_OUTPUT_H

#include "format.h"
#include "prepack.h"

/* Start with `fd` set, to -1 for memory, and the rest zero. The caller closes the file. */
typedef struct {
  int fd;
  bool will_sync;
  uint8_t *memory;
  size_t memory_size;
  uint64_t size; /* so far, `pending` included */
  hb_buffer pending;
  hb_buffer offered; /* what was pending before, while `prepack` works on it */
  hb_prepack prepack;
} hb_output;

int hb_output_write(hb_output *output, hb_slice bytes);

/* Writes a block at a multiple of `alignment`, and appends its hb_block_entry to `table`. */
int hb_output_block(hb_output *output, hb_slice stored, size_t size, size_t alignment,
                    hb_buffer *table);

int hb_output_finish(hb_output *output);
void hb_output_free(hb_output *output);

#endif
