/* Numbers the first qualifiers that a new segment meets, so that each is stored once. */
#ifndef HB_DICTIONARY_H
#define HB_DICTIONARY_H

#include "format.h"

#define HB_DICTIONARY_SLOT_BITS 10

/* All zeroes is empty. */
typedef struct {
  uint16_t slots[1 << HB_DICTIONARY_SLOT_BITS]; /* a word's number plus one */
  hb_word words[HB_DICTIONARY_LIMIT];
  size_t count, used;
  uint8_t text[HB_DICTIONARY_LIMIT * HB_DICTIONARY_WORD_LIMIT + HB_PADDING];
} hb_dictionary;

/* The number of the cell's qualifier, or -1 if it is to be written out. */
HB_INLINE int hb_dictionary_number(hb_dictionary *dictionary, const hb_cell *cell) {
  hb_slice qualifier = cell->qualifier;
  if (qualifier.size > HB_DICTIONARY_WORD_LIMIT) return -1;
  uint64_t mixed = cell->head;
  if (hb_head_is_partial(mixed)) mixed += hb_load64(qualifier.data + qualifier.size - 8);
  size_t slot = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> (64 - HB_DICTIONARY_SLOT_BITS);
  for (; dictionary->slots[slot]; slot = (slot + 1) % HB_COUNT(dictionary->slots)) {
    const hb_word *word = &dictionary->words[dictionary->slots[slot] - 1];
    if (hb_cell_compare_qualifier(cell, word->qualifier, word->head) == 0)
      return dictionary->slots[slot] - 1;
  }
  if (dictionary->count == HB_DICTIONARY_LIMIT) return -1;
  uint8_t *text = dictionary->text + dictionary->used;
  hb_copy_padded(text, qualifier.data, qualifier.size);
  dictionary->used += qualifier.size;
  dictionary->words[dictionary->count++] = (hb_word){{text, qualifier.size}, cell->head};
  dictionary->slots[slot] = (uint16_t)dictionary->count;
  return (int)dictionary->count - 1;
}

#endif
