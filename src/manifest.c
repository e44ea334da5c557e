#include "manifest.h"

#include "hash.h"

#define MAGIC "hbloomMF"
#define HEADER_SIZE 24 /* magic, format version, checksum */
#define GARBAGE_LIMIT ((uint64_t)1 << 56)

static void encode_segment(hb_encoder *encoder, const hb_segment_record *record) {
  hb_encode_u64(encoder, record->id);
  hb_encode_varint(encoder, record->number);
  hb_encode_varint(encoder, record->owner);
  hb_encode_varint(encoder, record->seal.size);
  hb_encode_varint(encoder, record->seal.tail_size);
  hb_encode_u64(encoder, record->seal.tail_checksum);
  hb_summary_encode(encoder, &record->summary);
}

static void decode_segment(hb_decoder *decoder, hb_segment_record *record) {
  record->id = hb_decode_u64(decoder);
  record->number = hb_decode_varint(decoder, INT64_MAX);
  record->owner = (uint32_t)hb_decode_varint(decoder, UINT32_MAX);
  record->seal.size = hb_decode_varint(decoder, HB_SEGMENT_SIZE_LIMIT);
  record->seal.tail_size = hb_decode_varint(decoder, HB_SEGMENT_SIZE_LIMIT);
  record->seal.tail_checksum = hb_decode_u64(decoder);
  hb_summary_decode(decoder, &record->summary);
  if (decoder->failed || record->seal.tail_size + HB_FOOTER_SIZE > record->seal.size ||
      hb_slice_compare(record->summary.first_row, record->summary.last_row) > 0)
    hb_decoder_fail(decoder);
}

static void encode_family(hb_encoder *encoder, const hb_family *family) {
  hb_encode_varint(encoder, family->count);
  for (size_t i = 0; i < family->count; i++) {
    const hb_run *run = &family->runs[i];
    hb_encode_varint(encoder, run->inputs);
    hb_encode_varint(encoder, hb_zigzag(run->garbage));
    hb_encode_bytes(encoder, hb_buffer_slice(&run->start));
    hb_encode_varint(encoder, run->count);
    for (size_t j = 0; j < run->count; j++)
      encode_segment(encoder, &run->segments[j]->record);
  }
}

int hb_manifest_write(hb_site *site, hb_version *version) {
  hb_encoder encoder = {0};
  hb_encode_raw(&encoder, MAGIC, 8);
  hb_encode_u64(&encoder, HB_FORMAT_VERSION);
  hb_encode_u64(&encoder, 0);
  hb_encode_u64(&encoder, version->log_seed);
  hb_encode_varint(&encoder, version->segments_made);
  hb_encode_bytes(&encoder, hb_buffer_slice(&version->retired));
  hb_options_encode(&encoder, &version->options);
  for (size_t i = 0; i < version->options.family_count; i++)
    encode_family(&encoder, &version->families[i]);
  int rc = encoder.rc;
  if (rc == SQLITE_OK) {
    hb_parameters row = {{(int64_t)site->table_id}, hb_buffer_slice(&encoder.bytes)};
    version->checksum = hb_checksum(hb_key_after(row.data, HEADER_SIZE), site->table_id);
    hb_store64(encoder.bytes.data + HEADER_SIZE - 8, version->checksum);
    rc = hb_catalog_run(&site->catalog, HB_WRITE_MANIFEST, row, NULL, NULL);
  }
  hb_buffer_free(&encoder.bytes);
  return rc;
}

typedef struct {
  hb_site *site;
  hb_segment_set known;
  hb_decoder decoder;
  hb_version *version;
} reading;

static int append_segment(reading *r, hb_run *run, const hb_segment_record *record) {
  hb_segment *segment = hb_segment_set_find(&r->known, record->id);
  if (segment && segment->record.seal.tail_checksum == record->seal.tail_checksum &&
      segment->record.owner == record->owner)
    return hb_run_append(run, segment);
  segment = hb_segment_new(r->site, record);
  int rc = segment ? hb_run_append(run, segment) : SQLITE_NOMEM;
  hb_segment_release(segment);
  return rc;
}

static int decode_segments(reading *r, hb_run *run) {
  hb_decoder *decoder = &r->decoder;
  hb_slice previous = {0};
  for (size_t left = hb_decode_varint(decoder, decoder->rest.size); left > 0; left--) {
    hb_segment_record record;
    decode_segment(decoder, &record);
    if (run->count && hb_slice_compare(previous, record.summary.first_row) >= 0)
      hb_decoder_fail(decoder);
    if (decoder->failed) break;
    previous = record.summary.last_row;
    HB_TRY(append_segment(r, run, &record));
  }
  return SQLITE_OK;
}

static int decode_family(reading *r, hb_family *family) {
  hb_decoder *decoder = &r->decoder;
  size_t count = hb_decode_varint(decoder, decoder->rest.size);
  for (size_t i = 0, free_from = 0; i < count && !decoder->failed; i++) {
    HB_TRY(hb_family_insert_run(family, i));
    hb_run *run = &family->runs[i];
    /* Merges neither nest nor reach past the last run. */
    run->inputs = hb_decode_varint(decoder, i < free_from ? 0 : count - i - 1);
    if (run->inputs) free_from = i + 1 + run->inputs;
    run->garbage = hb_unzigzag(hb_decode_varint(decoder, GARBAGE_LIMIT));
    hb_slice start = hb_key_decode(decoder);
    if (start.size) HB_TRY(hb_buffer_set(&run->start, start));
    HB_TRY(decode_segments(r, run));
  }
  return SQLITE_OK;
}

static int decode_body(reading *r) {
  hb_decoder *decoder = &r->decoder;
  uint64_t log_seed = hb_decode_u64(decoder);
  uint64_t segments_made = hb_decode_varint(decoder, INT64_MAX / 2);
  hb_slice retired = hb_decode_bytes(decoder, decoder->rest.size);
  hb_options options;
  int rc = hb_options_decode(decoder, &options);
  if (rc == SQLITE_OK) r->version = hb_version_new(&options);
  hb_options_free(&options);
  if (!r->version) return SQLITE_NOMEM;
  r->version->log_seed = log_seed;
  r->version->segments_made = segments_made;
  HB_TRY(hb_buffer_set(&r->version->retired, retired));
  for (size_t i = 0; i < r->version->options.family_count; i++)
    HB_TRY(decode_family(r, &r->version->families[i]));
  if (decoder->rest.size || retired.size % 8) hb_decoder_fail(decoder);
  return SQLITE_OK;
}

static int damaged(hb_site *site) {
  return hb_fail(&site->error, SQLITE_CORRUPT_VTAB,
                 "the manifest of table %s (%s_manifest) is missing or damaged", site->catalog.name,
                 site->catalog.name);
}

static int decode_row(void *context, int64_t id, hb_slice data) {
  reading *r = context;
  hb_site *site = r->site;
  if (r->version || data.size < HEADER_SIZE || memcmp(data.data, MAGIC, 8) != 0)
    return damaged(site);
  unsigned long long format = hb_load64(data.data + 8);
  r->decoder.rest = hb_key_after(data, HEADER_SIZE);
  uint64_t checksum = hb_checksum(r->decoder.rest, (uint64_t)id);
  bool intact = checksum == hb_load64(data.data + HEADER_SIZE - 8);
  /* Each version seeds the checksum differently: if ours fits, it is the number that is damaged. */
  if (format > HB_FORMAT_VERSION && format <= UINT16_MAX && !intact) {
    return hb_fail(&site->error, SQLITE_ERROR,
                   "table %s has format version %llu, and this hbloom reads up to version %d: "
                   "upgrade hbloom",
                   site->catalog.name, format, HB_FORMAT_VERSION);
  }
  if (format != HB_FORMAT_VERSION || !intact) return damaged(site);
  if (!site->table_id) site->table_id = (uint64_t)id;
  if (site->table_id != (uint64_t)id) return damaged(site);
  HB_TRY(decode_body(r));
  r->version->checksum = checksum;
  if (r->decoder.failed) return damaged(site);
  const char *row_type = hb_row_type_names[r->version->options.row_type];
  if (!site->row_type || strcmp(site->row_type, row_type) == 0) return SQLITE_OK;
  return hb_fail(&site->error, SQLITE_CORRUPT_VTAB,
                 "table %s is declared with row_type=%s, but its manifest says %s",
                 site->catalog.name, site->row_type, row_type);
}

int hb_manifest_read(hb_site *site, const hb_version *known, hb_version **version) {
  reading r = {.site = site};
  int rc = hb_segment_set_init(&r.known, known);
  if (rc == SQLITE_OK)
    rc = hb_catalog_run(&site->catalog, HB_READ_MANIFEST, (hb_parameters){0}, decode_row, &r);
  sqlite3_free(r.known.segments);
  if (rc == SQLITE_OK && r.version) {
    hb_version_finish(r.version);
    *version = r.version;
    return SQLITE_OK;
  }
  hb_version_release(r.version);
  *version = NULL;
  return rc == SQLITE_OK ? damaged(site) : rc;
}

typedef struct {
  hb_catalog *catalog;
  int64_t unread;
} census;

static int try_reading(void *context, const char *name, uint64_t id) {
  census *c = context;
  hb_site site = {.table_id = id};
  hb_version *version = NULL;
  int rc = hb_catalog_open(&site.catalog, c->catalog->db, c->catalog->schema, name, &site.error);
  if (rc == SQLITE_OK) rc = hb_manifest_read(&site, NULL, &version);
  c->unread -= rc == SQLITE_OK;
  hb_version_release(version);
  hb_catalog_close(&site.catalog);
  if (rc == SQLITE_CORRUPT_VTAB || rc == SQLITE_ERROR) rc = SQLITE_OK;
  return hb_site_pass_error(&site, rc, c->catalog->error);
}

int hb_manifest_all_readable(hb_catalog *catalog, bool *readable) {
  census c = {catalog, 0};
  HB_TRY(hb_catalog_count_tables(catalog, &c.unread));
  HB_TRY(hb_catalog_list_tables(catalog, try_reading, &c));
  *readable = c.unread <= 0;
  return SQLITE_OK;
}
