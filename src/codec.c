#include "codec.h"

#include "options.h"

#include <lz4.h>
#include <zstd.h>

#define ZSTD_LEVEL 1

void hb_codec_free(hb_codec *codec) {
  ZSTD_freeCCtx(codec->compressor);
  ZSTD_freeDCtx(codec->decompressor);
  *codec = (hb_codec){0};
}

size_t hb_compress_bound(size_t size) {
  return HB_MAX(ZSTD_compressBound(size), (size_t)LZ4_compressBound((int)size));
}

int hb_compress(hb_codec *codec, int64_t compression, hb_slice raw, hb_buffer *packed) {
  if (compression == HB_COMPRESSION_LZ4) {
    packed->size = (size_t)LZ4_compress_default((const char *)raw.data, (char *)packed->data,
                                                (int)raw.size, (int)packed->capacity);
    return packed->size ? SQLITE_OK : SQLITE_INTERNAL;
  }
  if (!codec->compressor) {
    codec->compressor = ZSTD_createCCtx();
    if (!codec->compressor) return SQLITE_NOMEM;
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, ZSTD_LEVEL);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1);
  }
  size_t size =
      ZSTD_compress2(codec->compressor, packed->data, packed->capacity, raw.data, raw.size);
  if (ZSTD_isError(size)) return SQLITE_NOMEM; /* the output has room, so nothing else can fail */
  packed->size = size;
  return SQLITE_OK;
}

int hb_decompress(hb_codec *codec, int64_t compression, hb_slice packed, uint8_t *raw,
                  size_t size) {
  size_t produced;
  if (compression == HB_COMPRESSION_LZ4) {
    produced = (size_t)LZ4_decompress_safe((const char *)packed.data, (char *)raw, (int)packed.size,
                                           (int)size);
  } else {
    if (!codec->decompressor) codec->decompressor = ZSTD_createDCtx();
    if (!codec->decompressor) return SQLITE_NOMEM;
    produced = ZSTD_decompressDCtx(codec->decompressor, raw, size, packed.data, packed.size);
  }
  return produced == size ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}
