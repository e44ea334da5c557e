/* Block compression, in the framings that HBase and Hadoop put around each library's output. */
#ifndef HB_HFILE_CODEC_H
#define HB_HFILE_CODEC_H

#include "base.h"

/* The numbers are the trailer's. */
typedef enum {
  HB_HFILE_GZ = 1,
  HB_HFILE_UNCOMPRESSED = 2,
  HB_HFILE_SNAPPY = 3,
  HB_HFILE_LZ4 = 4,
  HB_HFILE_ZSTD = 6,
} hb_hfile_codec;

/* The libraries' working memory, made on first use. All zeroes is a valid start. */
typedef struct {
  struct libdeflate_decompressor *gzip_reader;
  struct libdeflate_compressor *gzip_writer;
  struct ZSTD_DCtx_s *zstd_reader;
  struct ZSTD_CCtx_s *zstd_writer;
} hb_hfile_codecs;

void hb_hfile_codecs_free(hb_hfile_codecs *codecs);

/* HBase's name for any of its codecs, supported or not. */
const char *hb_hfile_codec_name(uint64_t codec);
bool hb_hfile_codec_supported(uint64_t codec);

/* Replaces the contents of `plain`. SQLITE_CORRUPT unless `stored` yields exactly `size` bytes. */
int hb_hfile_decompress(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice stored, size_t size,
                        hb_buffer *plain);

/* Appends to `stored`. ZSTD is written in the framing of HBase's own codec. */
int hb_hfile_compress(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice plain,
                      hb_buffer *stored);

#endif
