#include "log.h"

#include "hash.h"
#include "options.h"

#define HEADER_SIZE 9 /* checksum, kind */
enum { CELLS_RECORD = 1, END_RECORD = 2 };

/* A cell begins with a varint of its type, this flag, and its family. */
enum { TYPE_MASK = 7, SAME_ROW = 8, FAMILY_SHIFT = 4 };

typedef struct {
  hb_log_end *end;
  hb_memstore *memstore;
  bool ended;
} replay;

static int replay_cells(hb_decoder *decoder, hb_memstore *memstore) {
  hb_slice row = {0};
  hb_cell cell = {0};
  while (decoder->rest.size) {
    uint64_t tag = hb_decode_varint(decoder, (HB_FAMILY_LIMIT << FAMILY_SHIFT) - 1);
    if (!(tag & SAME_ROW)) row = hb_key_decode(decoder);
    cell.type = tag & TYPE_MASK;
    cell.qualifier = hb_key_decode(decoder);
    cell.ts =
        (int64_t)((uint64_t)cell.ts + (uint64_t)hb_unzigzag(hb_decode_varint(decoder, UINT64_MAX)));
    cell.value = hb_decode_bytes(decoder, HB_VALUE_LIMIT);
    bool sound = cell.type == HB_ROW_MARKER ? cell.ts == HB_ROW_MARKER_TS && !cell.qualifier.size
                                            : cell.type < HB_ROW_MARKER && cell.ts >= 0;
    if (decoder->failed || !sound) return SQLITE_CORRUPT_VTAB;
    HB_TRY(hb_memstore_add(memstore, tag >> FAMILY_SHIFT, row, &cell));
  }
  return SQLITE_OK;
}

static int replay_record(void *context, int64_t position, hb_slice data) {
  replay *r = context;
  if (r->ended || position != r->end->position || data.size < HEADER_SIZE)
    return SQLITE_CORRUPT_VTAB;
  uint64_t checksum = hb_checksum(hb_key_after(data, 8), r->end->chain);
  if (checksum != hb_load64(data.data)) return SQLITE_CORRUPT_VTAB;
  hb_decoder decoder = {.rest = hb_key_after(data, HEADER_SIZE)};
  if (data.data[8] == CELLS_RECORD) {
    r->end->position++;
    r->end->chain = checksum;
    return replay_cells(&decoder, r->memstore);
  }
  r->end->manifest_checksum = hb_decode_u64(&decoder);
  r->end->clock = (int64_t)hb_decode_varint(&decoder, INT64_MAX);
  r->ended = data.data[8] == END_RECORD && !decoder.failed && !decoder.rest.size;
  return r->ended ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}

int hb_log_replay(hb_site *site, hb_log_end *end, hb_memstore *memstore) {
  replay r = {end, memstore, false};
  hb_parameters from = {.numbers = {end->position}};
  HB_TRY(hb_catalog_run(&site->catalog, HB_READ_LOG, from, replay_record, &r));
  return r.ended ? SQLITE_OK : SQLITE_CORRUPT_VTAB;
}

static uint8_t *put_bytes(uint8_t *at, hb_slice bytes) {
  return hb_copy_padded(hb_put_varint(at, bytes.size), bytes.data, bytes.size);
}

static int encode_cells(hb_buffer *record, const hb_memstore *memstore, size_t first) {
  const hb_entry *previous = NULL;
  for (size_t i = first; i < memstore->count; i++) {
    const hb_entry *entry = memstore->entries[i];
    if (entry->rolled_back) continue;
    hb_slice row = hb_entry_row(entry);
    hb_cell cell;
    hb_entry_cell(entry, &cell);
    HB_TRY(hb_buffer_reserve(record, HEADER_SIZE + hb_cell_weight(row, &cell) + 2 * HB_VARINT_MAX));
    if (!previous) record->size = HEADER_SIZE;
    bool same_row = previous && hb_key_equal(row, hb_entry_row(previous));
    uint8_t *at = hb_put_varint(record->data + record->size,
                                entry->family << FAMILY_SHIFT | same_row * SAME_ROW | entry->type);
    if (!same_row) at = put_bytes(at, row);
    at = put_bytes(at, cell.qualifier);
    uint64_t step = (uint64_t)entry->ts - (uint64_t)(previous ? previous->ts : 0);
    at = put_bytes(hb_put_varint(at, hb_zigzag((int64_t)step)), cell.value);
    record->size = (size_t)(at - record->data);
    previous = entry;
  }
  return SQLITE_OK;
}

static int write_record(hb_site *site, const hb_log_end *end, uint8_t kind, uint8_t *record,
                        size_t size) {
  record[8] = kind;
  hb_store64(record, hb_checksum((hb_slice){record + 8, size - 8}, end->chain));
  hb_parameters row = {{end->position}, {record, size}};
  return hb_catalog_run(&site->catalog, HB_WRITE_LOG, row, NULL, NULL);
}

int hb_log_append(hb_site *site, hb_log_end *end, const hb_memstore *memstore, size_t first) {
  hb_buffer cells = {0};
  int rc = encode_cells(&cells, memstore, first);
  if (rc == SQLITE_OK && cells.size) {
    rc = write_record(site, end, CELLS_RECORD, cells.data, cells.size);
    end->position++;
    end->chain = hb_load64(cells.data);
  }
  hb_buffer_free(&cells);
  HB_TRY(rc);
  uint8_t record[HEADER_SIZE + 8 + HB_VARINT_MAX];
  hb_store64(record + HEADER_SIZE, end->manifest_checksum);
  uint8_t *past = hb_put_varint(record + HEADER_SIZE + 8, (uint64_t)end->clock);
  return write_record(site, end, END_RECORD, record, (size_t)(past - record));
}
