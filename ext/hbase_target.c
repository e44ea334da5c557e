#include "hbase_target.h"

#include "hfile_sql.h"
#include "lexer.h"

#include <errno.h>
#include <stdlib.h>

enum {
  SMALLEST_HBASE_BLOCK = 1024,
  HBASE_DEFAULT_BLOCK = 65536,
  /* A chunk's size is rounded up to a multiple of 2^max_fold. */
  LARGEST_MAX_FOLD = 24,
};

typedef struct {
  hb_lexer lexer;
  hb_hbase_target *target;
  hb_hfile_codec codec; /* 0 to follow each family's */
} option_parser;

static bool at_word(const hb_lexer *lexer, const char *word) {
  return hb_lexer_at_name(lexer) && sqlite3_stricmp(hb_lexer_text(lexer), word) == 0;
}

static int skip_symbol(hb_lexer *lexer, char symbol) {
  if (hb_lexer_at_symbol(lexer, symbol)) return hb_lexer_advance(lexer);
  return hb_lexer_expected(lexer, (char[]){'\'', symbol, '\'', '\0'});
}

static int parse_encode(option_parser *parser) {
  bool text = at_word(&parser->lexer, "text");
  if (!text && !at_word(&parser->lexer, "hbase")) {
    return hb_lexer_expected(&parser->lexer, "hbase or text");
  }
  parser->target->numbers = text ? HB_NUMBERS_TEXT : HB_NUMBERS_HBASE;
  return hb_lexer_advance(&parser->lexer);
}

static int parse_compression(option_parser *parser) {
  for (hb_hfile_codec codec = HB_HFILE_GZ; codec <= HB_HFILE_ZSTD; codec++) {
    if (hb_hfile_codec_supported(codec) && at_word(&parser->lexer, hb_hfile_codec_name(codec))) {
      parser->codec = codec;
      return hb_lexer_advance(&parser->lexer);
    }
  }
  return hb_lexer_expected(&parser->lexer, "NONE, GZ, SNAPPY, LZ4 or ZSTD");
}

/* HBase's way of writing bytes: \xNN stands for one, and any other character for itself. */
static int unescape(const char *text, hb_buffer *bytes) {
  while (*text) {
    bool escaped = strncmp(text, "\\x", 2) == 0 && strspn(text + 2, "0123456789abcdefABCDEF") >= 2;
    uint8_t byte = (uint8_t)*text;
    if (escaped) byte = (uint8_t)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16);
    HB_TRY(hb_buffer_append(bytes, &byte, 1));
    text += escaped ? 4 : 1;
  }
  return SQLITE_OK;
}

static int parse_splits(option_parser *parser) {
  hb_lexer *lexer = &parser->lexer;
  hb_hbase_target *target = parser->target;
  HB_TRY(skip_symbol(lexer, '('));
  for (;;) {
    if (!hb_lexer_at_name(lexer) || !lexer->token.size)
      return hb_lexer_expected(lexer, "a row key");
    HB_TRY(hb_array_reserve(&target->splits, &target->split_capacity, target->split_count + 1,
                            sizeof *target->splits));
    HB_TRY(unescape(hb_lexer_text(lexer), &target->splits[target->split_count++]));
    HB_TRY(hb_lexer_advance(lexer));
    if (!hb_lexer_at_symbol(lexer, ',')) return skip_symbol(lexer, ')');
    HB_TRY(hb_lexer_advance(lexer));
  }
}

static int parse_options(option_parser *parser) {
  hb_lexer *lexer = &parser->lexer;
  HB_TRY(hb_lexer_advance(lexer));
  while (lexer->kind != HB_TOKEN_END) {
    int (*parse_value)(option_parser *) = at_word(lexer, "encode")        ? parse_encode
                                          : at_word(lexer, "compression") ? parse_compression
                                          : at_word(lexer, "splits")      ? parse_splits
                                                                          : NULL;
    if (!parse_value) return hb_lexer_expected(lexer, "encode, compression or splits");
    HB_TRY(hb_lexer_advance(lexer));
    HB_TRY(skip_symbol(lexer, '='));
    HB_TRY(parse_value(parser));
    if (lexer->kind != HB_TOKEN_END) HB_TRY(skip_symbol(lexer, ','));
  }
  return SQLITE_OK;
}

/* Gives a split the form that the table's integer row keys take. */
static int encode_integer_split(hb_buffer *split, char **error) {
  HB_TRY(hb_buffer_append(split, "", 1));
  const char *text = (const char *)split->data;
  char *end;
  errno = 0;
  long long number = strtoll(text, &end, 10);
  if (errno || end == text || end != text + split->size - 1) {
    return hb_fail(error, SQLITE_ERROR, "the split %.40Q is not an integer, as row keys are", text);
  }
  uint8_t bytes[8];
  hb_be_store(bytes, (uint64_t)number, sizeof bytes);
  return hb_buffer_set(split, (hb_slice){bytes, sizeof bytes});
}

static int compare_splits(const void *a, const void *b) {
  return hb_slice_compare(hb_buffer_slice(a), hb_buffer_slice(b));
}

static int order_splits(hb_hbase_target *target, char **error) {
  if (!target->split_count) return SQLITE_OK;
  if (target->options.row_type == HB_ROW_INTEGER && target->numbers == HB_NUMBERS_HBASE) {
    for (size_t i = 0; i < target->split_count; i++) {
      HB_TRY(encode_integer_split(&target->splits[i], error));
    }
  }
  qsort(target->splits, target->split_count, sizeof *target->splits, compare_splits);
  for (size_t i = 1; i < target->split_count; i++) {
    if (compare_splits(&target->splits[i - 1], &target->splits[i]) == 0) {
      return hb_fail(error, SQLITE_ERROR, "a split is given twice");
    }
  }
  return SQLITE_OK;
}

static hb_hfile_settings settings_of(const hb_family_options *family, hb_hfile_codec codec,
                                     int64_t now) {
  static const hb_hfile_bloom_type blooms[] = {
      [HB_BLOOM_NONE] = HB_HFILE_BLOOM_NONE,
      [HB_BLOOM_ROW] = HB_HFILE_BLOOM_ROW,
      [HB_BLOOM_ROWCOL] = HB_HFILE_BLOOM_ROWCOL,
      [HB_BLOOM_ROWPREFIX] = HB_HFILE_BLOOM_ROWPREFIX,
  };
  /* ZSTD has two framings, and a cluster reads only one. Every cluster reads GZ. */
  static const hb_hfile_codec codecs[] = {
      [HB_COMPRESSION_NONE] = HB_HFILE_UNCOMPRESSED,
      [HB_COMPRESSION_LZ4] = HB_HFILE_LZ4,
      [HB_COMPRESSION_ZSTD] = HB_HFILE_GZ,
  };
  return (hb_hfile_settings){
      .codec = codec ? codec : codecs[family->compression],
      .block_size = family->block_size ? (size_t)HB_MAX(family->block_size, SMALLEST_HBASE_BLOCK)
                                       : HBASE_DEFAULT_BLOCK,
      .bloom = {blooms[family->bloom], (size_t)family->prefix_length},
      .error_rate = (double)family->error_rate * HB_ERROR_RATE_UNIT,
      .bloom_block_size = (size_t)family->bloom_block_size,
      .max_fold = (unsigned)HB_MIN(family->max_fold, LARGEST_MAX_FOLD),
      .created = now,
  };
}

static int describe_families(hb_hbase_target *target, sqlite3 *db, hb_hfile_codec codec,
                             char **error) {
  hb_hfile_sql_host host = {0};
  HB_TRY(hb_hfile_sql_ask_host(db, &host));
  target->families = hb_zalloc(target->options.family_count * sizeof *target->families);
  if (!target->families) return SQLITE_NOMEM;
  for (size_t i = 0; i < target->options.family_count; i++) {
    const hb_family_options *family = &target->options.families[i];
    HB_TRY(hb_hfile_check_family(family->name, error));
    target->families[i] =
        (hb_hfile_bulk_family){family->name, settings_of(family, codec, host.now)};
  }
  return SQLITE_OK;
}

int hb_hbase_target_read(hb_hbase_target *target, sqlite3 *db, sqlite3_value *table,
                         sqlite3_value *options, char **error) {
  HB_TRY(hb_table_find(db, table, &target->table, error));
  HB_TRY(hb_options_copy(&target->options, hb_store_options(target->table.store)));
  option_parser parser = {.lexer = {.rest = "", .error = error}, .target = target};
  if (options && sqlite3_value_type(options) != SQLITE_NULL) {
    parser.lexer.rest = (const char *)sqlite3_value_text(options);
    if (!parser.lexer.rest) return SQLITE_NOMEM;
  }
  int rc = parse_options(&parser);
  hb_lexer_free(&parser.lexer);
  HB_TRY(rc);
  HB_TRY(order_splits(target, error));
  return describe_families(target, db, parser.codec, error);
}

int hb_hbase_target_close(hb_hbase_target *target, int rc, char **error) {
  for (size_t i = 0; i < target->split_count; i++) {
    hb_buffer_free(&target->splits[i]);
  }
  sqlite3_free(target->splits);
  sqlite3_free(target->families);
  hb_options_free(&target->options);
  return hb_table_handle_close(&target->table, rc, error);
}
