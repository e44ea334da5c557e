#include "spelling.h"

#include <math.h>

#define EXPONENT_LIMIT 100000

static bool is_digit(uint8_t c) {
  return c >= '0' && c <= '9';
}

static bool is_space(uint8_t c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

static const uint8_t *skip_spaces(const uint8_t *at, const uint8_t *end) {
  while (at < end && is_space(*at))
    at++;
  return at;
}

static const uint8_t *read_sign(const uint8_t *at, const uint8_t *end, int *sign) {
  *sign = at < end && *at == '-' ? -1 : 1;
  return at < end && (*at == '-' || *at == '+') ? at + 1 : at;
}

/* Splits a number into mantissa and power of ten. */
static bool split_number(hb_slice text, double *mantissa, int *power) {
  const uint8_t *end = text.data + text.size;
  int sign;
  const uint8_t *at = read_sign(skip_spaces(text.data, end), end, &sign);
  uint64_t digits = 0;
  bool any_digit = false;
  *power = 0;
  for (bool fraction = false; at < end && (is_digit(*at) || (*at == '.' && !fraction)); at++) {
    if (*at == '.') {
      fraction = true;
    } else if (digits < UINT64_MAX / 10 - 1) {
      any_digit = true;
      digits = digits * 10 + (*at - '0');
      *power -= fraction;
    } else {
      *power += !fraction;
    }
  }
  if (!any_digit) return false;
  *mantissa = sign * (double)digits;
  if (at < end && (*at == 'e' || *at == 'E')) {
    at = read_sign(at + 1, end, &sign);
    if (at == end || !is_digit(*at)) return false;
    int exponent = 0;
    for (; at < end && is_digit(*at); at++)
      exponent = HB_MIN(exponent * 10 + (*at - '0'), EXPONENT_LIMIT);
    *power += sign * exponent;
  }
  at = skip_spaces(at, end);
  return at == end || *at == 0; /* newer SQLite stops reading at a NUL */
}

bool hb_parse_number(hb_slice text, double *value) {
  int power;
  if (!split_number(text, value, &power)) return false;
  /* In two steps, since the mantissa may bring an extreme power back into range. */
  int half = power / 2;
  if (power && *value != 0) *value = *value * pow(10, half) * pow(10, power - half);
  return true;
}

static bool is_plain_integer(hb_slice text) {
  size_t start = text.data[0] == '-';
  size_t digits = text.size - start;
  if (digits == 0 || digits > 19 || (text.data[start] == '0' && text.size > 1)) return false;
  for (size_t i = start; i < text.size; i++)
    if (!is_digit(text.data[i])) return false;
  return digits < 19 || memcmp(text.data + start, "9223372036854775807", 19) <= 0;
}

unsigned hb_spelling_of(hb_slice text) {
  double mantissa;
  int power;
  if (is_plain_integer(text)) return HB_SPELLS_NUMBER;
  return split_number(text, &mantissa, &power) ? HB_SPELLS_NUMBER | HB_SPELLS_ODDLY : 0;
}
