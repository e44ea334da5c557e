/* Text keys that SQLite would read as numbers. Compared with a numeric column, '42' and '042' both
 * equal 42, so each segment records whether it holds such keys. */
#ifndef HB_SPELLING_H
#define HB_SPELLING_H

#include "base.h"

enum {
  HB_SPELLS_NUMBER = 1, /* any number */
  HB_SPELLS_ODDLY = 2,  /* a number, but not as SQLite prints an integer */
  /* A set of spellings has the rows' bits, then the qualifiers'. */
  HB_QUALIFIER_SPELLING_SHIFT = 2,
  HB_SPELLINGS_ALL = 15
};

/* Every text that spells a number sorts before this character. */
#define HB_NUMBERS_END ':'

/* Reads a decimal number, whatever the locale. The value is close, not correctly rounded. */
bool hb_parse_number(hb_slice text, double *value);

unsigned hb_spelling_of(hb_slice text);

HB_INLINE unsigned hb_key_spelling(hb_slice key) {
  return key.size && key.data[0] < HB_NUMBERS_END ? hb_spelling_of(key) : 0;
}

#endif
