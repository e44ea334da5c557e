#include "image.h"

#include "hash.h"
#include "options.h"
#include "os.h"
#include "settings.h"

/* Unmapped images keep this many files open between them; the others reopen for each read. */
#define OPEN_FILE_LIMIT 64
#define SHARED_BUCKETS 1024

static hb_image *shared[SHARED_BUCKETS];
static _Atomic int open_files;

static hb_image **bucket_of(const hb_image *image) {
  return &shared[image->seal.tail_checksum % SHARED_BUCKETS];
}

static void destroy(hb_image *image) {
  if (image->cached) hb_cache_forget(image->cached, image->tail.block_count);
  if (image->fd >= 0) {
    hb_os_close(image->fd);
    open_files--;
  }
  hb_os_unmap(image->memory, image->memory_size);
  hb_tail_free(&image->tail);
  hb_buffer_free(&image->tail_copy);
  sqlite3_free(image->slots);
  sqlite3_free(image->cached);
  sqlite3_free(image->path);
  sqlite3_free(image);
}

static void unshare_locked(hb_image *image) {
  hb_image **link = bucket_of(image);
  while (*link && *link != image)
    link = &(*link)->next_shared;
  if (*link) *link = image->next_shared;
}

void hb_image_withdraw(hb_image *image) {
  hb_process_lock();
  unshare_locked(image);
  hb_process_unlock();
}

void hb_image_release(hb_image *image) {
  if (!image) return;
  hb_process_lock();
  bool last = --image->references == 0;
  if (last) unshare_locked(image);
  hb_process_unlock();
  if (last) destroy(image);
}

static hb_image *find_shared(const hb_image *like, bool mapped) {
  hb_process_lock();
  hb_image *image = *bucket_of(like);
  while (image && (image->inode != like->inode || image->device != like->device ||
                   (image->memory != NULL) != mapped || strcmp(image->path, like->path) != 0 ||
                   memcmp(&image->seal, &like->seal, sizeof like->seal) != 0))
    image = image->next_shared;
  if (image) image->references++;
  hb_process_unlock();
  return image;
}

static void share(hb_image *image) {
  hb_process_lock();
  image->next_shared = *bucket_of(image);
  *bucket_of(image) = image;
  hb_process_unlock();
}

static int read_file(hb_image *image, uint64_t offset, void *data, size_t size) {
  int fd = image->fd;
  if (fd >= 0) return hb_os_read(fd, offset, data, size);
  hb_file_info info;
  HB_TRY(hb_os_open(image->path, &fd, &info));
  int rc = hb_os_read(fd, offset, data, size);
  hb_os_close(fd);
  return rc;
}

int hb_image_read(hb_image *image, uint64_t offset, size_t size, hb_buffer *scratch,
                  hb_slice *bytes) {
  if (image->memory) {
    *bytes = (hb_slice){image->memory + offset, size};
    return image->path ? hb_os_populate(bytes->data, size) : SQLITE_OK;
  }
  HB_TRY(hb_buffer_reserve(scratch, size));
  *bytes = (hb_slice){scratch->data, size};
  return read_file(image, offset, scratch->data, size);
}

static int load_tail(hb_image *image) {
  const hb_seal *seal = &image->seal;
  uint64_t offset = seal->size - HB_FOOTER_SIZE - seal->tail_size;
  hb_slice bytes;
  HB_TRY(hb_image_read(image, offset, seal->tail_size + HB_FOOTER_SIZE, &image->tail_copy, &bytes));
  bytes.size = seal->tail_size;
  uint8_t footer[HB_FOOTER_SIZE];
  hb_footer_encode(footer, seal->tail_size, seal->tail_checksum);
  if (memcmp(bytes.data + bytes.size, footer, sizeof footer) != 0 ||
      hb_checksum(bytes, 0) != seal->tail_checksum)
    return SQLITE_CORRUPT_VTAB;
  HB_TRY(hb_tail_decode(&image->tail, bytes, offset));
  image->slots = hb_zalloc(image->tail.block_count * sizeof *image->slots);
  if (!image->slots) return SQLITE_NOMEM;
  if (image->memory && image->tail.compression == HB_COMPRESSION_NONE) return SQLITE_OK;
  image->cached = hb_zalloc(image->tail.block_count * sizeof(hb_cached *));
  return image->cached ? SQLITE_OK : SQLITE_NOMEM;
}

static hb_image *new_image(const hb_seal *seal) {
  hb_image *image = hb_zalloc(sizeof *image);
  if (!image) return NULL;
  image->seal = *seal;
  image->fd = -1;
  image->references = 1;
  return image;
}

static int open_unshared(hb_image *image, bool mapped) {
  if (mapped) {
    image->memory_size = image->seal.size;
    HB_TRY(hb_os_map(image->fd, image->memory_size, &image->memory));
  }
  HB_TRY(load_tail(image));
  if (mapped || open_files > OPEN_FILE_LIMIT) {
    hb_os_close(image->fd);
    image->fd = -1;
    open_files--;
  }
  share(image);
  return SQLITE_OK;
}

static int open_file(hb_image *image) {
  int fd;
  hb_file_info info;
  HB_TRY(hb_os_open(image->path, &fd, &info));
  int none = -1;
  if (!atomic_compare_exchange_strong(&image->fd, &none, fd)) return hb_os_close(fd);
  open_files++;
  if (image->slots) return SQLITE_OK; /* reopened to hold it: its identity stands */
  image->device = info.device;
  image->inode = info.inode;
  return info.size == image->seal.size ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}

int hb_image_open(const char *path, const hb_seal *seal, bool mapped, hb_image **result) {
  *result = NULL;
  hb_image *image = new_image(seal);
  if (!image) return SQLITE_NOMEM;
  image->path = sqlite3_mprintf("%s", path);
  int rc = image->path ? open_file(image) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) *result = find_shared(image, mapped);
  if (rc == SQLITE_OK && !*result) {
    rc = open_unshared(image, mapped);
    if (rc == SQLITE_OK) *result = image;
  }
  if (*result != image) destroy(image);
  return rc;
}

int hb_image_adopt(uint8_t *memory, size_t memory_size, const hb_seal *seal, hb_image **result) {
  *result = NULL;
  hb_image *image = new_image(seal);
  if (!image) {
    hb_os_unmap(memory, memory_size);
    return SQLITE_NOMEM;
  }
  image->memory = memory;
  image->memory_size = memory_size;
  int rc = load_tail(image);
  if (rc == SQLITE_OK) {
    *result = image;
  } else {
    destroy(image);
  }
  return rc;
}

int hb_image_hold(hb_image *image) {
  return image->memory || image->fd >= 0 ? SQLITE_OK : open_file(image);
}

bool hb_image_block_from_cache(hb_image *image, size_t number, hb_block *block) {
  hb_cached *cached = image->cached ? hb_cache_find(&image->cached[number]) : NULL;
  if (cached) *block = (hb_block){cached->data, cached->size, cached};
  return cached;
}

static int verify(hb_block_entry entry, const uint8_t *stored) {
  bool intact = hb_checksum((hb_slice){stored, entry.stored_size}, 0) == entry.checksum;
  return intact ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}

static int copy_block(hb_image *image, hb_codec *codec, hb_block_entry entry, uint8_t *copy) {
  if (entry.stored_size == entry.size) {
    HB_TRY(read_file(image, entry.offset, copy, entry.size));
    return verify(entry, copy);
  }
  hb_buffer scratch = {0};
  hb_slice stored;
  int rc = hb_image_read(image, entry.offset, entry.stored_size, &scratch, &stored);
  if (rc == SQLITE_OK) rc = verify(entry, stored.data);
  if (rc == SQLITE_OK) rc = hb_decompress(codec, image->tail.compression, stored, copy, entry.size);
  hb_buffer_free(&scratch);
  return rc;
}

int hb_image_load_block(hb_image *image, hb_codec *codec, size_t number, bool keep,
                        hb_block *block) {
  hb_block_entry entry = hb_tail_block(&image->tail, number);
  if (image->memory && entry.stored_size == entry.size) {
    hb_slice bytes;
    HB_TRY(hb_image_read(image, entry.offset, entry.size, NULL, &bytes));
    HB_TRY(verify(entry, bytes.data));
    atomic_store_explicit(&image->slots[number].size, bytes.size, memory_order_relaxed);
    atomic_store_explicit(&image->slots[number].data, bytes.data, memory_order_release);
    *block = (hb_block){bytes.data, bytes.size, NULL};
    return SQLITE_OK;
  }
  hb_cached *copy = hb_cached_new(entry.size);
  if (!copy) return SQLITE_NOMEM;
  int rc = copy_block(image, codec, entry, copy->data);
  if (rc != SQLITE_OK) {
    hb_cached_release(copy);
    return rc;
  }
  if (keep) hb_cache_insert(&image->cached[number], copy);
  *block = (hb_block){copy->data, copy->size, copy};
  return SQLITE_OK;
}
