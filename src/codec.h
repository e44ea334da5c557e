/* Compression of blocks and mirror parts. */
#ifndef HB_CODEC_H
#define HB_CODEC_H

#include "base.h"

/* Working memory, made on first use. All zeroes is ready; one thread uses it at a time. */
typedef struct {
  struct ZSTD_CCtx_s *compressor;
  struct ZSTD_DCtx_s *decompressor;
} hb_codec;

void hb_codec_free(hb_codec *codec);

/* Enough room for any method's output. */
size_t hb_compress_bound(size_t size);

/* Replaces the contents of `packed`, which already has that much room. Calls nothing in SQLite. */
int hb_compress(hb_codec *codec, int64_t compression, hb_slice raw, hb_buffer *packed);

/* SQLITE_CORRUPT_VTAB unless `packed` holds exactly `size` bytes. */
int hb_decompress(hb_codec *codec, int64_t compression, hb_slice packed, uint8_t *raw, size_t size);

#endif
