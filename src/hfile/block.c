#include "hfile/checksum.h"
#include "hfile/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  HEADER_SIZE_WITHOUT_CHECKSUMS = 24,
  BLOCKS_PER_POLL = 64,
  CACHE_SLOT_BITS = 12,
  CACHE_SLOTS = 1 << CACHE_SLOT_BITS,
  CACHE_BYTES = 64 << 20,
};

struct hb_hfile_cached_block {
  uint64_t file_id; /* 0 if the slot is free */
  hb_hfile_block block;
};

typedef struct {
  size_t size;
  size_t checked_size; /* of header and stored payload */
  size_t total_size;
  size_t plain_size;
  hb_hfile_checksum_type checksum;
  size_t bytes_per_checksum;
} block_header;

static int read_fully(const hb_hfile *file, int descriptor, uint64_t offset, size_t size,
                      uint8_t *to) {
  while (size) {
    ssize_t count = pread(descriptor, to, size, (off_t)offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return hb_hfile_fail(file, "%s", strerror(errno));
    if (count == 0) return hb_hfile_fail(file, "it was truncated while being read");
    to += count;
    offset += (size_t)count;
    size -= (size_t)count;
  }
  return SQLITE_OK;
}

int hb_hfile_read(hb_hfile *file, uint64_t offset, size_t size, uint8_t *to) {
  if (file->descriptor >= 0) return read_fully(file, file->descriptor, offset, size, to);
  int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return hb_hfile_fail(file, "%s", strerror(errno));
  struct stat status;
  bool same = fstat(descriptor, &status) == 0 && status.st_ino == file->inode &&
              (uint64_t)status.st_size == file->size;
  int rc = same ? read_fully(file, descriptor, offset, size, to)
                : hb_hfile_fail(file, "it was replaced while being read");
  close(descriptor);
  return rc;
}

static int damaged(const hb_hfile *file, uint64_t offset, const char *cause) {
  return hb_hfile_fail(file, "the block at offset %llu %s", (unsigned long long)offset, cause);
}

static int read_header(hb_hfile *file, hb_hfile_block *block, block_header *header) {
  bool has_checksums = file->major_version > 2 || file->minor_version > 0;
  *header = (block_header){has_checksums ? HB_HFILE_HEADER_SIZE : HEADER_SIZE_WITHOUT_CHECKSUMS,
                           .checksum = HB_HFILE_NO_CHECKSUM};
  uint64_t offset = block->offset;
  if (offset > file->blocks_end || header->size > file->blocks_end - offset) {
    return damaged(file, offset, "lies outside the file");
  }
  uint8_t bytes[HB_HFILE_HEADER_SIZE];
  HB_TRY(hb_hfile_read(file, offset, header->size, bytes));
  hb_decoder input = hb_decoder_of((hb_slice){bytes, header->size});
  for (block->type = 0; !hb_decode_accept(&input, hb_hfile_block_magic(block->type));) {
    if (++block->type == HB_HFILE_BLOCK_TYPES) return damaged(file, offset, "has a bad magic");
  }
  uint64_t total_size = header->size + hb_decode_be(&input, 4);
  header->plain_size = hb_decode_be(&input, 4);
  if (total_size > file->blocks_end - offset) return damaged(file, offset, "overruns the file");
  if (HB_MAX(total_size, header->plain_size) > HB_HFILE_MAX_BLOCK_SIZE) {
    return damaged(file, offset, "exceeds the limit of 256 MiB");
  }
  header->total_size = header->checked_size = total_size;
  if (!has_checksums) return SQLITE_OK;

  hb_decode_raw(&input, 8); /* the previous block of this type */
  uint64_t checksum = hb_decode_be(&input, 1);
  header->bytes_per_checksum = hb_decode_be(&input, 4);
  header->checked_size = hb_decode_be(&input, 4);
  header->checksum = (hb_hfile_checksum_type)checksum;
  bool valid = checksum <= HB_HFILE_CRC32C && header->checked_size >= header->size &&
               header->checked_size <= total_size;
  if (valid && checksum != HB_HFILE_NO_CHECKSUM) {
    valid = header->bytes_per_checksum &&
            hb_hfile_checksums_size(header->checked_size, header->bytes_per_checksum) ==
                total_size - header->checked_size;
  }
  return valid ? SQLITE_OK : damaged(file, offset, "has a malformed header");
}

static int verify(hb_hfile *file, uint64_t offset, const block_header *header,
                  const uint8_t *stored) {
  if (header->checksum == HB_HFILE_NO_CHECKSUM) return SQLITE_OK;
  hb_buffer *expected = &file->context->checksums;
  size_t size = header->total_size - header->checked_size;
  HB_TRY(hb_buffer_reserve(expected, size));
  hb_hfile_checksums(header->checksum, (hb_slice){stored, header->checked_size},
                     header->bytes_per_checksum, expected->data);
  if (memcmp(expected->data, stored + header->checked_size, size) == 0) return SQLITE_OK;
  return damaged(file, offset, "fails its checksum");
}

int hb_hfile_block_read(hb_hfile *file, uint64_t offset, hb_hfile_block *block) {
  hb_hfile_context *context = file->context;
  block->offset = offset;
  block->payload = (hb_slice){0};
  if (++context->blocks_read % BLOCKS_PER_POLL == 0 && context->poll) {
    HB_TRY(context->poll(context->poll_argument));
  }
  block_header header;
  HB_TRY(read_header(file, block, &header));
  block->end = offset + header.total_size;

  hb_hfile_codec codec = (hb_hfile_codec)file->trailer[HB_HFILE_CODEC];
  hb_buffer *stored = codec == HB_HFILE_UNCOMPRESSED ? &block->memory : &context->stored;
  HB_TRY(hb_buffer_reserve(stored, header.total_size));
  HB_TRY(hb_hfile_read(file, offset, header.total_size, stored->data));
  HB_TRY(verify(file, offset, &header, stored->data));

  hb_slice payload = {stored->data + header.size, header.checked_size - header.size};
  if (codec != HB_HFILE_UNCOMPRESSED) {
    int rc =
        hb_hfile_decompress(&context->codecs, codec, payload, header.plain_size, &block->memory);
    if (rc == SQLITE_CORRUPT) return damaged(file, offset, "does not decompress");
    HB_TRY(rc);
    payload = hb_buffer_slice(&block->memory);
  }
  if (payload.size != header.plain_size) return damaged(file, offset, "has the wrong size");
  block->payload = payload;
  return SQLITE_OK;
}

int hb_hfile_block_expect(hb_hfile *file, uint64_t offset, hb_hfile_block_type type,
                          hb_hfile_block *block) {
  HB_TRY(hb_hfile_block_read(file, offset, block));
  return block->type == type ? SQLITE_OK : damaged(file, offset, "is of the wrong type");
}

static void evict(hb_hfile_context *context, hb_hfile_cached_block *slot) {
  if (slot->file_id) context->cached_bytes -= slot->block.memory.capacity;
  slot->file_id = 0;
  hb_buffer_free(&slot->block.memory);
}

/* A block has one possible slot. Since slots are assigned by hash, evicting those that follow the
 * new block's is random eviction. */
int hb_hfile_block_cached(hb_hfile *file, uint64_t offset, hb_hfile_block_type type,
                          hb_slice *payload) {
  hb_hfile_context *context = file->context;
  if (!context->cache) context->cache = hb_zalloc(CACHE_SLOTS * sizeof *context->cache);
  if (!context->cache) return SQLITE_NOMEM;
  size_t index = (offset + (file->id << 40)) * 0x9E3779B97F4A7C15U >> (64 - CACHE_SLOT_BITS);
  hb_hfile_cached_block *slot = &context->cache[index];
  if (slot->file_id != file->id || slot->block.offset != offset || slot->block.type != type) {
    do {
      evict(context, &context->cache[index++ % CACHE_SLOTS]);
    } while (context->cached_bytes > CACHE_BYTES);
    HB_TRY(hb_hfile_block_expect(file, offset, type, &slot->block));
    slot->file_id = file->id;
    context->cached_bytes += slot->block.memory.capacity;
  }
  *payload = slot->block.payload;
  return SQLITE_OK;
}

void hb_hfile_context_free(hb_hfile_context *context) {
  for (size_t i = 0; context->cache && i < CACHE_SLOTS; i++) {
    if (context->cache[i].block.memory.data) evict(context, &context->cache[i]);
  }
  sqlite3_free(context->cache);
  sqlite3_free(context->error);
  hb_hfile_codecs_free(&context->codecs);
  hb_buffer_free(&context->stored);
  hb_buffer_free(&context->checksums);
  hb_buffer_free(&context->bloom_key);
  *context = (hb_hfile_context){0};
}
