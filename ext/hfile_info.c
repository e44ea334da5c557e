/* hfile_info(path): each file's metadata. hfile_explain(path, row [, qualifier]): which files a
 * lookup would read. */
#include "function_table.h"
#include "hfile/listing.h"
#include "hfile/scan.h"
#include "hfile_sql.h"

typedef int file_reporter(hb_hfile *file, sqlite3_value **arguments, hb_rows *rows);

static int report_files(sqlite3 *db, sqlite3_value **arguments, file_reporter *report,
                        hb_rows *rows, char **error) {
  const char *path;
  HB_TRY(hb_hfile_sql_path(arguments[0], &path, error));
  hb_hfile_context context = {0};
  hb_hfile_sql_watch_interrupts(&context, db);
  hb_hfile_listing listing = {0};
  int rc = hb_hfile_list(path, &listing, &context.error);
  for (size_t i = 0; rc == SQLITE_OK && i < listing.count; i++) {
    hb_hfile *file;
    rc = hb_hfile_open(&context, listing.paths[i], &file);
    if (rc == SQLITE_OK) rc = report(file, arguments, rows);
    hb_hfile_close(file);
  }
  if (context.error) rc = hb_fail(error, rc, "%s", context.error);
  hb_hfile_listing_free(&listing);
  hb_hfile_context_free(&context);
  return rc;
}

/* The caller adds the value. */
static hb_rows *named(hb_rows *rows, const hb_hfile *file, const char *name) {
  hb_rows_string(rows, file->path);
  hb_rows_string(rows, name);
  return rows;
}

static void report_trailer(const hb_hfile *file, hb_rows *rows) {
  static const char *const names[HB_HFILE_COMPARATOR] = {
      [HB_HFILE_FILE_INFO_OFFSET] = "file_info_offset",
      [HB_HFILE_ROOT_INDEX_OFFSET] = "root_index_offset",
      [HB_HFILE_INDEX_BYTES] = "index_bytes",
      [HB_HFILE_UNCOMPRESSED_BYTES] = "uncompressed_bytes",
      [HB_HFILE_ROOT_ENTRIES] = "root_index_entries",
      [HB_HFILE_META_ENTRIES] = "meta_blocks",
      [HB_HFILE_CELL_COUNT] = "cells",
      [HB_HFILE_INDEX_LEVELS] = "index_levels",
      [HB_HFILE_FIRST_DATA_OFFSET] = "first_data_offset",
      [HB_HFILE_LAST_DATA_OFFSET] = "last_data_offset",
  };
  hb_rows_integer(named(rows, file, "major_version"), file->major_version);
  hb_rows_integer(named(rows, file, "minor_version"), file->minor_version);
  hb_rows_integer(named(rows, file, "bytes"), (int64_t)file->size);
  hb_rows_string(named(rows, file, "compression"),
                 hb_hfile_codec_name(file->trailer[HB_HFILE_CODEC]));
  hb_hfile_sql_add_key(named(rows, file, "comparator"), hb_slice_of_string(file->comparator));
  for (size_t field = 1; field < HB_COUNT(names); field++) {
    hb_rows_integer(named(rows, file, names[field]), (int64_t)file->trailer[field]);
  }
  if (!file->trailer[HB_HFILE_CELL_COUNT]) return;
  hb_hfile_sql_add_key(named(rows, file, "first_row"), file->first_key.row);
  hb_hfile_sql_add_key(named(rows, file, "last_row"), file->last_key.row);
}

/* TIMERANGE is two longs, or a protobuf message of them. */
static void report_time_range(const hb_hfile *file, hb_rows *rows) {
  hb_slice value;
  if (!hb_hfile_property_find(file, "TIMERANGE", &value)) return;
  hb_decoder input = hb_decoder_of(value);
  uint64_t bounds[2] = {0};
  if (hb_decode_accept(&input, HB_HFILE_PROTOBUF_MAGIC)) {
    for (hb_field field; hb_decode_field(&input, &field);) {
      if (field.id == 1 || field.id == 2) bounds[field.id - 1] = field.number;
    }
  } else {
    bounds[0] = hb_decode_be(&input, 8);
    bounds[1] = hb_decode_be(&input, 8);
  }
  if (input.failed) return;
  hb_rows_integer(named(rows, file, "min_ts"), (int64_t)bounds[0]);
  hb_rows_integer(named(rows, file, "max_ts"), (int64_t)bounds[1]);
}

static void add_property_value(hb_rows *rows, hb_hfile_property property) {
  static const struct {
    const char *name;
    size_t size;
  } numbers[] = {
      {"BLOOM_FILTER_PARAM", 4},
      {"BULKLOAD_TIMESTAMP", 8},
      {"DELETE_FAMILY_COUNT", 8},
      {"EARLIEST_PUT_TS", 8},
      {"EXCLUDE_FROM_MINOR_COMPACTION", 1},
      {"HISTORICAL", 1},
      {"KEY_VALUE_VERSION", 4},
      {"MAJOR_COMPACTION_KEY", 1},
      {"MAX_MEMSTORE_TS_KEY", 8},
      {"MAX_SEQ_ID_KEY", 8},
      {"hfile.AVG_KEY_LEN", 4},
      {"hfile.AVG_VALUE_LEN", 4},
      {"hfile.CREATE_TIME_TS", 8},
      {"hfile.LEN_OF_BIGGEST_CELL", 8},
      {"hfile.MAX_TAGS_LEN", 4},
      {"hfile.TAGS_COMPRESSED", 1},
  };
  for (size_t i = 0; i < HB_COUNT(numbers); i++) {
    if (property.value.size == numbers[i].size &&
        hb_slice_equal(property.name, hb_slice_of_string(numbers[i].name))) {
      int64_t number = (int64_t)hb_be_load(property.value.data, numbers[i].size);
      hb_rows_integer(rows, numbers[i].size == 1 ? number != 0 : number);
      return;
    }
  }
  hb_hfile_sql_add_key(rows, property.value);
}

static void report_filter(const hb_hfile *file, const char *prefix, const hb_hfile_bloom_meta *meta,
                          hb_rows *rows) {
  const struct {
    const char *name;
    uint64_t value;
  } fields[] = {
      {"version", meta->version},           {"bytes", meta->bytes},
      {"chunks", meta->chunk_count},        {"keys", meta->keys},
      {"key_capacity", meta->key_capacity}, {"hash_type", meta->hash_type},
      {"hash_count", meta->hash_count},
  };
  size_t count = meta->version == HB_HFILE_BLOOM_VERSION ? HB_COUNT(fields) : meta->version != 0;
  for (size_t i = 0; i < count; i++) {
    char name[64];
    sqlite3_snprintf(sizeof name, name, "%s_%s", prefix, fields[i].name);
    hb_rows_integer(named(rows, file, name), (int64_t)fields[i].value);
  }
}

static int report_info(hb_hfile *file, sqlite3_value **arguments, hb_rows *rows) {
  (void)arguments;
  report_trailer(file, rows);
  report_time_range(file, rows);
  report_filter(file, "bloom", &file->filter.meta, rows);
  report_filter(file, "delete_family_bloom", &file->delete_filter.meta, rows);
  const hb_hfile_property *properties = (const hb_hfile_property *)file->properties.data;
  for (size_t i = 0; i < file->properties.size / sizeof *properties; i++) {
    hb_rows_string(rows, file->path);
    hb_hfile_sql_add_key(rows, properties[i].name);
    add_property_value(rows, properties[i]);
  }
  return SQLITE_OK;
}

static int fill_info(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  return report_files(db, arguments, report_info, rows, error);
}

static int report_lookup(hb_hfile *file, sqlite3_value **arguments, hb_rows *rows) {
  static const char *const verdicts[] = {[HB_HFILE_MAYBE] = "maybe", [HB_HFILE_ABSENT] = "absent"};
  hb_slice row;
  HB_TRY(hb_hfile_sql_bytes(arguments[1], &row));
  hb_slice qualifier;
  bool has_qualifier = arguments[2] && sqlite3_value_type(arguments[2]) != SQLITE_NULL;
  if (has_qualifier) HB_TRY(hb_hfile_sql_bytes(arguments[2], &qualifier));
  hb_hfile_verdict verdict;
  HB_TRY(hb_hfile_filter_probe(file, row, has_qualifier ? &qualifier : NULL, &verdict));
  hb_rows_string(rows, file->path);
  hb_rows_string(rows, verdicts[verdict]);
  hb_rows_integer(rows, hb_hfile_overlaps(file, &(hb_hfile_range){row, row, true}));
  return SQLITE_OK;
}

static int fill_explain(sqlite3 *db, sqlite3_value **arguments, hb_rows *rows, char **error) {
  if (sqlite3_value_type(arguments[1]) == SQLITE_NULL) {
    return hb_fail(error, SQLITE_ERROR, "the row must not be NULL");
  }
  return report_files(db, arguments, report_lookup, rows, error);
}

int hb_hfile_info_register(sqlite3 *db) {
  static const hb_function_table info = {
      .name = "hfile_info",
      .columns = "file, name, value",
      .arguments = "path",
      .required = 1,
      .usage = "usage: hfile_info(path)",
      .trust = SQLITE_VTAB_DIRECTONLY,
      .fill = fill_info,
  };
  static const hb_function_table explain = {
      .name = "hfile_explain",
      .columns = "file, bloom, in_range",
      .arguments = "path, row, qualifier",
      .required = 2,
      .usage = "usage: hfile_explain(path, row [, qualifier])",
      .trust = SQLITE_VTAB_DIRECTONLY,
      .fill = fill_explain,
  };
  HB_TRY(hb_function_table_register(db, &info));
  return hb_function_table_register(db, &explain);
}
