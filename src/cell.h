/* One stored entry of a column: a version of its value, or a marker that deletes. */
#ifndef HB_CELL_H
#define HB_CELL_H

#include "key.h"

#define HB_VALUE_LIMIT (32 << 20)

typedef enum {
  HB_NULL,
  HB_INTEGER, /* zigzag, without high zero bytes */
  HB_REAL,    /* eight bytes */
  HB_TEXT,    /* UTF-8 */
  HB_BLOB,
  /* Hides earlier writes at its timestamp or below its floor. The value is ts - floor, packed as an
   * integer is. */
  HB_MARKER,
  /* Hides all earlier writes to its row. It has no qualifier or value, and HB_ROW_MARKER_TS. */
  HB_ROW_MARKER
} hb_cell_type;

#define HB_ROW_MARKER_TS (-1)

/* The qualifier and the value are padded. */
typedef struct {
  hb_slice qualifier;
  uint64_t head; /* of the qualifier */
  int64_t ts;
  hb_slice value;
  hb_cell_type type;
} hb_cell;

/* Room for a number's value. */
typedef struct {
  uint8_t bytes[8 + HB_PADDING];
} hb_packed;

HB_INLINE hb_slice hb_pack_integer(hb_packed *packed, int64_t number) {
  hb_store64(packed->bytes, hb_zigzag(number));
  return (hb_slice){packed->bytes, hb_byte_width(hb_zigzag(number))};
}

HB_INLINE hb_slice hb_pack_real(hb_packed *packed, double number) {
  memcpy(packed->bytes, &number, sizeof number);
  return (hb_slice){packed->bytes, sizeof number};
}

HB_INLINE int64_t hb_cell_integer(const hb_cell *cell) {
  return hb_unzigzag(hb_load_low(cell->value.data, HB_MIN(cell->value.size, 8)));
}

HB_INLINE double hb_cell_real(const hb_cell *cell) {
  double number;
  memcpy(&number, cell->value.data, sizeof number);
  return number;
}

HB_INLINE int64_t hb_cell_floor(const hb_cell *marker) {
  return (int64_t)((uint64_t)marker->ts - (uint64_t)hb_cell_integer(marker));
}

/* Compares a cell's qualifier with one whose head is known. */
HB_INLINE int hb_cell_compare_qualifier(const hb_cell *cell, hb_slice qualifier, uint64_t head) {
  if (cell->head != head) return cell->head < head ? -1 : 1;
  return hb_head_is_partial(head) ? hb_key_compare(cell->qualifier, qualifier) : 0;
}

/* What a cell counts for when memstores and runs are weighed. */
HB_INLINE size_t hb_cell_weight(hb_slice row, const hb_cell *cell) {
  return row.size + cell->qualifier.size + cell->value.size + 8;
}

#endif
