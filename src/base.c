#include "base.h"

#include <stdarg.h>

void *hb_zalloc(size_t size) {
  void *memory = sqlite3_malloc64(size ? size : 1);
  if (memory) memset(memory, 0, size);
  return memory;
}

int hb_fail(char **message, int rc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sqlite3_vmprintf(format, arguments);
  va_end(arguments);
  sqlite3_free(*message);
  *message = text;
  return text ? rc : SQLITE_NOMEM;
}

int hb_fail_with(char **message, int rc, sqlite3_str *text) {
  sqlite3_free(*message);
  *message = sqlite3_str_finish(text);
  return *message ? rc : SQLITE_NOMEM;
}

int hb_array_reserve(void *items, size_t *capacity, size_t count, size_t item_size) {
  if (count <= *capacity) return SQLITE_OK;
  size_t grown = HB_MAX(count, *capacity + *capacity / 2);
  uint8_t *array;
  memcpy(&array, items, sizeof array);
  array = sqlite3_realloc64(array, (sqlite3_uint64)grown * item_size);
  if (!array) return SQLITE_NOMEM;
  memset(array + *capacity * item_size, 0, (grown - *capacity) * item_size);
  memcpy(items, &array, sizeof array);
  *capacity = grown;
  return SQLITE_OK;
}

int hb_buffer_grow(hb_buffer *buffer, size_t extra) {
  if (extra > SIZE_MAX / 2 - buffer->size) return SQLITE_NOMEM;
  size_t capacity = HB_MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2 + 64);
  uint8_t *data = sqlite3_realloc64(buffer->data, capacity + HB_PADDING);
  if (!data) return SQLITE_NOMEM;
  buffer->data = data;
  buffer->capacity = capacity;
  return SQLITE_OK;
}

void hb_buffer_free(hb_buffer *buffer) {
  sqlite3_free(buffer->data);
  *buffer = (hb_buffer){0};
}
