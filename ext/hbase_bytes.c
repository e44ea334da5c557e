/* hbase_encode(value, type) and hbase_decode(blob, type): the forms of HBase's Bytes class. */
#include "functions.h"
#include "hfile_sql.h"
#include "values.h"

#include <float.h>
#include <math.h>

typedef enum { INTEGER, REAL, BOOLEAN, STRING } form_kind;

typedef struct {
  const char *name;
  form_kind kind;
  size_t size;
} form;

static const form forms[] = {
    {"long", INTEGER, 8}, {"int", INTEGER, 4},     {"short", INTEGER, 2}, {"double", REAL, 8},
    {"float", REAL, 4},   {"boolean", BOOLEAN, 1}, {"string", STRING, 0},
};

typedef int conversion(sqlite3_context *context, sqlite3_value *value, const form *type,
                       char **error);

static uint64_t bits_of_real(double real, size_t size) {
  if (size == sizeof(float)) {
    float single = (float)real;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
  }
  uint64_t bits;
  memcpy(&bits, &real, sizeof bits);
  return bits;
}

static double real_of_bits(uint64_t bits, size_t size) {
  if (size == sizeof(float)) {
    uint32_t low = (uint32_t)bits;
    float single;
    memcpy(&single, &low, sizeof single);
    return single;
  }
  double real;
  memcpy(&real, &bits, sizeof real);
  return real;
}

static int64_t sign_extend(uint64_t bits, size_t size) {
  unsigned unused = 64 - (unsigned)size * 8;
  return (int64_t)(bits << unused) >> unused;
}

/* False if the type cannot hold the value. */
static bool encode_number(const hb_number *number, const form *type, uint64_t *bits) {
  if (type->kind == REAL) {
    if (number->type != SQLITE_INTEGER && number->type != SQLITE_FLOAT) return false;
    double real = number->real;
    if (type->size == sizeof(float) && isfinite(real) && fabs(real) > FLT_MAX) return false;
    *bits = bits_of_real(real, type->size);
    return true;
  }
  if (number->type != SQLITE_INTEGER) return false;
  if (type->kind == BOOLEAN) {
    *bits = number->integer ? 0xFF : 0;
    return number->integer == 0 || number->integer == 1;
  }
  *bits = (uint64_t)number->integer;
  return sign_extend(*bits, type->size) == number->integer;
}

static int encode(sqlite3_context *context, sqlite3_value *value, const form *type, char **error) {
  uint8_t encoded[8];
  hb_slice bytes = {encoded, type->size};
  if (type->kind == STRING) {
    HB_TRY(hb_hfile_sql_bytes(value, &bytes));
    hb_hfile_sql_result_blob(context, bytes);
    return SQLITE_OK;
  }
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  uint64_t bits;
  if (!encode_number(&number, type, &bits)) {
    return hb_fail(error, SQLITE_ERROR, "hbase_encode: type %s cannot hold %.40Q", type->name,
                   sqlite3_value_type(value) == SQLITE_BLOB
                       ? "a BLOB"
                       : (const char *)sqlite3_value_text(value));
  }
  hb_be_store(encoded, bits, type->size);
  hb_hfile_sql_result_blob(context, bytes);
  return SQLITE_OK;
}

/* Takes TEXT as well, since that is what a key becomes when its bytes happen to be UTF-8. */
static int decode(sqlite3_context *context, sqlite3_value *value, const form *type, char **error) {
  if (sqlite3_value_type(value) != SQLITE_BLOB && sqlite3_value_type(value) != SQLITE_TEXT) {
    return hb_fail(error, SQLITE_ERROR, "hbase_decode takes bytes, not a number");
  }
  hb_slice bytes;
  HB_TRY(hb_hfile_sql_bytes(value, &bytes));
  if (type->kind == STRING) {
    if (!hb_hfile_sql_is_text(bytes)) {
      return hb_fail(error, SQLITE_ERROR, "hbase_decode: the bytes are not UTF-8 text");
    }
    hb_hfile_sql_result_key(context, bytes);
    return SQLITE_OK;
  }
  if (bytes.size != type->size) {
    return hb_fail(error, SQLITE_ERROR, "hbase_decode: type %s has %d bytes, not %d", type->name,
                   (int)type->size, (int)bytes.size);
  }
  uint64_t bits = hb_be_load(bytes.data, bytes.size);
  if (type->kind == REAL) {
    sqlite3_result_double(context, real_of_bits(bits, type->size));
  } else {
    sqlite3_result_int64(context,
                         type->kind == BOOLEAN ? bits != 0 : sign_extend(bits, type->size));
  }
  return SQLITE_OK;
}

static int convert(sqlite3_context *context, sqlite3_value **argv, conversion *direction,
                   char **error) {
  const char *name = (const char *)sqlite3_value_text(argv[1]);
  if (!name && sqlite3_value_type(argv[1]) != SQLITE_NULL) return SQLITE_NOMEM;
  for (size_t i = 0; i < HB_COUNT(forms); i++) {
    if (sqlite3_stricmp(name, forms[i].name) != 0) continue;
    if (sqlite3_value_type(argv[0]) == SQLITE_NULL) return SQLITE_OK;
    return direction(context, argv[0], &forms[i], error);
  }
  return hb_fail(error, SQLITE_ERROR,
                 "unknown type %.40Q: use long, int, short, double, float, boolean or string",
                 name);
}

static void run(sqlite3_context *context, sqlite3_value **argv, conversion *direction) {
  char *error = NULL;
  int rc = convert(context, argv, direction, &error);
  if (rc != SQLITE_OK) hb_result_failure(context, rc, error);
}

static void encode_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  run(context, argv, encode);
}

static void decode_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  run(context, argv, decode);
}

int hb_hbase_bytes_register(sqlite3 *db) {
  int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  HB_TRY(sqlite3_create_function(db, "hbase_encode", 2, flags, NULL, encode_function, NULL, NULL));
  return sqlite3_create_function(db, "hbase_decode", 2, flags, NULL, decode_function, NULL, NULL);
}
