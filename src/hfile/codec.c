#include "hfile/codec.h"

#include "hfile/bytes.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

enum {
  /* Fits the 256 KiB buffers of Hadoop's decompressors even if it does not compress. */
  FRAME_SIZE = 128 << 10,
  FRAME_HEADER_SIZE = 8,
  GZIP_LEVEL = 1,
  ZSTD_LEVEL = 1,
};

#define FAILED SIZE_MAX

void hb_hfile_codecs_free(hb_hfile_codecs *codecs) {
  libdeflate_free_decompressor(codecs->gzip_reader);
  libdeflate_free_compressor(codecs->gzip_writer);
  ZSTD_freeDCtx(codecs->zstd_reader);
  ZSTD_freeCCtx(codecs->zstd_writer);
  *codecs = (hb_hfile_codecs){0};
}

const char *hb_hfile_codec_name(uint64_t codec) {
  static const char *const names[] = {"LZO",   "GZ",   "NONE", "SNAPPY", "LZ4",
                                      "BZIP2", "ZSTD", "LZMA", "BROTLI"};
  return codec < HB_COUNT(names) ? names[codec] : "an unknown codec";
}

bool hb_hfile_codec_supported(uint64_t codec) {
  return (codec >= HB_HFILE_GZ && codec <= HB_HFILE_LZ4) || codec == HB_HFILE_ZSTD;
}

/* Returns the size of the output, or FAILED. */
static size_t decompress_chunk(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice chunk,
                               uint8_t *to, size_t room) {
  const char *from = (const char *)chunk.data;
  size_t size = room;
  switch (codec) {
  case HB_HFILE_GZ:
    return libdeflate_gzip_decompress(codecs->gzip_reader, from, chunk.size, to, room, &size)
               ? FAILED
               : size;
  case HB_HFILE_SNAPPY:
    return snappy_uncompress(from, chunk.size, (char *)to, &size) ? FAILED : size;
  case HB_HFILE_LZ4: {
    int result = LZ4_decompress_safe(from, (char *)to, (int)chunk.size, (int)room);
    return result < 0 ? FAILED : (size_t)result;
  }
  default:
    size = ZSTD_decompressDCtx(codecs->zstd_reader, to, room, from, chunk.size);
    return ZSTD_isError(size) ? FAILED : size;
  }
}

/* Hadoop's framing: each frame is its plain size, then as many sized chunks as make that up. */
static size_t decompress_frames(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice stored,
                                uint8_t *to, size_t size) {
  hb_decoder input = hb_decoder_of(stored);
  size_t done = 0;
  while (done < size) {
    uint64_t frame_end = done + hb_decode_be(&input, 4);
    if (input.failed || frame_end > size) return FAILED;
    while (done < frame_end) {
      hb_slice chunk = hb_decode_raw(&input, hb_decode_be(&input, 4));
      if (input.failed) return FAILED;
      size_t produced = decompress_chunk(codecs, codec, chunk, to + done, frame_end - done);
      if (produced == FAILED) return FAILED;
      done += produced;
    }
  }
  return done;
}

int hb_hfile_decompress(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice stored, size_t size,
                        hb_buffer *plain) {
  plain->size = 0;
  HB_TRY(hb_buffer_reserve(plain, size));
  if (!size) return SQLITE_OK;
  bool framed = true;
  if (codec == HB_HFILE_GZ) {
    if (!codecs->gzip_reader) codecs->gzip_reader = libdeflate_alloc_decompressor();
    if (!codecs->gzip_reader) return SQLITE_NOMEM;
    framed = false;
  } else if (codec == HB_HFILE_ZSTD) {
    if (!codecs->zstd_reader) codecs->zstd_reader = ZSTD_createDCtx();
    if (!codecs->zstd_reader) return SQLITE_NOMEM;
    /* Hadoop's native codec writes bare frames. As a size, their magic would exceed any block. */
    hb_decoder input = hb_decoder_of(stored);
    framed = !hb_decode_accept(&input, HB_LITERAL("\x28\xB5\x2F\xFD"));
  }
  size_t produced = framed ? decompress_frames(codecs, codec, stored, plain->data, size)
                           : decompress_chunk(codecs, codec, stored, plain->data, size);
  if (produced != size) return SQLITE_CORRUPT;
  plain->size = size;
  return SQLITE_OK;
}

/* Appends. Given room for the worst case, a library can fail only for lack of memory. */
static int compress_chunk(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice chunk,
                          hb_buffer *stored) {
  size_t room = chunk.size + chunk.size / 4 + 1024;
  HB_TRY(hb_buffer_reserve(stored, room));
  const char *from = (const char *)chunk.data;
  char *to = (char *)stored->data + stored->size;
  size_t size = room;
  switch (codec) {
  case HB_HFILE_GZ:
    if (!codecs->gzip_writer) codecs->gzip_writer = libdeflate_alloc_compressor(GZIP_LEVEL);
    if (!codecs->gzip_writer) return SQLITE_NOMEM;
    size = libdeflate_gzip_compress(codecs->gzip_writer, from, chunk.size, to, room);
    break;
  case HB_HFILE_SNAPPY:
    if (snappy_compress(from, chunk.size, to, &size)) size = 0;
    break;
  case HB_HFILE_LZ4:
    size = (size_t)LZ4_compress_default(from, to, (int)chunk.size, (int)room);
    break;
  default:
    if (!codecs->zstd_writer) codecs->zstd_writer = ZSTD_createCCtx();
    if (!codecs->zstd_writer) return SQLITE_NOMEM;
    size = ZSTD_compressCCtx(codecs->zstd_writer, to, room, from, chunk.size, ZSTD_LEVEL);
    if (ZSTD_isError(size)) size = 0;
  }
  stored->size += size;
  return size ? SQLITE_OK : SQLITE_NOMEM;
}

int hb_hfile_compress(hb_hfile_codecs *codecs, hb_hfile_codec codec, hb_slice plain,
                      hb_buffer *stored) {
  static const uint8_t zeroes[FRAME_HEADER_SIZE] = {0};
  if (codec == HB_HFILE_UNCOMPRESSED) return hb_buffer_append(stored, plain.data, plain.size);
  if (codec == HB_HFILE_GZ) return compress_chunk(codecs, codec, plain, stored);
  if (!plain.size) return hb_buffer_append(stored, zeroes, 4);
  for (hb_decoder input = hb_decoder_of(plain); input.rest.size;) {
    hb_slice chunk = hb_decode_raw(&input, HB_MIN(input.rest.size, FRAME_SIZE));
    size_t header = stored->size;
    HB_TRY(hb_buffer_append(stored, zeroes, FRAME_HEADER_SIZE));
    HB_TRY(compress_chunk(codecs, codec, chunk, stored));
    uint8_t *stored_size = hb_be_store(stored->data + header, chunk.size, 4);
    hb_be_store(stored_size, stored->size - header - FRAME_HEADER_SIZE, 4);
  }
  return SQLITE_OK;
}
