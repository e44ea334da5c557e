/* Reads one option's value, and says what is allowed when it cannot. */
#include "options.h"
#include "spelling.h"

#include <math.h>

static const char *const boolean_words[] = {"off", "on", "false", "true", "no",
                                            "yes", "0",  "1",     NULL};
static const char *const size_units[] = {"B", "KB", "MB", "GB", NULL};

static int find_word(const char *const *words, const char *text) {
  for (int i = 0; words[i]; i++)
    if (sqlite3_stricmp(words[i], text) == 0) return i;
  return -1;
}

static bool read_number(const hb_option *option, const char *text, int64_t *value) {
  size_t size = strlen(text);
  double scale = option->kind == HB_RATE ? 1 / HB_ERROR_RATE_UNIT : 1;
  if (option->kind == HB_SIZE) {
    size_t digits = strspn(text, "0123456789. ");
    int unit = find_word(size_units, text + digits);
    if (unit >= 0) {
      size = digits;
      scale = pow(1024, unit);
    }
  }
  double number;
  if (!hb_parse_number((hb_slice){(const uint8_t *)text, size}, &number)) return false;
  if (scale == 1 && number != floor(number)) return false;
  number = round(number * scale);
  if (number < (double)option->min || number > (double)option->max) return false;
  /* HBase writes "no limit" as the largest 32-bit integer. */
  *value = option->unlimited && number == INT32_MAX ? HB_UNLIMITED : (int64_t)number;
  return true;
}

static bool read_value(const hb_option *option, const char *text, int64_t *value) {
  if (option->kind == HB_KEYWORD) {
    if (sqlite3_stricmp(text, "ROWPREFIX_FIXED_LENGTH") == 0) text = "ROWPREFIX";
    *value = find_word(option->keywords, text);
    return *value >= 0;
  }
  if (option->kind == HB_BOOLEAN) {
    *value = find_word(boolean_words, text) % 2;
    return *value >= 0;
  }
  *value = HB_UNLIMITED;
  if (option->unlimited && sqlite3_stricmp(text, option->unlimited) == 0) return true;
  return read_number(option, text, value);
}

static void describe_allowed(sqlite3_str *text, const hb_option *option) {
  long long min = option->min;
  long long max = option->max;
  switch (option->kind) {
  case HB_KEYWORD:
    for (long long i = 0; i <= max; i++)
      sqlite3_str_appendf(text, "%s%s",
                          i == 0     ? ""
                          : i == max ? " or "
                                     : ", ",
                          option->keywords[i]);
    break;
  case HB_BOOLEAN:
    sqlite3_str_appendall(text, "on or off (or true/false, yes/no, 1/0)");
    break;
  case HB_WHOLE:
    sqlite3_str_appendf(text, "a whole number from %lld to %lld", min, max);
    if (option->unlimited) sqlite3_str_appendf(text, ", or %s", option->unlimited);
    break;
  case HB_SIZE:
    sqlite3_str_appendf(text, "a size from %lld bytes to %lld MB, in bytes or with KB, MB or GB",
                        min, max >> 20);
    break;
  case HB_RATE:
    sqlite3_str_appendf(text, "a number from %.6f to %g", (double)min * HB_ERROR_RATE_UNIT,
                        (double)max * HB_ERROR_RATE_UNIT);
    break;
  }
}

int hb_option_parse_value(const hb_option *option, const char *text, int64_t *value, char **error) {
  if (read_value(option, text, value)) return SQLITE_OK;
  sqlite3_str *message = sqlite3_str_new(NULL);
  sqlite3_str_appendf(message, "bad value '%.40s' for %s: use ", text, option->name);
  describe_allowed(message, option);
  return hb_fail_with(error, SQLITE_ERROR, message);
}
