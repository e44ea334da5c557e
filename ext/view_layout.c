#include "view_layout.h"

#include "lexer.h"

#include <stdlib.h>

#define USAGE                                                                                      \
  "hbloom_view(table, id TEXT PRIMARY KEY, column [type] [FROM 'family:qualifier'], ...) or "      \
  "hbloom_view(table, cells [FROM family])"

typedef struct {
  hb_lexer lexer;
  hb_layout *layout;
  sqlite3_str *columns;
  size_t key_count;
  hb_buffer name, type; /* of the current column; each ends with a NUL */
} parser;

static const char *text_of(const hb_buffer *buffer) {
  return (const char *)buffer->data;
}

static int begin_argument(parser *p, const char *argument, const char *expected) {
  p->lexer.rest = argument;
  HB_TRY(hb_lexer_advance(&p->lexer));
  if (!hb_lexer_at_name(&p->lexer)) return hb_lexer_expected(&p->lexer, expected);
  p->name.size = 0;
  HB_TRY(hb_buffer_append(&p->name, p->lexer.token.data, p->lexer.token.size + 1));
  return hb_lexer_advance(&p->lexer);
}

static int end_argument(parser *p) {
  return p->lexer.kind == HB_TOKEN_END ? SQLITE_OK : hb_lexer_expected(&p->lexer, "','");
}

/* Sets *found if the current token is this keyword, and then steps over it. */
static int skip_keyword(parser *p, const char *keyword, bool *found) {
  *found = hb_lexer_at_keyword(&p->lexer, keyword);
  return *found ? hb_lexer_advance(&p->lexer) : SQLITE_OK;
}

static int skip_keywords(parser *p, const char *first, const char *second, bool *found) {
  HB_TRY(skip_keyword(p, first, found));
  if (!*found) return SQLITE_OK;
  if (!hb_lexer_at_keyword(&p->lexer, second)) return hb_lexer_expected(&p->lexer, second);
  return hb_lexer_advance(&p->lexer);
}

static int add_family(hb_layout *layout, const char *name, size_t size, size_t *place) {
  for (*place = 0; *place < layout->family_count; ++*place) {
    const char *known = layout->families[*place];
    if (strlen(known) == size && memcmp(known, name, size) == 0) return SQLITE_OK;
  }
  HB_TRY(hb_array_reserve(&layout->families, &layout->family_capacity, *place + 1, sizeof(char *)));
  layout->families[*place] = sqlite3_mprintf("%.*s", (int)size, name);
  if (!layout->families[*place]) return SQLITE_NOMEM;
  layout->family_count++;
  return SQLITE_OK;
}

static bool at_constraint(const hb_lexer *lexer) {
  static const char *const words[] = {"FROM",    "PRIMARY",    "NOT",       "NULL",      "UNIQUE",
                                      "CHECK",   "DEFAULT",    "COLLATE",   "HIDDEN",    "AS",
                                      "FOREIGN", "REFERENCES", "GENERATED", "CONSTRAINT"};
  for (size_t i = 0; i < HB_COUNT(words); i++)
    if (hb_lexer_at_keyword(lexer, words[i])) return true;
  return false;
}

static int read_type(parser *p) {
  hb_lexer *lexer = &p->lexer;
  p->type.size = 0;
  for (bool after_word = false;
       (lexer->kind == HB_TOKEN_WORD || (lexer->kind == HB_TOKEN_SYMBOL && p->type.size)) &&
       !at_constraint(lexer);) {
    if (after_word && lexer->kind == HB_TOKEN_WORD) HB_TRY(hb_buffer_append(&p->type, " ", 1));
    after_word = lexer->kind == HB_TOKEN_WORD;
    HB_TRY(hb_buffer_append(&p->type, lexer->token.data, lexer->token.size));
    HB_TRY(hb_lexer_advance(lexer));
  }
  return hb_buffer_append(&p->type, "", 1);
}

static int add_key(parser *p, size_t column) {
  bool not_null;
  HB_TRY(skip_keywords(p, "NOT", "NULL", &not_null));
  if (!*text_of(&p->type)) HB_TRY(hb_buffer_set(&p->type, (hb_slice){(const uint8_t *)"TEXT", 5}));
  hb_affinity affinity = hb_affinity_of(text_of(&p->type));
  if (affinity != HB_AFFINITY_TEXT && affinity != HB_AFFINITY_INTEGER) {
    return hb_fail(p->lexer.error, SQLITE_ERROR,
                   "the key %s must be TEXT, which also holds blobs, or INTEGER",
                   text_of(&p->name));
  }
  p->layout->integer_rows = affinity == HB_AFFINITY_INTEGER;
  p->layout->key_column = column;
  p->key_count++;
  return SQLITE_OK;
}

static int add_field(parser *p, size_t column) {
  hb_layout *layout = p->layout;
  bool has_source;
  HB_TRY(skip_keyword(p, "FROM", &has_source));
  if (has_source && !hb_lexer_at_name(&p->lexer))
    return hb_lexer_expected(&p->lexer, "'family:qualifier' after FROM");
  const char *source = has_source ? hb_lexer_text(&p->lexer) : text_of(&p->name);
  const char *colon = has_source ? strchr(source, ':') : NULL;
  const char *qualifier = colon ? colon + 1 : source;
  if (strlen(qualifier) > HB_KEY_LIMIT) {
    return hb_fail(p->lexer.error, SQLITE_TOOBIG, "a qualifier is too big: the limit is %d bytes",
                   HB_KEY_LIMIT);
  }
  HB_TRY(hb_array_reserve(&layout->fields, &layout->field_capacity, layout->field_count + 1,
                          sizeof *layout->fields));
  hb_view_field *field = &layout->fields[layout->field_count++];
  field->column = column;
  field->affinity = hb_affinity_of(text_of(&p->type));
  HB_TRY(add_family(layout, source, colon ? (size_t)(colon - source) : 0, &field->family));
  HB_TRY(hb_key_append_text(&field->qualifier,
                            (hb_slice){(const uint8_t *)qualifier, strlen(qualifier)}));
  hb_slice key = hb_buffer_slice(&field->qualifier);
  field->name = (hb_word){key, hb_key_head(key)};
  return has_source ? hb_lexer_advance(&p->lexer) : SQLITE_OK;
}

static int parse_column(parser *p, const char *argument, size_t column) {
  HB_TRY(begin_argument(p, argument, "a column's name"));
  if (sqlite3_stricmp(text_of(&p->name), "PRIMARY") == 0 && hb_lexer_at_keyword(&p->lexer, "KEY"))
    return hb_fail(p->lexer.error, SQLITE_ERROR, "write PRIMARY KEY after the key column's type");
  HB_TRY(read_type(p));
  bool not_null, is_key;
  HB_TRY(skip_keywords(p, "NOT", "NULL", &not_null));
  HB_TRY(skip_keywords(p, "PRIMARY", "KEY", &is_key));
  HB_TRY(is_key ? add_key(p, column) : add_field(p, column));
  if (p->lexer.kind != HB_TOKEN_END || (not_null && !is_key)) {
    return hb_fail(p->lexer.error, SQLITE_ERROR,
                   "cannot declare '%.60s': a view's column takes a type, then either PRIMARY KEY "
                   "or FROM 'family:qualifier', and no other constraint",
                   argument);
  }
  HB_TRY(hb_buffer_append(&p->layout->names, p->name.data, p->name.size));
  sqlite3_str_appendf(p->columns, "%s\"%w\"", column ? ", " : "", text_of(&p->name));
  if (*text_of(&p->type)) sqlite3_str_appendf(p->columns, " \"%w\"", text_of(&p->type));
  if (is_key) sqlite3_str_appendall(p->columns, " PRIMARY KEY");
  return sqlite3_str_errcode(p->columns);
}

static int compare_fields(const void *left, const void *right) {
  const hb_view_field *a = left, *b = right;
  if (a->family != b->family) return a->family < b->family ? -1 : 1;
  int order = hb_slice_compare(hb_buffer_slice(&a->qualifier), hb_buffer_slice(&b->qualifier));
  return order ? order : (a->column > b->column) - (a->column < b->column);
}

static int parse_columns(parser *p, size_t count, const char *const *arguments) {
  hb_layout *layout = p->layout;
  for (size_t column = 0; column < count; column++)
    HB_TRY(parse_column(p, arguments[column], column));
  if (p->key_count != 1) {
    return hb_fail(p->lexer.error, SQLITE_ERROR,
                   "exactly one column must be the PRIMARY KEY, which is the row key: " USAGE);
  }
  layout->field_of_column = hb_zalloc(count * sizeof *layout->field_of_column);
  if (!layout->field_of_column) return SQLITE_NOMEM;
  size_t place;
  if (!layout->field_count) return add_family(layout, "", 0, &place);
  qsort(layout->fields, layout->field_count, sizeof *layout->fields, compare_fields);
  for (size_t i = 0; i < layout->field_count; i++)
    layout->field_of_column[layout->fields[i].column] = i;
  return SQLITE_OK;
}

static int parse_cells(parser *p) {
  bool has_family;
  HB_TRY(skip_keyword(p, "FROM", &has_family));
  if (has_family && !hb_lexer_at_name(&p->lexer))
    return hb_lexer_expected(&p->lexer, "a family's name after FROM");
  const char *family = hb_lexer_text(&p->lexer);
  size_t place;
  HB_TRY(add_family(p->layout, family, strlen(family), &place));
  HB_TRY(hb_lexer_advance(&p->lexer));
  return end_argument(p);
}

static int parse(parser *p, int count, const char *const *arguments) {
  hb_layout *layout = p->layout;
  if (count < 2) return hb_fail(p->lexer.error, SQLITE_ERROR, "usage: " USAGE);
  HB_TRY(begin_argument(p, arguments[0], "a table's name"));
  if (p->lexer.kind != HB_TOKEN_END)
    return hb_fail(p->lexer.error, SQLITE_ERROR, "the table's name comes first: " USAGE);
  layout->table = sqlite3_mprintf("%s", text_of(&p->name));
  if (!layout->table) return SQLITE_NOMEM;
  HB_TRY(begin_argument(p, arguments[1], "a column's name"));
  layout->is_cells = count == 2 && sqlite3_stricmp(text_of(&p->name), "cells") == 0 &&
                     (p->lexer.kind == HB_TOKEN_END || hb_lexer_at_keyword(&p->lexer, "FROM"));
  return layout->is_cells ? parse_cells(p) : parse_columns(p, (size_t)count - 1, arguments + 1);
}

int hb_layout_parse(hb_layout *layout, int count, const char *const *arguments, char **error) {
  parser p = {.lexer.error = error, .layout = layout, .columns = sqlite3_str_new(NULL)};
  int rc = parse(&p, count, arguments);
  layout->columns = sqlite3_str_finish(p.columns);
  hb_lexer_free(&p.lexer);
  hb_buffer_free(&p.name);
  hb_buffer_free(&p.type);
  return rc;
}

void hb_layout_free(hb_layout *layout) {
  for (size_t i = 0; i < layout->family_count; i++)
    sqlite3_free(layout->families[i]);
  for (size_t i = 0; i < layout->field_count; i++)
    hb_buffer_free(&layout->fields[i].qualifier);
  hb_buffer_free(&layout->names);
  sqlite3_free(layout->table);
  sqlite3_free(layout->families);
  sqlite3_free(layout->fields);
  sqlite3_free(layout->field_of_column);
  sqlite3_free(layout->columns);
}
