#include "lexer.h"

static const char spaces[] = " \t\n\v\f\r";
static const char symbols[] = ",(){}=";
static const char quotes[] = "'\"`[";

/* The length of the white space or comment at `at`. */
static size_t gap_length(const char *at) {
  if (at[0] == '-' && at[1] == '-') return strcspn(at, "\n");
  if (at[0] == '/' && at[1] == '*') {
    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
  }
  return strspn(at, spaces);
}

static int read_quoted(hb_lexer *lexer) {
  const char *at = lexer->rest;
  char closing = *at == '[' ? ']' : *at;
  for (at++; *at; at++) {
    if (*at == closing && (closing == ']' || at[1] != closing)) {
      lexer->rest = at + 1;
      return SQLITE_OK;
    }
    at += *at == closing;
    HB_TRY(hb_buffer_append(&lexer->token, at, 1));
  }
  return hb_fail(lexer->error, SQLITE_ERROR, "unclosed quote in %.40s", lexer->rest);
}

int hb_lexer_advance(hb_lexer *lexer) {
  for (size_t gap; (gap = gap_length(lexer->rest)) != 0;)
    lexer->rest += gap;
  const char *start = lexer->rest;
  lexer->token.size = 0;
  if (!*start) {
    lexer->kind = HB_TOKEN_END;
  } else if (strchr(quotes, *start)) {
    lexer->kind = HB_TOKEN_QUOTED;
    HB_TRY(read_quoted(lexer));
  } else if (strchr(symbols, *start)) {
    lexer->kind = HB_TOKEN_SYMBOL;
    lexer->rest += start[0] == '=' && start[1] == '>' ? 2 : 1;
    HB_TRY(hb_buffer_append(&lexer->token, start, 1));
  } else {
    lexer->kind = HB_TOKEN_WORD;
    const char *at = start;
    while (*at && !strchr(symbols, *at) && !strchr(quotes, *at) && !gap_length(at))
      at++;
    lexer->rest = at;
    HB_TRY(hb_buffer_append(&lexer->token, start, (size_t)(at - start)));
  }
  HB_TRY(hb_buffer_append(&lexer->token, "", 1));
  lexer->token.size--;
  return SQLITE_OK;
}

void hb_lexer_free(hb_lexer *lexer) {
  hb_buffer_free(&lexer->token);
}

int hb_lexer_expected(hb_lexer *lexer, const char *expected) {
  if (lexer->kind == HB_TOKEN_END)
    return hb_fail(lexer->error, SQLITE_ERROR, "expected %s at the end", expected);
  return hb_fail(lexer->error, SQLITE_ERROR, "expected %s, not '%.40s'", expected,
                 hb_lexer_text(lexer));
}
