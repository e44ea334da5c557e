#include "segment.h"

#include "mirror.h"
#include "options.h"

#include <unistd.h>

hb_segment *hb_segment_new(hb_site *site, const hb_segment_record *record) {
  hb_slice first = record->summary.first_row;
  hb_slice last = record->summary.last_row;
  hb_segment *segment = hb_zalloc(sizeof *segment + first.size + last.size + HB_PADDING);
  if (!segment) return NULL;
  *segment = (hb_segment){.site = site,
                          .record = *record,
                          .references = 1,
                          .next = site->segments,
                          .link = &site->segments};
  if (segment->next) segment->next->link = &segment->next;
  site->segments = segment;
  uint8_t *keys = (uint8_t *)(segment + 1);
  segment->record.summary.first_row.data = memcpy(keys, first.data, first.size);
  segment->record.summary.last_row.data = memcpy(keys + first.size, last.data, last.size);
  return segment;
}

hb_file_name hb_segment_file_name(const hb_segment *segment) {
  return (hb_file_name){segment->site->table_id, segment->record.id, segment->record.owner, false};
}

char *hb_segment_path(const hb_segment *segment) {
  const hb_directory *directory = &segment->site->directory;
  if (directory->path) return hb_directory_path(directory, hb_segment_file_name(segment));
  char name[HB_FILE_NAME_SIZE];
  hb_file_name_format(hb_segment_file_name(segment), name);
  return sqlite3_mprintf("%s", name);
}

void hb_segment_release(hb_segment *segment) {
  if (!segment || --segment->references) return;
  if (segment->unpublished_in && segment->unpublished_in == getpid() && segment->image->path)
    hb_os_remove(segment->image->path);
  *segment->link = segment->next;
  if (segment->next) segment->next->link = segment->link;
  hb_image_release(segment->image);
  for (size_t i = 0; i < HB_COUNT(segment->damaged); i++)
    hb_image_release(segment->damaged[i]);
  hb_prepacked_free(&segment->prepacked);
  sqlite3_free(segment->unpacked);
  sqlite3_free(segment);
}

int hb_segment_corrupt(const hb_segment *segment, const char *what) {
  char *path = hb_segment_path(segment);
  if (!path) return SQLITE_NOMEM;
  int rc = hb_fail(&segment->site->error, SQLITE_CORRUPT_VTAB, "segment %s of table %s %s", path,
                   segment->site->catalog.name, what);
  sqlite3_free(path);
  return rc;
}

static int open_file(const hb_segment *segment, hb_image **image) {
  if (!segment->site->directory.path) return SQLITE_NOTFOUND;
  char *path = hb_segment_path(segment);
  if (!path) return SQLITE_NOMEM;
  int rc = hb_image_open(path, &segment->record.seal, segment->site->mapped, image);
  sqlite3_free(path);
  return rc;
}

/* Fills in what an image that is unpacked on demand lacks of this range. */
static int unpack(hb_segment *segment, uint8_t *memory, uint64_t offset, uint64_t size) {
  for (size_t part = offset / HB_MIRROR_PART; part * HB_MIRROR_PART < offset + size; part++) {
    if (segment->unpacked[part]) continue;
    HB_TRY(hb_mirror_read_part(segment, part, memory + part * HB_MIRROR_PART));
    segment->unpacked[part] = true;
  }
  return SQLITE_OK;
}

static int open_mirror(hb_segment *segment, hb_image **image) {
  const hb_seal *seal = &segment->record.seal;
  segment->unpacked = hb_zalloc(seal->size / HB_MIRROR_PART + 1);
  if (!segment->unpacked) return SQLITE_NOMEM;
  uint8_t *memory;
  int rc = hb_os_map_anonymous(seal->size, &memory);
  uint64_t end_size = seal->tail_size + HB_FOOTER_SIZE;
  if (rc == SQLITE_OK) rc = unpack(segment, memory, seal->size - end_size, end_size);
  if (rc == SQLITE_OK) {
    rc = hb_image_adopt(memory, seal->size, seal, image);
    if (rc == SQLITE_CORRUPT_VTAB) rc = hb_mirror_corrupt(segment);
  } else {
    hb_os_unmap(memory, seal->size);
  }
  if (rc != SQLITE_OK) {
    sqlite3_free(segment->unpacked);
    segment->unpacked = NULL;
  }
  return rc;
}

static int report_loss(const hb_segment *segment, int cause) {
  if (cause == SQLITE_NOTFOUND) {
    return hb_segment_corrupt(
        segment, "is missing, and under storage=files the database holds no copy: put "
                 "its -hbloom directory beside it, and make copies with hbloom_backup");
  }
  if (cause == SQLITE_CORRUPT_VTAB)
    return hb_segment_corrupt(segment, "is damaged, and there is no other copy: restore a backup");
  char *path = hb_segment_path(segment);
  int rc = path ? hb_os_fail(&segment->site->error, cause, "read", path) : SQLITE_NOMEM;
  sqlite3_free(path);
  return rc;
}

/* Leaves *image alone if there is no file to be had. */
static int rebuild_file(hb_segment *segment, hb_image **image) {
  hb_site *site = segment->site;
  if (!site->directory.writable || site->storage == HB_STORAGE_DATABASE || segment->damaged[0])
    return SQLITE_OK;
  bool restored;
  HB_TRY(hb_mirror_restore_file(segment, &restored));
  if (restored) (void)open_file(segment, image);
  return SQLITE_OK;
}

/* Replaces a file that failed with `cause`: by a rebuilt one, or else by private memory. */
static int recover(hb_segment *segment, int cause) {
  hb_site *site = segment->site;
  if (cause == SQLITE_NOMEM) return cause;
  if (segment->unpacked) return hb_mirror_corrupt(segment);
  if (segment->image) hb_image_withdraw(segment->image);
  if (segment->record.owner || segment->unpublished_in) return report_loss(segment, cause);
  hb_image *image = NULL;
  HB_TRY(rebuild_file(segment, &image));
  bool rebuilt = image;
  if (!rebuilt) HB_TRY(open_mirror(segment, &image));
  if (rebuilt || cause != SQLITE_NOTFOUND) {
    char name[HB_FILE_NAME_SIZE];
    hb_file_name_format(hb_segment_file_name(segment), name);
    sqlite3_log(SQLITE_NOTICE, "hbloom: %s segment %s of table %s recovered from its mirror",
                cause == SQLITE_NOTFOUND ? "missing" : "unreadable", name, site->catalog.name);
    site->segments_healed++;
  }
  segment->damaged[segment->damaged[0] != NULL] = segment->image;
  segment->image = image;
  return SQLITE_OK;
}

int hb_segment_open_slowly(hb_segment *segment) {
  bool has_file = segment->record.owner || segment->site->storage != HB_STORAGE_DATABASE;
  int rc = has_file ? open_file(segment, &segment->image) : SQLITE_NOTFOUND;
  return rc == SQLITE_OK ? rc : recover(segment, rc);
}

int hb_segment_hold(hb_segment *segment) {
  HB_TRY(hb_segment_open(segment));
  for (int rc; (rc = hb_image_hold(segment->image)) != SQLITE_OK;)
    HB_TRY(recover(segment, rc));
  if (!segment->unpacked) return SQLITE_OK;
  return unpack(segment, segment->image->memory, 0, segment->record.seal.size);
}

int hb_segment_read(hb_segment *segment, uint64_t offset, size_t size, hb_buffer *scratch,
                    hb_slice *bytes) {
  if (segment->unpacked) HB_TRY(unpack(segment, segment->image->memory, offset, size));
  int rc = hb_image_read(segment->image, offset, size, scratch, bytes);
  if (rc == SQLITE_CORRUPT_VTAB) return hb_segment_corrupt(segment, "was cut short");
  return hb_os_fail(&segment->site->error, rc, "read", segment->image->path);
}

static int load_block(hb_segment *segment, size_t number, hb_block *block) {
  hb_site *site = segment->site;
  for (;;) {
    hb_image *image = segment->image;
    hb_block_entry entry = hb_tail_block(&image->tail, number);
    if (segment->unpacked) HB_TRY(unpack(segment, image->memory, entry.offset, entry.stored_size));
    int rc = hb_image_load_block(image, &site->codec, number, !site->maintaining, block);
    if (rc == SQLITE_OK) return rc;
    HB_TRY(recover(segment, rc));
  }
}

int hb_segment_fetch_block(hb_segment *segment, size_t number, hb_block *block) {
  hb_counters *counters = &segment->site->counters;
  bool counted = number < segment->image->tail.row_index.first_block;
  segment->site->blocks_fetched++;
  if (hb_image_block_from_cache(segment->image, number, block)) {
    counters->cache_hits += counted;
    return SQLITE_OK;
  }
  counters->cache_misses += counted;
  return load_block(segment, number, block);
}

/* An open image may outlive its file, so the file is looked for afresh. */
static int verify_file(hb_segment *segment) {
  if (!segment->image->path) return SQLITE_OK;
  hb_image_withdraw(segment->image);
  hb_image *again = NULL;
  int rc = open_file(segment, &again);
  bool same = again && again->inode == segment->image->inode;
  hb_image_release(again);
  return same ? SQLITE_OK : recover(segment, rc == SQLITE_OK ? SQLITE_NOTFOUND : rc);
}

int hb_segment_verify(hb_segment *segment) {
  HB_TRY(hb_segment_open(segment));
  HB_TRY(verify_file(segment));
  for (size_t number = 0; number < segment->image->tail.block_count; number++) {
    hb_block block = {0};
    HB_TRY(load_block(segment, number, &block));
    hb_block_release(&block);
  }
  return SQLITE_OK;
}
