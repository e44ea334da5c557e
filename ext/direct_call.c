#include "direct_call.h"

#define TEMP_SCHEMA 1

static bool begins_with(const char *text, const char *prefix) {
  return sqlite3_strnicmp(text, prefix, (int)strlen(prefix)) == 0;
}

/* Errs towards yes: only what plainly cannot lead to a parenthesis is ruled out. */
static bool may_open_arguments(const char *text) {
  char next = text[strspn(text, "\"'`] \t\n\f\r")];
  return next < ' ' || next > '~' || strchr("(-/", next);
}

static bool may_call(const char *definition, const char *function) {
  if (begins_with(definition, "CREATE VIEW ") || begins_with(definition, "CREATE TRIGGER "))
    return false;
  for (const char *at = strchr(definition, '('); at && *at; at++)
    if ((*at | ' ') == *function && begins_with(at, function) &&
        may_open_arguments(at + strlen(function)))
      return true;
  return false;
}

static int search_definitions(sqlite3_stmt *definitions, const char *function, char **error) {
  int rc;
  while ((rc = sqlite3_step(definitions)) == SQLITE_ROW) {
    const char *definition = (const char *)sqlite3_column_text(definitions, 0);
    if (!definition) return SQLITE_NOMEM;
    if (may_call(definition, function))
      return hb_fail(error, SQLITE_ERROR, "unsafe use of %s() in %.60s", function, definition);
  }
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

static int search_schema(sqlite3 *db, const char *schema, const char *function, char **error) {
  char *sql = sqlite3_mprintf("SELECT sql FROM \"%w\".sqlite_master WHERE length(sql)", schema);
  sqlite3_stmt *definitions = NULL;
  int rc = sql ? sqlite3_prepare_v2(db, sql, -1, &definitions, NULL) : SQLITE_NOMEM;
  if (rc == SQLITE_OK) rc = search_definitions(definitions, function, error);
  sqlite3_finalize(definitions);
  sqlite3_free(sql);
  return rc;
}

/* A schema's expressions run only inside a transaction on its database, so this takes no lock. */
int hb_require_direct_call(sqlite3 *db, const char *function, char **error) {
  const char *schema;
  for (int i = 0; (schema = sqlite3_db_name(db, i)); i++)
    if (i != TEMP_SCHEMA && sqlite3_txn_state(db, schema) > SQLITE_TXN_NONE)
      HB_TRY(search_schema(db, schema, function, error));
  return SQLITE_OK;
}
