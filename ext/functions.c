#include "functions.h"

#include "direct_call.h"
#include "settings.h"
#include "update.h"
#include "values.h"

#define INCREMENT_SQL                                                                              \
  "INSERT INTO %s(row, qualifier, " HB_KEY_COLUMN_NAME ", family) VALUES (?, ?, ?, ?)"

void hb_result_failure(sqlite3_context *context, int rc, char *message) {
  if (rc == SQLITE_NOMEM) {
    sqlite3_result_error_nomem(context);
  } else {
    if (message) sqlite3_result_error(context, message, -1);
    sqlite3_result_error_code(context, rc);
  }
  sqlite3_free(message);
}

static int run_increment(sqlite3_stmt *statement, int argc, sqlite3_value **argv, int64_t *total,
                         char **error) {
  hb_number amount;
  HB_TRY(hb_value_number(argv[3], &amount));
  if (amount.type != SQLITE_INTEGER)
    return hb_fail(error, SQLITE_MISMATCH, "hbloom_increment: the amount must be an integer");
  hb_increment increment = {.amount = amount.integer};
  HB_TRY(sqlite3_bind_value(statement, 1, argv[1]));
  HB_TRY(sqlite3_bind_value(statement, 2, argv[2]));
  if (argc > 4) HB_TRY(sqlite3_bind_value(statement, 4, argv[4]));
  HB_TRY(sqlite3_bind_pointer(statement, 3, &increment, HB_INCREMENT_POINTER, NULL));
  sqlite3_step(statement);
  int rc = sqlite3_reset(statement);
  sqlite3 *db = sqlite3_db_handle(statement);
  if (rc != SQLITE_OK) rc = hb_fail(error, sqlite3_extended_errcode(db), "%s", sqlite3_errmsg(db));
  sqlite3_clear_bindings(statement);
  *total = increment.total;
  if (rc != SQLITE_OK || increment.done) return rc;
  return hb_fail(error, SQLITE_ERROR, "that is not an hbloom table");
}

static void finalize_statement(void *statement) {
  sqlite3_finalize(statement);
}

static int prepare_increment(sqlite3 *db, sqlite3_value *table, sqlite3_stmt **statement,
                             char **error) {
  HB_TRY(hb_require_direct_call(db, "hbloom_increment", error));
  return hb_table_prepare(db, table, INCREMENT_SQL, statement, error);
}

static void increment_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  sqlite3_stmt *kept = sqlite3_get_auxdata(context, 0);
  sqlite3_stmt *statement = kept;
  char *error = NULL;
  int64_t total = 0;
  int rc = kept
               ? SQLITE_OK
               : prepare_increment(sqlite3_context_db_handle(context), argv[0], &statement, &error);
  if (rc == SQLITE_OK) rc = run_increment(statement, argc, argv, &total, &error);
  if (statement && !kept) sqlite3_set_auxdata(context, 0, statement, finalize_statement);
  if (rc == SQLITE_OK) {
    sqlite3_result_int64(context, total);
  } else {
    hb_result_failure(context, rc, error);
  }
}

static const hb_option settings[] = {
    [HB_CACHE_SIZE] = {.name = "cache_size", .kind = HB_SIZE, .max = (int64_t)1 << 40},
    [HB_MMAP] = {.name = "mmap", .kind = HB_BOOLEAN},
    [HB_BLOOM_ENABLED] = {.name = "bloom_enabled", .kind = HB_BOOLEAN},
};

static const char *text_of(sqlite3_value *value) {
  return sqlite3_value_type(value) == SQLITE_NULL ? "" : (const char *)sqlite3_value_text(value);
}

static int configure(int argc, sqlite3_value **argv, int64_t *value, char **error) {
  const char *name = text_of(argv[0]);
  const char *text = argc > 1 ? text_of(argv[1]) : "";
  if (!name || !text) return SQLITE_NOMEM;
  size_t setting = 0;
  while (setting < HB_COUNT(settings) && sqlite3_stricmp(name, settings[setting].name) != 0)
    setting++;
  if (setting == HB_COUNT(settings)) {
    return hb_fail(error, SQLITE_ERROR,
                   "unknown setting '%.40s': the settings are cache_size, mmap, bloom_enabled",
                   name);
  }
  *value = hb_settings[setting];
  if (argc < 2) return SQLITE_OK;
  HB_TRY(hb_option_parse_value(&settings[setting], text, value, error));
  hb_settings[setting] = *value;
  hb_cache_trim();
  return SQLITE_OK;
}

static void config_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  char *error = NULL;
  int64_t value = 0;
  int rc = hb_require_direct_call(sqlite3_context_db_handle(context), "hbloom_config", &error);
  if (rc == SQLITE_OK) rc = configure(argc, argv, &value, &error);
  if (rc == SQLITE_OK) {
    sqlite3_result_int64(context, value);
  } else {
    hb_result_failure(context, rc, error);
  }
}

int hb_functions_register(sqlite3 *db) {
  int flags = SQLITE_UTF8 | SQLITE_DIRECTONLY;
  for (int optional = 0; optional <= 1; optional++) {
    HB_TRY(sqlite3_create_function(db, "hbloom_increment", 4 + optional, flags, NULL,
                                   increment_function, NULL, NULL));
    HB_TRY(sqlite3_create_function(db, "hbloom_config", 1 + optional, flags, NULL, config_function,
                                   NULL, NULL));
  }
  return SQLITE_OK;
}
