/* Test module: a private copy of hbloom whose Bloom kernel can be chosen from SQL. */
#include "bloom.h"
#include "hbloom.h"

#define MAX_LINES 37
#define MAX_KEYS 2000

static const hb_bloom_kernel *fastest;

static bool always_yes(const uint8_t *line, uint64_t hash) {
  (void)line;
  (void)hash;
  return true;
}

/* use_kernel(name) switches to 'portable', 'fastest' or 'yes', and returns the kernel's own name.
 */
static void use_kernel(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  static hb_bloom_kernel yes = {.name = "yes", .test = always_yes};
  const char *name = (const char *)sqlite3_value_text(argv[0]);
  yes.add = fastest->add;
  hb_bloom = fastest;
  if (strcmp(name, hb_bloom_portable.name) == 0) hb_bloom = &hb_bloom_portable;
  if (strcmp(name, yes.name) == 0) hb_bloom = &yes;
  sqlite3_result_text(context, hb_bloom->name, -1, SQLITE_STATIC);
}

static uint64_t numbered_hash(uint64_t number) {
  uint8_t key[8];
  memcpy(key, &number, sizeof key);
  return hb_hash_row((hb_slice){key, sizeof key});
}

/* kernel_trace(seed) fills a small filter with the current kernel and returns its bits, followed by
 * one byte per verdict: first on MAX_KEYS / 2 of its keys, then on as many others. */
static void kernel_trace(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  uint64_t seed = (uint64_t)sqlite3_value_int64(argv[0]);
  size_t line_count = 1 + seed % MAX_LINES;
  uint64_t hashes[MAX_KEYS] = {0, UINT64_MAX, UINT32_MAX, ~(uint64_t)UINT32_MAX};
  for (size_t i = 4; i < MAX_KEYS; i++)
    hashes[i] = numbered_hash(seed * MAX_KEYS + i);

  uint8_t trace[MAX_LINES * HB_BLOOM_LINE + MAX_KEYS] = {0};
  uint8_t *verdicts = trace + line_count * HB_BLOOM_LINE;
  hb_bloom->add(trace, line_count, hashes, MAX_KEYS / 2);
  for (size_t i = 0; i < MAX_KEYS; i++)
    verdicts[i] = hb_bloom->test(trace + hb_bloom_line_offset(hashes[i], line_count), hashes[i]);
  sqlite3_result_blob(context, trace, (int)(verdicts + MAX_KEYS - trace), SQLITE_TRANSIENT);
}

__attribute__((visibility("default"))) int sqlite3_kernels_init(sqlite3 *db, char **error,
                                                                const sqlite3_api_routines *api) {
  if (!fastest) fastest = hb_bloom;
  HB_TRY(sqlite3_create_function(db, "use_kernel", 1, SQLITE_UTF8, NULL, use_kernel, NULL, NULL));
  HB_TRY(
      sqlite3_create_function(db, "kernel_trace", 1, SQLITE_UTF8, NULL, kernel_trace, NULL, NULL));
  return sqlite3_hbloom_init(db, error, api);
}
