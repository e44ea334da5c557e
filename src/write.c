#include "write.h"

#include "commands.h"

/* What a write needs to know of a column's live cells. */
typedef struct {
  int64_t count;
  int64_t newest, oldest; /* timestamps, if there are any */
  bool has_ts;            /* the one asked about */
  hb_cell_type type;      /* of the newest */
  int64_t integer;
} column_summary;

/* Which cells to count. */
typedef struct {
  int64_t min_ts, max_version;
  int64_t left_out; /* a timestamp */
} column_filter;

static const column_filter whole_column = {0, INT64_MAX, -1};

static const hb_family_options *retention_of(const hb_store *store, hb_address address) {
  return &hb_store_options(store)->families[address.family];
}

static int walk_column(hb_store *store, hb_scan *scan, hb_address address, column_filter filter,
                       column_summary *column) {
  HB_TRY(hb_keyset_point(&scan->query.rows, address.row));
  HB_TRY(hb_keyset_point(&scan->query.families, hb_family_name(retention_of(store, address))));
  HB_TRY(hb_keyset_point(&scan->query.columns, address.qualifier));
  scan->query.min_ts = filter.min_ts;
  scan->query.max_version = filter.max_version;
  HB_TRY(hb_store_scan(store, scan));
  while (scan->found) {
    const hb_cell *cell = scan->found->cell;
    if (cell->ts != filter.left_out) {
      if (!column->count++) {
        column->newest = cell->ts;
        column->type = cell->type;
        column->integer = hb_cell_integer(cell);
      }
      column->oldest = cell->ts;
      column->has_ts |= cell->ts == address.ts;
    }
    HB_TRY(hb_scan_next(scan));
  }
  return SQLITE_OK;
}

static int read_column(hb_store *store, hb_address address, column_filter filter,
                       column_summary *column) {
  *column = (column_summary){0};
  hb_scan *scan = hb_store_borrow_scan(store);
  int rc = scan ? walk_column(store, scan, address, filter, column) : SQLITE_NOMEM;
  hb_store_return_scan(store, scan);
  return rc;
}

static int is_live(hb_store *store, hb_address address, bool *live) {
  column_summary column;
  HB_TRY(read_column(store, address, (column_filter){address.ts, INT64_MAX, -1}, &column));
  *live = column.has_ts;
  return SQLITE_OK;
}

/* A full memstore waits a little for the row to change, so that a load in key order makes segments
 * that share no row and can be adopted by compaction without a rewrite. */
HB_INLINE int make_room(hb_store *store, hb_slice row) {
  const hb_memstore *memstore = store->state.memstore;
  size_t limit = (size_t)hb_store_options(store)->flush_size;
  if (memstore->bytes < limit) return SQLITE_OK;
  if (memstore->bytes < limit + limit / 8 &&
      hb_slice_equal(row, hb_entry_row(memstore->entries[memstore->count - 1])))
    return SQLITE_OK;
  return hb_store_flush(store);
}

HB_INLINE int append(hb_store *store, hb_address address, hb_value value) {
  hb_cell cell = {
      .qualifier = address.qualifier, .ts = address.ts, .value = value.bytes, .type = value.type};
  return hb_memstore_add(store->state.memstore, address.family, address.row, &cell);
}

/* The column is read only if something in the family is as new as the clock. */
HB_INLINE int choose_ts_at(hb_store *store, hb_address *address, int64_t left_out, int64_t now) {
  address->ts = now;
  bool keeps_history = retention_of(store, *address)->versions > 1;
  int64_t rival = now + !keeps_history;
  if (store->state.memstore->max_ts < rival &&
      store->state.version->families[address->family].max_ts < rival)
    return SQLITE_OK;
  column_summary column;
  HB_TRY(read_column(store, *address, (column_filter){rival, left_out < 0 ? 1 : 2, left_out},
                     &column));
  if (!column.count) return SQLITE_OK;
  if (keeps_history && column.newest == INT64_MAX) {
    return hb_fail(&store->site.error, SQLITE_ERROR,
                   "the column has a version at the largest ts, so a new one needs its own ts");
  }
  address->ts = column.newest + keeps_history;
  return SQLITE_OK;
}

static int choose_ts(hb_store *store, hb_address *address, int64_t left_out) {
  int64_t now;
  HB_TRY(hb_catalog_now(&store->site.catalog, &now));
  return choose_ts_at(store, address, left_out, now);
}

/* After the clock has stepped back, a cell that is fresh by it must not expire by the later time
 * that the table has seen. */
HB_INLINE int admit_ts(hb_store *store, hb_address address) {
  const hb_family_options *retention = retention_of(store, address);
  if (address.ts >= hb_expired_below(retention, store->state.clock)) return SQLITE_OK;
  int64_t now;
  HB_TRY(hb_catalog_now(&store->site.catalog, &now));
  if (address.ts < hb_expired_below(retention, now)) return SQLITE_OK;
  return hb_store_turn_clock_back(store, now);
}

int hb_store_put(hb_store *store, hb_address address, hb_value value) {
  HB_TRY(make_room(store, address.row));
  if (address.ts == HB_DEFAULT_TS) HB_TRY(choose_ts(store, &address, -1));
  HB_TRY(admit_ts(store, address));
  return append(store, address, value);
}

int hb_store_put_at(hb_store *store, hb_address address, hb_value value, int64_t now) {
  HB_TRY(choose_ts_at(store, &address, -1, now));
  return hb_store_put(store, address, value);
}

int hb_store_put_new(hb_store *store, hb_address address, hb_value value) {
  bool taken;
  if (address.ts == HB_DEFAULT_TS) {
    column_summary column;
    HB_TRY(read_column(store, address, (column_filter){0, 1, -1}, &column));
    taken = column.count;
  } else {
    HB_TRY(is_live(store, address, &taken));
  }
  return taken ? SQLITE_CONSTRAINT : hb_store_put(store, address, value);
}

/* Sets *floor to the column's lowest live timestamp, or to -1 if the cell is no longer live. */
static int find_floor(hb_store *store, hb_address address, int64_t *floor) {
  const hb_family_options *retention = retention_of(store, address);
  bool nothing_returns = retention->versions == HB_UNLIMITED &&
                         (retention->ttl == HB_UNLIMITED || !retention->min_versions);
  *floor = nothing_returns ? 0 : address.ts;
  if (nothing_returns || retention->versions == 1) return SQLITE_OK;
  column_summary column;
  HB_TRY(read_column(store, address, whole_column, &column));
  *floor = column.has_ts ? column.oldest : -1;
  return SQLITE_OK;
}

static int append_marker(hb_store *store, hb_address address) {
  int64_t floor;
  HB_TRY(find_floor(store, address, &floor));
  if (floor < 0) return SQLITE_OK;
  hb_packed packed;
  return append(store, address,
                (hb_value){HB_MARKER, hb_pack_integer(&packed, address.ts - floor)});
}

int hb_store_delete(hb_store *store, hb_address address) {
  HB_TRY(make_room(store, address.row));
  return append_marker(store, address);
}

/* A marker whose floor is its own timestamp hides all that lies below it too. */
int hb_store_delete_column(hb_store *store, hb_address address) {
  HB_TRY(make_room(store, address.row));
  column_summary column;
  HB_TRY(read_column(store, address, (column_filter){0, 1, -1}, &column));
  if (!column.count) return SQLITE_OK;
  address.ts = column.newest;
  hb_packed packed;
  return append(store, address, (hb_value){HB_MARKER, hb_pack_integer(&packed, 0)});
}

static bool same_column(hb_address a, hb_address b) {
  return a.family == b.family && hb_slice_equal(a.row, b.row) &&
         hb_slice_equal(a.qualifier, b.qualifier);
}

/* Whether one more version would cost the column one of these. */
static int is_full(hb_store *store, hb_address to, const column_summary *column, bool *full) {
  const hb_family_options *retention = retention_of(store, to);
  int64_t now;
  HB_TRY(hb_store_clock(store, &now));
  bool keeps_expired = column->count && column->oldest < hb_expired_below(retention, now);
  *full = column->count >= retention->versions ||
          (keeps_expired && column->count >= retention->min_versions && to.ts > column->oldest);
  return SQLITE_OK;
}

static int move(hb_store *store, hb_address from, hb_address to, hb_value value, bool replace) {
  column_filter others = whole_column;
  if (same_column(from, to)) others.left_out = from.ts;
  if (to.ts == HB_DEFAULT_TS) HB_TRY(choose_ts(store, &to, others.left_out));
  HB_TRY(admit_ts(store, to));
  column_summary column;
  bool full;
  HB_TRY(read_column(store, to, others, &column));
  HB_TRY(is_full(store, to, &column, &full));
  if (!replace && (column.has_ts || full)) {
    return hb_fail(&store->site.error, SQLITE_CONSTRAINT, "UNIQUE constraint failed: %s: %s",
                   store->site.catalog.name,
                   column.has_ts ? "a cell has that row, family, qualifier and ts already"
                                 : "the column is full, so the move would push out a live version");
  }
  store->moved_cells = true;
  HB_TRY(append_marker(store, from));
  if (full && !column.has_ts && to.ts < column.oldest) {
    /* The moved cell is the one to stay. */
    HB_TRY(append_marker(store, (hb_address){to.family, to.row, to.qualifier, column.oldest}));
  }
  return append(store, to, value);
}

int hb_store_update(hb_store *store, hb_address from, hb_address to, hb_value value, bool replace) {
  HB_TRY(make_room(store, from.row));
  /* SQLite gathers the cells first, and an earlier move may have taken this one away. */
  bool live = true;
  if (store->moved_cells) HB_TRY(is_live(store, from, &live));
  if (!live) return SQLITE_OK;
  if (same_column(from, to) && from.ts == to.ts) return append(store, to, value);
  return move(store, from, to, value, replace);
}

int hb_store_delete_row(hb_store *store, size_t family, hb_slice row) {
  HB_TRY(make_room(store, row));
  size_t before = store->state.memstore->count;
  int rc = SQLITE_OK;
  for (size_t i = 0; rc == SQLITE_OK && i < hb_store_options(store)->family_count; i++) {
    if (i != family && family != HB_ALL_FAMILIES) continue;
    rc = append(store, (hb_address){i, row, hb_key_first, HB_ROW_MARKER_TS},
                (hb_value){HB_ROW_MARKER, hb_key_first});
  }
  if (rc != SQLITE_OK) hb_memstore_roll_back(store->state.memstore, before);
  return rc;
}

int hb_store_increment(hb_store *store, hb_address address, int64_t amount, int64_t *total) {
  static const char *const type_names[] = {"NULL", "", "a real", "text", "a blob"};
  column_summary column;
  HB_TRY(read_column(store, address, (column_filter){0, 1, -1}, &column));
  if (column.count && column.type != HB_INTEGER) {
    return hb_fail(&store->site.error, SQLITE_MISMATCH,
                   "cannot increment: the cell holds %s, not an integer", type_names[column.type]);
  }
  if (__builtin_add_overflow(column.integer, amount, total))
    return hb_fail(&store->site.error, SQLITE_ERROR, "cannot increment: integer overflow");
  hb_packed packed;
  address.ts = HB_DEFAULT_TS;
  return hb_store_put(store, address, (hb_value){HB_INTEGER, hb_pack_integer(&packed, *total)});
}
