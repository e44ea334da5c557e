/* Block checksums: one for each slice of a block's header and stored payload. */
#ifndef HB_HFILE_CHECKSUM_H
#define HB_HFILE_CHECKSUM_H

#include "base.h"

typedef enum { HB_HFILE_NO_CHECKSUM, HB_HFILE_CRC32, HB_HFILE_CRC32C } hb_hfile_checksum_type;

static inline size_t hb_hfile_checksums_size(size_t size, size_t slice_size) {
  return (size + slice_size - 1) / slice_size * 4;
}

/* Writes hb_hfile_checksums_size bytes to `sums`. The type is CRC32 or CRC32C. */
void hb_hfile_checksums(hb_hfile_checksum_type type, hb_slice bytes, size_t slice_size,
                        uint8_t *sums);

#endif
