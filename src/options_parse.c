/* The grammar of a table's options, in our spelling and in HBase's. */
#include "lexer.h"
#include "options.h"

#define NO_FAMILY (-1)

/* The text is read twice: options outside any family first, so that a family's own prevail
 * wherever they stand. */
typedef struct {
  hb_lexer lexer;
  hb_options *options;
  bool families_pass;
  int family; /* the open one; in the first pass, 0 stands for any */
  hb_buffer value;
  bool declared[HB_FAMILY_LIMIT];
} parser;

static int unknown_option(parser *p) {
  sqlite3_str *message = sqlite3_str_new(NULL);
  sqlite3_str_appendf(message, "unknown option '%.40s': the options are", hb_lexer_text(&p->lexer));
  for (const hb_option *option = hb_option_table; option->name; option++)
    sqlite3_str_appendf(message, " %s,", option->name);
  sqlite3_str_appendall(message, " and family NAME(...)");
  return hb_fail_with(p->lexer.error, SQLITE_ERROR, message);
}

static const hb_option *find_option(const char *name) {
  for (const hb_option *option = hb_option_table; option->name; option++) {
    if (sqlite3_stricmp(name, option->name) == 0) return option;
    if (option->hbase_name && sqlite3_stricmp(name, option->hbase_name) == 0) return option;
  }
  return NULL;
}

/* Steps from a name over `=` to its value. */
static int skip_to_value(parser *p, const char *name) {
  HB_TRY(hb_lexer_advance(&p->lexer));
  if (hb_lexer_at_symbol(&p->lexer, '=')) {
    HB_TRY(hb_lexer_advance(&p->lexer));
    if (hb_lexer_at_name(&p->lexer)) return SQLITE_OK;
  }
  return hb_fail(p->lexer.error, SQLITE_ERROR, "%s needs a value: write %s=VALUE", name, name);
}

static void assign(parser *p, const hb_option *option, int64_t value) {
  hb_options *options = p->options;
  if (!option->per_family) {
    *hb_option_field(option, options) = value;
  } else if (p->family != NO_FAMILY) {
    if (p->families_pass) *hb_option_field(option, &options->families[p->family]) = value;
  } else if (!p->families_pass) {
    *hb_option_field(option, &options->defaults) = value;
    for (size_t i = 0; i < options->family_count; i++)
      *hb_option_field(option, &options->families[i]) = value;
  }
}

static int parse_option(parser *p, bool in_parentheses) {
  hb_lexer *lexer = &p->lexer;
  if (!hb_lexer_at_name(lexer)) return hb_lexer_expected(lexer, "an option");
  const hb_option *option = find_option(hb_lexer_text(lexer));
  if (!option) return unknown_option(p);
  if (in_parentheses && !option->per_family) {
    return hb_fail(lexer->error, SQLITE_ERROR,
                   "%s is an option of the table: write it outside the family", option->name);
  }
  HB_TRY(skip_to_value(p, option->name));
  /* A value may be several words, as in `4 MB`. */
  p->value.size = 0;
  while (hb_lexer_at_name(lexer)) {
    HB_TRY(hb_buffer_append(&p->value, lexer->token.data, lexer->token.size));
    HB_TRY(hb_buffer_append(&p->value, " ", 1));
    HB_TRY(hb_lexer_advance(lexer));
  }
  p->value.data[p->value.size - 1] = 0;
  int64_t value;
  HB_TRY(hb_option_parse_value(option, (const char *)p->value.data, &value, lexer->error));
  assign(p, option, value);
  return SQLITE_OK;
}

static int open_family(parser *p) {
  hb_lexer *lexer = &p->lexer;
  if (!hb_lexer_at_name(lexer)) return hb_lexer_expected(lexer, "a family's name");
  p->family = 0;
  if (p->families_pass) {
    hb_slice name = hb_buffer_slice(&lexer->token);
    p->family = hb_options_find_family(p->options, name);
    if (p->family < 0) {
      p->family = (int)p->options->family_count;
      HB_TRY(hb_options_add_family(p->options, name, lexer->error));
    }
    if (p->declared[p->family])
      return hb_fail(lexer->error, SQLITE_ERROR, "family '%s' is declared twice", name.data);
    p->declared[p->family] = true;
  }
  return hb_lexer_advance(lexer);
}

/* family NAME [(option, ...)] */
static int parse_family(parser *p) {
  hb_lexer *lexer = &p->lexer;
  HB_TRY(hb_lexer_advance(lexer));
  HB_TRY(open_family(p));
  if (hb_lexer_at_symbol(lexer, '(')) {
    do {
      HB_TRY(hb_lexer_advance(lexer));
      if (!hb_lexer_at_symbol(lexer, ')')) HB_TRY(parse_option(p, true));
    } while (hb_lexer_at_symbol(lexer, ','));
    if (!hb_lexer_at_symbol(lexer, ')')) return hb_lexer_expected(lexer, "',' or ')'");
    HB_TRY(hb_lexer_advance(lexer));
  }
  p->family = NO_FAMILY;
  return SQLITE_OK;
}

static int parse_item(parser *p) {
  hb_lexer *lexer = &p->lexer;
  if (hb_lexer_at_symbol(lexer, '{')) HB_TRY(hb_lexer_advance(lexer));
  if (hb_lexer_at_keyword(lexer, "family")) {
    HB_TRY(parse_family(p));
  } else if (hb_lexer_at_keyword(lexer, "NAME")) {
    HB_TRY(skip_to_value(p, "NAME"));
    HB_TRY(open_family(p));
  } else if (lexer->kind != HB_TOKEN_END && !hb_lexer_at_symbol(lexer, ',')) {
    HB_TRY(parse_option(p, false));
  }
  if (!hb_lexer_at_symbol(lexer, '}')) return SQLITE_OK;
  p->family = NO_FAMILY;
  return hb_lexer_advance(lexer);
}

static int parse_pass(parser *p, const char *text, bool families_pass) {
  p->lexer.rest = text;
  p->families_pass = families_pass;
  p->family = NO_FAMILY;
  do {
    HB_TRY(hb_lexer_advance(&p->lexer));
    HB_TRY(parse_item(p));
  } while (hb_lexer_at_symbol(&p->lexer, ','));
  return p->lexer.kind == HB_TOKEN_END ? SQLITE_OK : hb_lexer_expected(&p->lexer, "','");
}

static int check_family(const hb_family_options *family, char **error) {
  if (family->bloom == HB_BLOOM_ROWPREFIX && !family->prefix_length) {
    return hb_fail(error, SQLITE_ERROR, "family '%s': bloom=ROWPREFIX needs a prefix_length",
                   family->name);
  }
  if (family->min_versions > family->versions) {
    return hb_fail(error, SQLITE_ERROR, "family '%s': min_versions must not exceed versions",
                   family->name);
  }
  return SQLITE_OK;
}

int hb_options_parse(hb_options *options, const char *text, char **error) {
  parser p = {.lexer.error = error, .options = options};
  int rc = parse_pass(&p, text, false);
  if (rc == SQLITE_OK) rc = parse_pass(&p, text, true);
  hb_lexer_free(&p.lexer);
  hb_buffer_free(&p.value);
  if (rc == SQLITE_OK && options->family_count == 0)
    rc = hb_options_add_family(options, (hb_slice){(const uint8_t *)"cf", 2}, error);
  for (size_t i = 0; rc == SQLITE_OK && i < options->family_count; i++)
    rc = check_family(&options->families[i], error);
  return rc;
}
