/* Drives RocksDB through its C interface, on the standard shape. A key is the row followed by the
 * qualifier. Its log is written and not synced at a commit, as under WAL and synchronous=NORMAL. */
#include "engine.h"

#include <rocksdb/c.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROW_SIZE = 20, QUALIFIER_SIZE = 6, KEY_SIZE = ROW_SIZE + QUALIFIER_SIZE };

typedef struct {
  rocksdb_t *db;
  rocksdb_column_family_handle_t *family;
  rocksdb_readoptions_t *by_prefix, *in_total_order;
  rocksdb_writeoptions_t *unsynced;
  rocksdb_writebatch_t *writes;
  rocksdb_iterator_t *row_iterator; /* one for a whole transaction */
} rocks;

static void check(const char *error) {
  if (error) die("rocksdb: %s", error);
}

static rocksdb_options_t *tuned_options(void) {
  rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
  rocksdb_cache_t *cache = rocksdb_cache_create_lru((size_t)8 << 30);
  rocksdb_block_based_options_set_block_cache(table, cache);
  rocksdb_block_based_options_set_filter_policy(table, rocksdb_filterpolicy_create_bloom_full(10));
  rocksdb_block_based_options_set_whole_key_filtering(table, 1);
  rocksdb_block_based_options_set_data_block_index_type(
      table, rocksdb_block_based_table_data_block_index_type_binary_search_and_hash);

  rocksdb_options_t *options = rocksdb_options_create();
  rocksdb_options_set_create_if_missing(options, 1);
  rocksdb_options_set_block_based_table_factory(options, table);
  rocksdb_options_set_compression(options, rocksdb_lz4_compression);
  rocksdb_options_set_prefix_extractor(options,
                                       rocksdb_slicetransform_create_fixed_prefix(ROW_SIZE));
  rocksdb_options_increase_parallelism(options, (int)sysconf(_SC_NPROCESSORS_ONLN));
  rocksdb_cache_destroy(cache);
  rocksdb_block_based_options_destroy(table);
  return options;
}

static void rocks_open(engine *store) {
  rocks *state = store->state = resize(NULL, 1, sizeof *state);
  *state = (rocks){.by_prefix = rocksdb_readoptions_create(),
                   .in_total_order = rocksdb_readoptions_create(),
                   .unsynced = rocksdb_writeoptions_create(),
                   .writes = rocksdb_writebatch_create()};
  rocksdb_readoptions_set_prefix_same_as_start(state->by_prefix, 1);
  rocksdb_readoptions_set_total_order_seek(state->in_total_order, 1);
  rocksdb_options_t *options = tuned_options();
  char *error = NULL;
  state->db =
      rocksdb_open_column_families(options, store->directory, 1, (const char *[]){"default"},
                                   (const rocksdb_options_t *[]){options}, &state->family, &error);
  check(error);
  rocksdb_options_destroy(options);
}

static bool has(rocks *state, const char *property) {
  uint64_t value = 0;
  if (rocksdb_property_int(state->db, property, &value) != 0) die("rocksdb has no %s", property);
  return value != 0;
}

static void rocks_close(engine *store) {
  rocks *state = store->state;
  rocksdb_flushoptions_t *flush = rocksdb_flushoptions_create();
  char *error = NULL;
  rocksdb_flush(state->db, flush, &error);
  check(error);
  while (has(state, "rocksdb.compaction-pending") || has(state, "rocksdb.num-running-compactions"))
    usleep(10000);
  rocksdb_flushoptions_destroy(flush);
  rocksdb_column_family_handle_destroy(state->family);
  rocksdb_close(state->db);
  rocksdb_readoptions_destroy(state->by_prefix);
  rocksdb_readoptions_destroy(state->in_total_order);
  rocksdb_writeoptions_destroy(state->unsynced);
  rocksdb_writebatch_destroy(state->writes);
  free(state);
}

static void rocks_begin(engine *store) {
  rocks *state = store->state;
  state->row_iterator = rocksdb_create_iterator(state->db, state->by_prefix);
}

static void rocks_commit(engine *store) {
  rocks *state = store->state;
  rocksdb_iter_destroy(state->row_iterator);
  char *error = NULL;
  rocksdb_write(state->db, state->unsynced, state->writes, &error);
  check(error);
  rocksdb_writebatch_clear(state->writes);
}

static const char *join_key(char *key, datum row, datum qualifier) {
  memcpy(key, row.data, ROW_SIZE);
  memcpy(key + ROW_SIZE, qualifier.data, QUALIFIER_SIZE);
  return key;
}

static void take_value(answer *result, uint64_t hash, rocksdb_pinnableslice_t *found) {
  if (!found) return;
  size_t size;
  const char *value = rocksdb_pinnableslice_value(found, &size);
  answer_add(result, hash_column(hash, value, size));
  rocksdb_pinnableslice_destroy(found);
}

static answer get_many(rocks *state, const batch *work, const request *asked) {
  char key_bytes[KEYS_PER_LIST][KEY_SIZE], *errors[KEYS_PER_LIST];
  const char *keys[KEYS_PER_LIST] = {0};
  size_t sizes[KEYS_PER_LIST] = {0}, count = asked->expected.rows;
  rocksdb_pinnableslice_t *values[KEYS_PER_LIST];
  datum qualifier = batch_parameter(work, asked, KEYS_PER_LIST);
  for (size_t i = 0; i < count; i++) {
    keys[i] = join_key(key_bytes[i], batch_parameter(work, asked, i), qualifier);
    sizes[i] = KEY_SIZE;
  }
  rocksdb_batched_multi_get_cf(state->db, state->by_prefix, state->family, count, keys, sizes,
                               values, errors, false);
  answer result = {0};
  for (size_t i = 0; i < count; i++) {
    check(errors[i]);
    take_value(&result, hash_column(0, keys[i], ROW_SIZE), values[i]);
  }
  return result;
}

static answer read_on(rocksdb_iterator_t *iterator, bool with_row) {
  answer result = {0};
  for (; rocksdb_iter_valid(iterator); rocksdb_iter_next(iterator)) {
    size_t size;
    const char *key = rocksdb_iter_key(iterator, &size);
    uint64_t hash = with_row ? hash_column(0, key, ROW_SIZE) : 0;
    hash = hash_column(hash, key + ROW_SIZE, size - ROW_SIZE);
    const char *value = rocksdb_iter_value(iterator, &size);
    answer_add(&result, hash_column(hash, value, size));
  }
  return result;
}

static answer rocks_run(engine *store, const batch *work, const request *asked) {
  rocks *state = store->state;
  char key[KEY_SIZE], *error = NULL;
  answer result = {0};
  if (asked->kind == PUT || asked->kind == GET) {
    join_key(key, batch_parameter(work, asked, 0), batch_parameter(work, asked, 1));
  }
  switch (asked->kind) {
  case PUT: {
    datum value = batch_parameter(work, asked, 2);
    rocksdb_writebatch_put(state->writes, key, KEY_SIZE, value.data, value.size);
    return (answer){.rows = 1};
  }
  case GET:
    take_value(&result, 0, rocksdb_get_pinned(state->db, state->by_prefix, key, KEY_SIZE, &error));
    check(error);
    return result;
  case GET_MANY:
    return get_many(state, work, asked);
  case GET_ROW:
    rocksdb_iter_seek(state->row_iterator, batch_parameter(work, asked, 0).data, ROW_SIZE);
    return read_on(state->row_iterator, false);
  case SCAN: {
    rocksdb_iterator_t *iterator = rocksdb_create_iterator(state->db, state->in_total_order);
    rocksdb_iter_seek_to_first(iterator);
    result = read_on(iterator, true);
    rocksdb_iter_destroy(iterator);
    return result;
  }
  default:
    die("rocksdb is not driven for this operation");
  }
}

const engine_driver rocksdb_driver = {rocks_open, rocks_begin, rocks_run, rocks_commit,
                                      rocks_close};
