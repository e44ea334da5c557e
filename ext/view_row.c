#include "view_row.h"

#include "row_scan.h"

#define NAMED_COLUMNS 63
#define KEPT_BYTES (64 << 10)

typedef struct hb_held_field {
  uint64_t serial;
  size_t offset;
  uint32_t size;
  hb_cell_type type;
} held_field;

static size_t word_count(const hb_layout *layout) {
  return layout->field_count / 64 + 1;
}

int hb_view_row_init(hb_view_row *row, const hb_layout *layout) {
  row->layout = layout;
  row->families = hb_zalloc(layout->family_count * sizeof *row->families);
  row->used = hb_zalloc(word_count(layout) * sizeof *row->used);
  row->held = hb_zalloc((layout->field_count + 1) * sizeof *row->held);
  return row->families && row->used && row->held ? SQLITE_OK : SQLITE_NOMEM;
}

void hb_view_row_free(hb_view_row *row) {
  sqlite3_free(row->families);
  sqlite3_free(row->used);
  sqlite3_free(row->held);
  hb_buffer_free(&row->values);
}

HB_INLINE void mark_used(hb_view_row *row, size_t field) {
  row->used[field / 64] |= (uint64_t)1 << field % 64;
}

void hb_view_row_expect(hb_view_row *row, uint64_t columns_used) {
  const hb_layout *layout = row->layout;
  if (row->values.capacity > KEPT_BYTES) hb_buffer_free(&row->values);
  memset(row->used, 0, word_count(layout) * sizeof *row->used);
  columns_used &= ((uint64_t)1 << HB_MIN(layout->field_count + 1, NAMED_COLUMNS)) - 1;
  for (; columns_used; columns_used &= columns_used - 1) {
    size_t column = (size_t)__builtin_ctzll(columns_used);
    if (column != layout->key_column) mark_used(row, layout->field_of_column[column]);
  }
}

/* The first used field from `next` on, or SIZE_MAX. */
HB_INLINE size_t next_used(const hb_view_row *row) {
  size_t word = row->next / 64;
  uint64_t bits = row->used[word] & UINT64_MAX << row->next % 64;
  while (!bits) {
    if (++word == word_count(row->layout)) return SIZE_MAX;
    bits = row->used[word];
  }
  return word * 64 + (size_t)__builtin_ctzll(bits);
}

HB_INLINE int hold(hb_view_row *row, hb_scan *scan, size_t place, bool *found) {
  const hb_view_field *field = &row->layout->fields[place];
  const hb_cell *cell;
  HB_TRY(hb_row_scan_read(scan, row->families[field->family], &field->name, &cell));
  *found = cell;
  held_field held = {.serial = row->serial, .offset = row->values.size, .type = HB_NULL};
  if (cell) {
    HB_TRY(hb_buffer_reserve(&row->values, cell->value.size));
    hb_copy_padded(row->values.data + held.offset, cell->value.data, cell->value.size);
    row->values.size += cell->value.size;
    held.size = (uint32_t)cell->value.size;
    held.type = cell->type;
  }
  row->held[place] = held;
  row->next = HB_MAX(row->next, place + 1);
  return SQLITE_OK;
}

int hb_view_row_settle(hb_view_row *row, hb_scan *scan) {
  HB_TRY(hb_buffer_reserve(&row->values, 0));
  while (scan->found) {
    row->serial++;
    row->next = row->values.size = 0;
    bool exists = false;
    for (size_t place; !exists && (place = next_used(row)) != SIZE_MAX;)
      HB_TRY(hold(row, scan, place, &exists));
    if (!exists) HB_TRY(hb_row_scan_is_live(scan, &exists));
    if (exists) break;
    HB_TRY(hb_row_scan_next(scan));
  }
  return SQLITE_OK;
}

int hb_view_row_read(hb_view_row *row, hb_scan *scan, size_t field, hb_cell *cell) {
  const held_field *held = &row->held[field];
  bool found;
  if (held->serial != row->serial) {
    if (!(row->used[field / 64] >> field % 64 & 1)) mark_used(row, field);
    for (size_t place; row->next < field && (place = next_used(row)) < field;)
      HB_TRY(hold(row, scan, place, &found));
    HB_TRY(hold(row, scan, field, &found));
  }
  cell->type = held->type;
  cell->value = (hb_slice){row->values.data + held->offset, held->size};
  return SQLITE_OK;
}
