#include "values.h"

#include "spelling.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define TWO_TO_THE_63 9223372036854775808.0

int hb_value_bytes(sqlite3_value *value, int type, hb_slice *bytes) {
  bytes->data = type == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
  bytes->size = (size_t)sqlite3_value_bytes(value);
  if (HB_UNLIKELY(!bytes->data)) {
    if (type != SQLITE_NULL &&
        (type != SQLITE_BLOB || bytes->size || sqlite3_value_type(value) == SQLITE_NULL))
      return SQLITE_NOMEM;
    *bytes = hb_key_first;
  }
  return SQLITE_OK;
}

static void read_number(sqlite3_value *value, int type, hb_number *number) {
  *number = (hb_number){.type = type};
  if (type == SQLITE_INTEGER) {
    number->integer = sqlite3_value_int64(value);
    number->real = (double)number->integer;
  } else if (type == SQLITE_FLOAT) {
    double real = number->real = sqlite3_value_double(value);
    if (real != floor(real) || real < -TWO_TO_THE_63 || real >= TWO_TO_THE_63) return;
    number->type = SQLITE_INTEGER;
    number->integer = (int64_t)real;
  }
}

static bool spells_integer(const char *number) {
  if (strpbrk(number, ".eE")) return false;
  errno = 0;
  (void)strtoll(number, NULL, 10);
  return errno != ERANGE;
}

/* sqlite3_value_numeric_type would change the value, and newer SQLite crashes if given a copy. */
int hb_value_number(sqlite3_value *value, hb_number *number) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_TEXT) {
    hb_slice text;
    double roughly;
    HB_TRY(hb_value_bytes(value, type, &text));
    if (!memchr(text.data, 0, text.size) && hb_parse_number(text, &roughly))
      type = spells_integer((const char *)text.data) ? SQLITE_INTEGER : SQLITE_FLOAT;
  }
  read_number(value, type, number);
  return SQLITE_OK;
}

static const char *describe(sqlite3_value *value) {
  if (sqlite3_value_type(value) == SQLITE_BLOB) return "a blob";
  return (const char *)sqlite3_value_text(value);
}

HB_INLINE int text_key(hb_store *store, sqlite3_value *value, int type, const char *column,
                       hb_buffer *scratch, hb_slice *key) {
  HB_TRY(hb_value_content(store, value, type, key));
  if (HB_UNLIKELY(key->size > HB_KEY_LIMIT)) {
    return hb_fail(&store->site.error, SQLITE_TOOBIG,
                   "%s is too big: %lld bytes, and the limit is %d", column, (long long)key->size,
                   HB_KEY_LIMIT);
  }
  if (type != SQLITE_BLOB && (!key->size || key->data[0] != HB_KEY_ESCAPE)) return SQLITE_OK;
  scratch->size = 0;
  HB_TRY(type == SQLITE_BLOB ? hb_key_append_blob(scratch, *key)
                             : hb_key_append_text(scratch, *key));
  *key = hb_buffer_slice(scratch);
  return SQLITE_OK;
}

int hb_value_row(hb_store *store, sqlite3_value *value, hb_buffer *scratch, hb_slice *row) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL)
    return hb_fail(&store->site.error, SQLITE_MISMATCH, "row is required, and must not be NULL");
  if (hb_store_options(store)->row_type == HB_ROW_TEXT)
    return text_key(store, value, type, "row", scratch, row);
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  if (number.type != SQLITE_INTEGER) {
    return hb_fail(&store->site.error, SQLITE_MISMATCH,
                   "row must be an integer, as row_type=INTEGER, not '%.40s'", describe(value));
  }
  scratch->size = 0;
  HB_TRY(hb_key_append_integer(scratch, number.integer));
  *row = hb_buffer_slice(scratch);
  return SQLITE_OK;
}

int hb_value_qualifier(hb_store *store, sqlite3_value *value, hb_buffer *scratch,
                       hb_slice *qualifier) {
  return text_key(store, value, sqlite3_value_type(value), "qualifier", scratch, qualifier);
}

int hb_store_family_named(hb_store *store, hb_slice name, size_t *family) {
  const hb_options *options = hb_store_options(store);
  int index = hb_options_find_family(options, name);
  *family = (size_t)HB_MAX(index, 0);
  if (index >= 0) return SQLITE_OK;
  sqlite3_str *message = sqlite3_str_new(NULL);
  sqlite3_str_appendf(message, "unknown family '%.*s': table %s has", (int)HB_MIN(name.size, 60),
                      name.data, store->site.catalog.name);
  for (size_t i = 0; i < options->family_count; i++)
    sqlite3_str_appendf(message, "%s '%s'", i ? "," : "", options->families[i].name);
  return hb_fail_with(&store->site.error, SQLITE_ERROR, message);
}

int hb_value_family(hb_store *store, sqlite3_value *value, size_t omitted, size_t *family) {
  int type = sqlite3_value_type(value);
  *family = omitted;
  if (type == SQLITE_NULL) return SQLITE_OK;
  hb_slice name;
  HB_TRY(hb_value_content(store, value, type, &name));
  return name.size ? hb_store_family_named(store, name, family) : SQLITE_OK;
}

int hb_value_ts(hb_store *store, sqlite3_value *value, int64_t *ts) {
  int type = sqlite3_value_type(value);
  *ts = HB_DEFAULT_TS;
  if (type == SQLITE_NULL || (type == SQLITE_TEXT && sqlite3_value_bytes(value) == 0))
    return SQLITE_OK;
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  *ts = number.integer;
  if (number.type == SQLITE_INTEGER && number.integer >= 0) return SQLITE_OK;
  return hb_fail(&store->site.error, SQLITE_MISMATCH,
                 "ts must be whole milliseconds since 1970, 0 or more, not '%.40s'",
                 describe(value));
}

int hb_value_cell(hb_store *store, sqlite3_value *value, hb_packed *packed, hb_value *cell) {
  int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    *cell = (hb_value){HB_INTEGER, hb_pack_integer(packed, sqlite3_value_int64(value))};
  } else if (type == SQLITE_FLOAT) {
    *cell = (hb_value){HB_REAL, hb_pack_real(packed, sqlite3_value_double(value))};
  } else if (type == SQLITE_NULL) {
    *cell = (hb_value){HB_NULL, hb_key_first};
  } else {
    cell->type = type == SQLITE_TEXT ? HB_TEXT : HB_BLOB;
    /* A blob's size is known before its zeroes are made. */
    cell->bytes.size = type == SQLITE_BLOB ? (size_t)sqlite3_value_bytes(value) : 0;
    if (cell->bytes.size <= HB_VALUE_LIMIT)
      HB_TRY(hb_value_content(store, value, type, &cell->bytes));
  }
  if (cell->bytes.size <= HB_VALUE_LIMIT) return SQLITE_OK;
  return hb_fail(&store->site.error, SQLITE_TOOBIG,
                 "value is too big: %lld bytes, and the limit is %d MB",
                 (long long)cell->bytes.size, HB_VALUE_LIMIT >> 20);
}

void hb_result_text(sqlite3_context *context, hb_slice text) {
  sqlite3_result_text(context, (const char *)text.data, (int)text.size, SQLITE_TRANSIENT);
}

static void result_blob(sqlite3_context *context, hb_slice blob) {
  sqlite3_result_blob(context, blob.data, (int)blob.size, SQLITE_TRANSIENT);
}

void hb_result_key(sqlite3_context *context, hb_slice key, bool is_integer) {
  if (is_integer) {
    sqlite3_result_int64(context, hb_key_integer(key));
    return;
  }
  bool is_blob;
  hb_slice content = hb_key_content(key, &is_blob);
  (is_blob ? result_blob : hb_result_text)(context, content);
}

void hb_result_cell(sqlite3_context *context, const hb_cell *cell) {
  if (cell->type == HB_TEXT) {
    hb_result_text(context, cell->value);
  } else if (cell->type == HB_BLOB) {
    result_blob(context, cell->value);
  } else if (cell->type == HB_INTEGER) {
    sqlite3_result_int64(context, hb_cell_integer(cell));
  } else if (cell->type == HB_REAL) {
    sqlite3_result_double(context, hb_cell_real(cell));
  }
}
