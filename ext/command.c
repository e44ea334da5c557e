/* INSERT INTO t(t, ...) VALUES ('command', ...). */
#include "commands.h"
#include "update.h"
#include "values.h"

#define DEFAULT_MERGE_MB 16
#define MERGE_MB_LIMIT 1e12

enum {
  TAKES_ROW = 1 << HB_COLUMN_ROW,
  TAKES_FAMILY = 1 << HB_COLUMN_FAMILY,
  TAKES_VALUE = 1 << HB_COLUMN_VALUE
};

typedef struct {
  hb_table *table;
  hb_store *store;
  sqlite3_value **columns;
  size_t family; /* HB_ALL_FAMILIES if none was given */
} request;

static int run_flush(const request *r) {
  return hb_store_flush(r->store);
}

static int run_compact(const request *r) {
  return hb_store_compact(r->store);
}

static int run_merge(const request *r) {
  hb_number megabytes;
  HB_TRY(hb_value_number(r->columns[HB_COLUMN_VALUE], &megabytes));
  if (megabytes.type == SQLITE_NULL) megabytes.real = DEFAULT_MERGE_MB;
  if (megabytes.real <= 0)
    return hb_fail(&r->store->site.error, SQLITE_ERROR, "merge takes a value in MB, above 0");
  return hb_store_merge(r->store,
                        (int64_t)(HB_MIN(megabytes.real, MERGE_MB_LIMIT) * (1 << 20)) + 1);
}

static int run_alter(const request *r) {
  sqlite3_value *value = r->columns[HB_COLUMN_VALUE];
  if (sqlite3_value_type(value) != SQLITE_TEXT) {
    return hb_fail(&r->store->site.error, SQLITE_ERROR,
                   "alter takes the options as text in the value column");
  }
  const char *text = (const char *)sqlite3_value_text(value);
  return text ? hb_store_alter(r->store, text) : SQLITE_NOMEM;
}

static int run_delete_row(const request *r) {
  hb_slice row;
  HB_TRY(hb_value_row(r->store, r->columns[HB_COLUMN_ROW], &r->table->row, &row));
  return hb_store_delete_row(r->store, r->family, row);
}

static int run_truncate(const request *r) {
  return hb_store_truncate(r->store, r->family);
}

static int run_drop_family(const request *r) {
  if (r->family != HB_ALL_FAMILIES) return hb_store_drop_family(r->store, r->family);
  return hb_fail(&r->store->site.error, SQLITE_ERROR, "drop-family needs a family");
}

static int run_reset_stats(const request *r) {
  r->store->site.counters = (hb_counters){0};
  r->store->site.segments_healed = 0;
  return SQLITE_OK;
}

static int run_integrity_check(const request *r) {
  return hb_store_check(r->store);
}

typedef struct {
  const char *name;
  unsigned takes;
  int (*run)(const request *r);
} command;

static const command commands[] = {
    {"flush", 0, run_flush},
    {"compact", 0, run_compact},
    {"merge", TAKES_VALUE, run_merge},
    {"alter", TAKES_VALUE, run_alter},
    {"delete-row", TAKES_ROW | TAKES_FAMILY, run_delete_row},
    {"truncate", TAKES_FAMILY, run_truncate},
    {"drop-family", TAKES_FAMILY, run_drop_family},
    {"reset-stats", 0, run_reset_stats},
    {"integrity-check", 0, run_integrity_check},
};

/* A column that the command would ignore is refused: 'truncate' with a row must not empty the
 * table. */
static int run(const command *chosen, request *r) {
  static const char *const names[] = {"row",   "family",  "qualifier", "ts",
                                      "value", "version", "next_ts"};
  for (size_t column = 0; column < HB_COUNT(names); column++) {
    if (chosen->takes >> column & 1 || sqlite3_value_type(r->columns[column]) == SQLITE_NULL)
      continue;
    return hb_fail(&r->store->site.error, SQLITE_ERROR, "%s takes no %s", chosen->name,
                   names[column]);
  }
  sqlite3_value *family = r->columns[HB_COLUMN_FAMILY];
  if (sqlite3_value_type(family) != SQLITE_NULL) {
    hb_slice name;
    HB_TRY(hb_value_bytes(family, sqlite3_value_type(family), &name));
    HB_TRY(hb_store_family_named(r->store, name, &r->family));
  }
  return chosen->run(r);
}

int hb_table_command(hb_table *table, sqlite3_value **columns) {
  request r = {table, table->vtab.store, columns, HB_ALL_FAMILIES};
  const char *name = (const char *)sqlite3_value_text(columns[HB_COLUMN_COMMAND]);
  if (!name) return SQLITE_NOMEM;
  for (size_t i = 0; i < HB_COUNT(commands); i++)
    if (sqlite3_stricmp(name, commands[i].name) == 0) return run(&commands[i], &r);
  sqlite3_str *message = sqlite3_str_new(NULL);
  sqlite3_str_appendf(message, "unknown command '%.40s': the commands are", name);
  for (size_t i = 0; i < HB_COUNT(commands); i++)
    sqlite3_str_appendf(message, "%s %s", i ? "," : "", commands[i].name);
  return hb_fail_with(&r.store->site.error, SQLITE_ERROR, message);
}
