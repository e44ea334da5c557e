/* hbloom_hbase_ddl(table [, options]): the HBase shell's statement that creates a like table. */
#include "functions.h"
#include "hbase_target.h"
#include "hfile_sql.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

/* HBase's own defaults, which the statement need not repeat. */
#define HBASE_ERROR_RATE 0.01F
enum { HBASE_BLOOM_BLOCK_SIZE = 131072, HBASE_MAX_FOLD = 7 };

/* HBase also allows letters outside ASCII; it is left to judge those. */
static int check_table_name(const char *name, char **error) {
  bool legal = name[0] && name[0] != '.' && name[0] != '-';
  for (const char *at = name; *at; at++) {
    if ((uint8_t)*at < 0x80 && !strchr(PLAIN_CHARACTERS, *at)) legal = false;
  }
  if (legal) return SQLITE_OK;
  return hb_fail(error, SQLITE_ERROR,
                 "HBase does not allow a table named %Q: use letters, digits, '_', '-' and '.'",
                 name);
}

/* Opens the family's CONFIGURATION before its first setting. The caller adds the quoted value. */
static void start_setting(sqlite3_str *text, bool *opened, const char *key) {
  sqlite3_str_appendf(text, "%s'%s' => ", *opened ? ", " : ", CONFIGURATION => {", key);
  *opened = true;
}

static void append_configuration(sqlite3_str *text, const hb_family_options *family,
                                 const hb_hfile_settings *settings) {
  bool opened = false;
  if (settings->bloom.type == HB_HFILE_BLOOM_ROWPREFIX) {
    start_setting(text, &opened, "RowPrefixBloomFilter.prefix_length");
    sqlite3_str_appendf(text, "'%d'", (int)settings->bloom.prefix_length);
  }
  if ((float)settings->error_rate != HBASE_ERROR_RATE) {
    start_setting(text, &opened, "io.storefile.bloom.error.rate");
    sqlite3_str_appendf(text, "'%.9g'", settings->error_rate);
  }
  if (settings->bloom_block_size != HBASE_BLOOM_BLOCK_SIZE) {
    start_setting(text, &opened, "io.storefile.bloom.block.size");
    sqlite3_str_appendf(text, "'%d'", (int)settings->bloom_block_size);
  }
  if (settings->max_fold != HBASE_MAX_FOLD) {
    start_setting(text, &opened, "io.storefile.bloom.max.fold");
    sqlite3_str_appendf(text, "'%u'", settings->max_fold);
  }
  if (!family->delete_family_bloom) {
    start_setting(text, &opened, "io.storefile.delete.family.bloom.enabled");
    sqlite3_str_appendall(text, "'false'");
  }
  if (opened) sqlite3_str_appendall(text, "}");
}

static void append_family(sqlite3_str *text, const hb_family_options *family,
                          const hb_hfile_settings *settings) {
  sqlite3_str_appendall(text, ", {NAME => '");
  for (const char *at = family->name; *at; at++) {
    sqlite3_str_appendf(text, "%s%.1s", *at == '\'' ? "\\" : "", at);
  }
  sqlite3_str_appendf(text, "', BLOOMFILTER => '%s', VERSIONS => %d",
                      hb_hfile_bloom_type_name(settings->bloom.type),
                      (int)HB_MIN(family->versions, INT32_MAX));
  /* A minimum means nothing without a TTL. */
  if (family->ttl != HB_UNLIMITED) {
    sqlite3_str_appendf(text, ", TTL => %d, MIN_VERSIONS => %d", (int)family->ttl,
                        (int)HB_MIN(family->min_versions, family->versions));
  }
  sqlite3_str_appendf(text, ", COMPRESSION => '%s', BLOCKSIZE => %d",
                      hb_hfile_codec_name(settings->codec), (int)settings->block_size);
  if (family->cache_on_write) sqlite3_str_appendall(text, ", CACHE_BLOOMS_ON_WRITE => 'true'");
  append_configuration(text, family, settings);
  sqlite3_str_appendall(text, "}");
}

static void append_splits(sqlite3_str *text, const hb_hbase_target *target) {
  for (size_t i = 0; i < target->split_count; i++) {
    sqlite3_str_appendall(text, i ? ", '" : ", SPLITS => ['");
    for (size_t at = 0; at < target->splits[i].size; at++) {
      int byte = target->splits[i].data[at];
      bool plain = byte >= ' ' && byte <= '~' && byte != '\'' && byte != '\\';
      sqlite3_str_appendf(text, plain ? "%c" : "\\x%02X", byte);
    }
    sqlite3_str_appendall(text, i + 1 < target->split_count ? "'" : "']");
  }
}

static int result_statement(sqlite3_context *context, const hb_hbase_target *target, char **error) {
  const char *name = target->table.store->site.catalog.name;
  HB_TRY(check_table_name(name, error));
  sqlite3_str *text = sqlite3_str_new(NULL);
  sqlite3_str_appendf(text, "create '%s'", name);
  for (size_t i = 0; i < target->options.family_count; i++) {
    append_family(text, &target->options.families[i], &target->families[i].settings);
  }
  append_splits(text, target);
  char *statement = sqlite3_str_finish(text);
  if (!statement) return SQLITE_NOMEM;
  sqlite3_result_text(context, statement, -1, sqlite3_free);
  return SQLITE_OK;
}

static void ddl_function(sqlite3_context *context, int argc, sqlite3_value **argv) {
  hb_hbase_target target = {0};
  char *error = NULL;
  int rc = hb_hbase_target_read(&target, sqlite3_context_db_handle(context), argv[0],
                                argc > 1 ? argv[1] : NULL, &error);
  if (rc == SQLITE_OK) rc = result_statement(context, &target, &error);
  rc = hb_hbase_target_close(&target, rc, &error);
  if (rc != SQLITE_OK) hb_result_failure(context, rc, error);
}

int hb_hbase_ddl_register(sqlite3 *db) {
  for (int argc = 1; argc <= 2; argc++) {
    HB_TRY(sqlite3_create_function(db, "hbloom_hbase_ddl", argc, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                   NULL, ddl_function, NULL, NULL));
  }
  return SQLITE_OK;
}
