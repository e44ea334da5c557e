#include "regroup.h"

#include "table.h"

#include <stdlib.h>

typedef struct hb_held_cell {
  hb_found found;
  hb_cell cell;
  const char *family;
  const hb_sort_terms *terms;
} held_cell;

static int compare_by(const held_cell *a, const held_cell *b, int column) {
  if (column == HB_COLUMN_ROW) return hb_key_compare(a->found.row, b->found.row);
  if (column == HB_COLUMN_FAMILY) return strcmp(a->family, b->family);
  if (column == HB_COLUMN_QUALIFIER) return hb_key_compare(a->cell.qualifier, b->cell.qualifier);
  return (a->cell.ts > b->cell.ts) - (a->cell.ts < b->cell.ts);
}

static int compare_held(const void *a, const void *b) {
  const hb_sort_terms *terms = ((const held_cell *)a)->terms;
  for (size_t i = 0; i < terms->count; i++) {
    int order = compare_by(a, b, terms->columns[i]);
    if (order) return terms->descending[i] == (order < 0) ? 1 : -1;
  }
  return 0;
}

/* The bytes may yet move, so the slices keep only their sizes for now. */
static int hold(hb_regroup *regroup, const hb_scan *scan) {
  const hb_found *found = scan->found;
  HB_TRY(hb_array_reserve(&regroup->cells, &regroup->capacity, regroup->count + 1,
                          sizeof *regroup->cells));
  regroup->cells[regroup->count++] =
      (held_cell){*found, *found->cell, hb_scan_family(scan)->name, &regroup->terms};
  const hb_slice parts[] = {found->row, found->cell->qualifier, found->cell->value};
  for (size_t i = 0; i < HB_COUNT(parts); i++)
    HB_TRY(hb_buffer_append(&regroup->bytes, parts[i].data, parts[i].size));
  return SQLITE_OK;
}

static bool is_in_group(const hb_regroup *regroup, const hb_found *found) {
  if (!regroup->count || regroup->grouping == HB_GROUP_ALL) return true;
  hb_slice row = {regroup->bytes.data, regroup->cells->found.row.size};
  hb_slice qualifier = {row.data + row.size, regroup->cells->cell.qualifier.size};
  return hb_key_equal(found->row, row) &&
         (regroup->grouping == HB_GROUP_ROWS || hb_key_equal(found->cell->qualifier, qualifier));
}

int hb_regroup_first(hb_regroup *regroup, hb_scan *scan, const hb_found **found) {
  *found = NULL;
  regroup->count = regroup->next = regroup->bytes.size = 0;
  while (scan->found && is_in_group(regroup, scan->found)) {
    HB_TRY(hold(regroup, scan));
    HB_TRY(hb_scan_next(scan));
  }
  if (!regroup->count) return SQLITE_OK;
  const uint8_t *at = regroup->bytes.data;
  for (held_cell *held = regroup->cells; held < regroup->cells + regroup->count; held++) {
    hb_slice *parts[] = {&held->found.row, &held->cell.qualifier, &held->cell.value};
    for (size_t i = 0; i < HB_COUNT(parts); at += parts[i++]->size)
      parts[i]->data = at;
  }
  qsort(regroup->cells, regroup->count, sizeof *regroup->cells, compare_held);
  return hb_regroup_next(regroup, scan, found);
}

int hb_regroup_next(hb_regroup *regroup, hb_scan *scan, const hb_found **found) {
  if (regroup->next == regroup->count) return hb_regroup_first(regroup, scan, found);
  held_cell *held = &regroup->cells[regroup->next++];
  held->found.cell = &held->cell;
  *found = &held->found;
  return SQLITE_OK;
}

void hb_regroup_free(hb_regroup *regroup) {
  sqlite3_free(regroup->cells);
  hb_buffer_free(&regroup->bytes);
  *regroup = (hb_regroup){0};
}
