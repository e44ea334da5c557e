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

int hb_buffer_grow(hb_buffer *buffer, size_t extra) {
  if (extra > SIZE_MAX / 2 - buffer->size) return SQLITE_NOMEM;
  size_t capacity = HB_MAX(buffer->size + extra, buffer->capacity + buffer->capacity / 2 + 64);
  uint8_t *data = sqlite3_realloc64(buffer->data, capacity);
  if (!data) return SQLITE_NOMEM;
  buffer->data = data;
  buffer->capacity = capacity;
  return SQLITE_OK;
}

void hb_buffer_free(hb_buffer *buffer) {
  sqlite3_free(buffer->data);
  *buffer = (hb_buffer){0};
}
