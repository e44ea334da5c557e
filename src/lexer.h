/* Splits the arguments of CREATE VIRTUAL TABLE into tokens, as SQL would. */
#ifndef HB_LEXER_H
#define HB_LEXER_H

#include "base.h"

typedef enum {
  HB_TOKEN_END,
  HB_TOKEN_WORD,   /* a name, keyword or number */
  HB_TOKEN_QUOTED, /* in '', "", `` or [] */
  HB_TOKEN_SYMBOL  /* one of , ( ) { } =, where => counts as = */
} hb_token_kind;

/* Start with `rest` and `error` set and the remainder zero, then advance to the first token. */
typedef struct {
  const char *rest;
  char **error;
  hb_token_kind kind;
  hb_buffer token; /* without its quotes; followed by a NUL */
} hb_lexer;

int hb_lexer_advance(hb_lexer *lexer);
void hb_lexer_free(hb_lexer *lexer);

static inline const char *hb_lexer_text(const hb_lexer *lexer) {
  return (const char *)lexer->token.data;
}

static inline bool hb_lexer_at_name(const hb_lexer *lexer) {
  return lexer->kind == HB_TOKEN_WORD || lexer->kind == HB_TOKEN_QUOTED;
}

static inline bool hb_lexer_at_symbol(const hb_lexer *lexer, char symbol) {
  return lexer->kind == HB_TOKEN_SYMBOL && hb_lexer_text(lexer)[0] == symbol;
}

static inline bool hb_lexer_at_keyword(const hb_lexer *lexer, const char *keyword) {
  return lexer->kind == HB_TOKEN_WORD && sqlite3_stricmp(hb_lexer_text(lexer), keyword) == 0;
}

/* Fails with a message that names the current token and what should stand there. */
int hb_lexer_expected(hb_lexer *lexer, const char *expected);

#endif
