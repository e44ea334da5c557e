/* What every file needs: SQLite's result codes and allocator, byte strings and error messages. */
#ifndef HB_BASE_H
#define HB_BASE_H

#include <sqlite3ext.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

SQLITE_EXTENSION_INIT3

#define HB_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HB_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HB_INLINE static inline __attribute__((always_inline))
/* Keeps a less common path from weighing on its caller. */
#define HB_OUTLINE static __attribute__((noinline))
#define HB_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Returns the result of `call` from the enclosing function unless it is SQLITE_OK. */
#define HB_TRY(call)                                                                               \
  do {                                                                                             \
    int hb_try_rc = (call);                                                                        \
    if (HB_UNLIKELY(hb_try_rc != SQLITE_OK)) return hb_try_rc;                                     \
  } while (0)

/* Borrowed bytes. */
typedef struct {
  const uint8_t *data;
  size_t size;
} hb_slice;

/* Keys and blocks are followed by this many readable bytes, so that they can be loaded a word at a
 * time and a header can be decoded before its bounds are checked. */
#define HB_PADDING 32

/* Owned, growable, padded bytes. All zeroes is an empty buffer. */
typedef struct {
  uint8_t *data;
  size_t size;
  size_t capacity;
} hb_buffer;

/* Zeroed memory from SQLite's allocator, or NULL. Release it with sqlite3_free. */
void *hb_zalloc(size_t size);

/* Replaces *message, which its owner releases with sqlite3_free, and returns `rc`. The format is
 * sqlite3_mprintf's. */
int hb_fail(char **message, int rc, const char *format, ...);

/* As hb_fail, for a message built in pieces; finishes `text`. */
int hb_fail_with(char **message, int rc, sqlite3_str *text);

/* Makes room for `count` items in the array *items, which holds *capacity; new room is zeroed. */
int hb_array_reserve(void *items, size_t *capacity, size_t count, size_t item_size);

int hb_buffer_grow(hb_buffer *buffer, size_t extra);
void hb_buffer_free(hb_buffer *buffer);

/* Makes room for `extra` bytes after the current contents. */
static inline int hb_buffer_reserve(hb_buffer *buffer, size_t extra) {
  if (buffer->data && extra <= buffer->capacity - buffer->size) return SQLITE_OK;
  return hb_buffer_grow(buffer, extra);
}

static inline int hb_buffer_append(hb_buffer *buffer, const void *data, size_t size) {
  HB_TRY(hb_buffer_reserve(buffer, size));
  if (size) memcpy(buffer->data + buffer->size, data, size);
  buffer->size += size;
  return SQLITE_OK;
}

static inline int hb_buffer_set(hb_buffer *buffer, hb_slice bytes) {
  buffer->size = 0;
  return hb_buffer_append(buffer, bytes.data, bytes.size);
}

static inline hb_slice hb_buffer_slice(const hb_buffer *buffer) {
  return (hb_slice){buffer->data, buffer->size};
}

static inline bool hb_slice_equal(hb_slice a, hb_slice b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Unsigned byte order; a prefix sorts first. */
static inline int hb_slice_compare(hb_slice a, hb_slice b) {
  size_t shared = HB_MIN(a.size, b.size);
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

#endif
