#include "mirror.h"

#include "options.h"

static size_t part_count(const hb_segment *segment) {
  return (segment->record.seal.size + HB_MIRROR_PART - 1) / HB_MIRROR_PART;
}

static size_t part_size(const hb_segment *segment, size_t part) {
  return HB_MIN(segment->record.seal.size - part * HB_MIRROR_PART, HB_MIRROR_PART);
}

static hb_parameters part_key(const hb_segment *segment, size_t part) {
  return (hb_parameters){.numbers = {(int64_t)segment->record.id, (int64_t)part}};
}

int hb_mirror_corrupt(const hb_segment *segment) {
  return hb_segment_corrupt(segment, "has a missing or damaged mirror in the database");
}

static int read_original(hb_segment *segment, size_t part, hb_buffer *scratch, hb_slice *bytes) {
  return hb_segment_read(segment, part * HB_MIRROR_PART, part_size(segment, part), scratch, bytes);
}

/* Submits the parts from *next on that are still to be compressed, while the packer has room. */
static int feed(hb_segment *segment, hb_packer *packer, size_t *next) {
  for (hb_packer_slot *slot; *next < part_count(segment) && (slot = hb_packer_free_slot(packer));
       ++*next) {
    if (hb_prepacked_part(&segment->prepacked, *next).size) continue;
    HB_TRY(read_original(segment, *next, &slot->scratch, &slot->raw));
    HB_TRY(hb_packer_submit(packer));
  }
  return SQLITE_OK;
}

static int write_parts(hb_segment *segment, hb_packer *packer) {
  for (size_t part = 0, next = 0; part < part_count(segment); part++) {
    HB_TRY(feed(segment, packer, &next));
    hb_parameters row = part_key(segment, part);
    row.data = hb_prepacked_part(&segment->prepacked, part);
    if (!row.data.size) HB_TRY(hb_packer_collect(packer, &row.data));
    HB_TRY(hb_catalog_run(&segment->site->catalog, HB_WRITE_MIRROR, row, NULL, NULL));
  }
  return SQLITE_OK;
}

int hb_mirror_write(hb_segment *segment) {
  hb_packer packer;
  hb_packer_start(&packer, part_count(segment) > 1);
  int rc = write_parts(segment, &packer);
  hb_packer_stop(&packer);
  hb_prepacked_free(&segment->prepacked);
  return rc;
}

int hb_mirror_delete(hb_segment *segment) {
  return hb_catalog_run(&segment->site->catalog, HB_DELETE_MIRROR, part_key(segment, 0), NULL,
                        NULL);
}

typedef struct {
  hb_codec *codec;
  uint8_t *bytes;
  size_t size;
  int rc;
} unpacking;

static int unpack_row(void *context, int64_t part, hb_slice data) {
  (void)part;
  unpacking *into = context;
  into->rc = hb_decompress(into->codec, HB_COMPRESSION_ZSTD, data, into->bytes, into->size);
  return SQLITE_OK;
}

int hb_mirror_read_part(hb_segment *segment, size_t part, uint8_t *bytes) {
  hb_site *site = segment->site;
  unpacking into = {&site->codec, bytes, part_size(segment, part), SQLITE_CORRUPT_VTAB};
  HB_TRY(
      hb_catalog_run(&site->catalog, HB_READ_MIRROR, part_key(segment, part), unpack_row, &into));
  return into.rc == SQLITE_CORRUPT_VTAB ? hb_mirror_corrupt(segment) : into.rc;
}

static int for_each_part(hb_segment *segment,
                         int (*use)(hb_segment *segment, size_t part, hb_slice bytes,
                                    void *context),
                         void *context) {
  uint8_t *bytes = sqlite3_malloc64(part_size(segment, 0));
  int rc = bytes ? SQLITE_OK : SQLITE_NOMEM;
  for (size_t part = 0; rc == SQLITE_OK && part < part_count(segment); part++) {
    rc = hb_mirror_read_part(segment, part, bytes);
    if (rc == SQLITE_OK)
      rc = use(segment, part, (hb_slice){bytes, part_size(segment, part)}, context);
  }
  sqlite3_free(bytes);
  return rc;
}

typedef struct {
  int fd;
  bool sound; /* no call on the file has failed */
} rebuilding;

static int write_to_file(hb_segment *segment, size_t part, hb_slice bytes, void *context) {
  (void)segment, (void)part;
  rebuilding *file = context;
  int rc = hb_os_write(file->fd, bytes.data, bytes.size);
  file->sound = rc == SQLITE_OK;
  return rc;
}

/* Parts in the wrong places unpack without complaint, and must not replace a file that may be
 * mostly good. */
static bool is_whole(hb_segment *segment, const char *path) {
  hb_image *image;
  int rc = hb_image_open(path, &segment->record.seal, segment->site->mapped, &image);
  for (size_t number = 0; rc == SQLITE_OK && number < image->tail.block_count; number++) {
    hb_block block = {0};
    rc = hb_image_load_block(image, &segment->site->codec, number, false, &block);
    hb_block_release(&block);
  }
  hb_image_release(image);
  return rc == SQLITE_OK;
}

static int restore_through(hb_segment *segment, const char *temporary, const char *path,
                           bool *restored) {
  rebuilding file = {.sound = true};
  char *error = NULL;
  int rc = hb_directory_create(&segment->site->directory, temporary, &file.fd, &error);
  sqlite3_free(error);
  if (rc != SQLITE_OK) return SQLITE_OK;
  rc = for_each_part(segment, write_to_file, &file);
  *restored = hb_os_close(file.fd) == SQLITE_OK && rc == SQLITE_OK &&
              is_whole(segment, temporary) && hb_os_rename(temporary, path) == SQLITE_OK;
  if (!*restored) hb_os_remove(temporary);
  return file.sound && rc != SQLITE_CORRUPT_VTAB ? rc : SQLITE_OK;
}

int hb_mirror_restore_file(hb_segment *segment, bool *restored) {
  hb_site *site = segment->site;
  char *temporary =
      hb_directory_path(&site->directory, (hb_file_name){site->table_id, hb_random_id(), 0, true});
  char *path = hb_segment_path(segment);
  *restored = false;
  int rc = temporary && path ? restore_through(segment, temporary, path, restored) : SQLITE_NOMEM;
  sqlite3_free(temporary);
  sqlite3_free(path);
  return rc;
}

/* The file's blocks have been verified, but not the zeroes that align them: a byte may differ only
 * where the mirror has a zero. */
static int compare_part(hb_segment *segment, size_t part, hb_slice bytes, void *scratch) {
  hb_slice original;
  HB_TRY(read_original(segment, part, scratch, &original));
  if (hb_slice_equal(original, bytes)) return SQLITE_OK;
  for (size_t i = 0; i < bytes.size; i++)
    if (bytes.data[i] && bytes.data[i] != original.data[i]) return hb_mirror_corrupt(segment);
  return SQLITE_OK;
}

int hb_mirror_verify(hb_segment *segment) {
  HB_TRY(hb_segment_open(segment));
  hb_buffer scratch = {0};
  int rc = for_each_part(segment, compare_part, &scratch);
  hb_buffer_free(&scratch);
  return rc;
}
