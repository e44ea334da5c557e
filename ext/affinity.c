#include "affinity.h"

#include "values.h"

hb_affinity hb_affinity_of(const char *declared_type) {
  static const struct {
    const char *pattern;
    hb_affinity affinity;
  } rules[] = {
      {"%INT%", HB_AFFINITY_INTEGER}, {"%CHAR%", HB_AFFINITY_TEXT}, {"%CLOB%", HB_AFFINITY_TEXT},
      {"%TEXT%", HB_AFFINITY_TEXT},   {"%BLOB%", HB_AFFINITY_NONE}, {"", HB_AFFINITY_NONE},
      {"%REAL%", HB_AFFINITY_REAL},   {"%FLOA%", HB_AFFINITY_REAL}, {"%DOUB%", HB_AFFINITY_REAL},
  };
  for (size_t i = 0; i < HB_COUNT(rules); i++)
    if (sqlite3_strlike(rules[i].pattern, declared_type, 0) == 0) return rules[i].affinity;
  return HB_AFFINITY_NUMERIC;
}

/* `was_real` if the number had a fraction or an exponent, or was a real to begin with. */
static hb_value pack_number(hb_affinity affinity, hb_number number, bool was_real,
                            hb_packed *packed) {
  bool stays_real = was_real && number.integer == INT64_MIN;
  if (affinity == HB_AFFINITY_REAL || number.type == SQLITE_FLOAT || stays_real)
    return (hb_value){HB_REAL, hb_pack_real(packed, number.real)};
  return (hb_value){HB_INTEGER, hb_pack_integer(packed, number.integer)};
}

int hb_affinity_apply(hb_store *store, hb_affinity affinity, sqlite3_value *value,
                      hb_packed *packed, hb_value *cell) {
  HB_TRY(hb_value_cell(store, value, packed, cell));
  if (hb_affinity_keeps(affinity, cell->type)) return SQLITE_OK;
  if (affinity == HB_AFFINITY_TEXT) {
    cell->type = HB_TEXT;
    return hb_value_bytes(value, SQLITE_TEXT, &cell->bytes);
  }
  if (cell->type == HB_TEXT && !cell->bytes.size) {
    cell->type = HB_NULL;
    return SQLITE_OK;
  }
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  bool was_real = cell->type == HB_REAL ||
                  (cell->type == HB_TEXT && strpbrk((const char *)cell->bytes.data, ".eE"));
  if (number.type != SQLITE_TEXT) *cell = pack_number(affinity, number, was_real, packed);
  return SQLITE_OK;
}

static int bind_cell(sqlite3_stmt *statement, const hb_cell *cell) {
  if (cell->type == HB_INTEGER) return sqlite3_bind_int64(statement, 1, hb_cell_integer(cell));
  if (cell->type == HB_REAL) return sqlite3_bind_double(statement, 1, hb_cell_real(cell));
  return sqlite3_bind_text(statement, 1, (const char *)cell->value.data, (int)cell->value.size,
                           SQLITE_TRANSIENT);
}

/* Only an SQL value can be converted by SQLite's own rules, and only a statement can make one. */
static int cell_as_value(sqlite3 *db, const hb_cell *cell, sqlite3_stmt **helper,
                         sqlite3_value **value) {
  if (!*helper) HB_TRY(sqlite3_prepare_v2(db, "SELECT ?", -1, helper, NULL));
  HB_TRY(bind_cell(*helper, cell));
  if (sqlite3_step(*helper) == SQLITE_ROW)
    *value = sqlite3_value_dup(sqlite3_column_value(*helper, 0));
  HB_TRY(sqlite3_reset(*helper));
  return *value ? SQLITE_OK : SQLITE_NOMEM;
}

int hb_affinity_result(hb_store *store, hb_affinity affinity, const hb_cell *cell,
                       sqlite3_stmt **helper, sqlite3_context *context) {
  sqlite3_value *value = NULL;
  hb_packed packed = {0};
  hb_value converted;
  int rc = cell_as_value(store->site.catalog.db, cell, helper, &value);
  if (rc == SQLITE_OK) rc = hb_affinity_apply(store, affinity, value, &packed, &converted);
  if (rc == SQLITE_OK && converted.type == HB_TEXT) {
    sqlite3_result_text(context, (const char *)converted.bytes.data, (int)converted.bytes.size,
                        SQLITE_TRANSIENT);
  } else if (rc == SQLITE_OK) {
    hb_result_cell(context, &(hb_cell){.type = converted.type, .value = converted.bytes});
  }
  sqlite3_value_free(value);
  return rc;
}
