#include "output.h"

#include "bloom.h"
#include "os.h"

/* Whole, aligned writes of this size let the kernel cache the file in huge pages. */
#define WRITE_SIZE ((size_t)2 << 20)
_Static_assert(WRITE_SIZE == HB_PACKER_SLOTS * HB_MIRROR_PART, "a write is offered whole");

static int drain_to_memory(hb_output *output) {
  size_t used = output->size - output->pending.size;
  if (output->size > output->memory_size) {
    size_t size = used ? output->size * 4 : output->size; /* untouched pages cost nothing */
    uint8_t *memory;
    HB_TRY(hb_os_map_anonymous(size, &memory));
    if (used) memcpy(memory, output->memory, used);
    hb_os_unmap(output->memory, output->memory_size);
    output->memory = memory;
    output->memory_size = size;
  }
  memcpy(output->memory + used, output->pending.data, output->pending.size);
  return SQLITE_OK;
}

static int drain(hb_output *output) {
  if (!output->pending.size) return SQLITE_OK;
  HB_TRY(output->fd < 0 ? drain_to_memory(output)
                        : hb_os_write(output->fd, output->pending.data, output->pending.size));
  if (output->will_sync) hb_os_start_writeback(output->fd);
  output->pending.size = 0;
  return SQLITE_OK;
}

static int drain_full(hb_output *output) {
  hb_buffer full = output->pending;
  HB_TRY(hb_prepack_settle(&output->prepack));
  HB_TRY(hb_prepack_offer(&output->prepack, output->size - full.size, hb_buffer_slice(&full)));
  HB_TRY(drain(output));
  if (!output->prepack.started) return SQLITE_OK;
  full.size = 0;
  output->pending = output->offered;
  output->offered = full;
  return SQLITE_OK;
}

int hb_output_finish(hb_output *output) {
  HB_TRY(drain(output));
  return hb_prepack_settle(&output->prepack);
}

int hb_output_write(hb_output *output, hb_slice bytes) {
  while (bytes.size) {
    size_t size = HB_MIN(bytes.size, WRITE_SIZE - output->pending.size);
    if (output->pending.size > WRITE_SIZE / 16)
      HB_TRY(hb_buffer_reserve(&output->pending, WRITE_SIZE - output->pending.size));
    HB_TRY(hb_buffer_append(&output->pending, bytes.data, size));
    output->size += size;
    bytes = hb_key_after(bytes, size);
    if (output->pending.size == WRITE_SIZE) HB_TRY(drain_full(output));
  }
  return SQLITE_OK;
}

int hb_output_block(hb_output *output, hb_slice stored, size_t size, size_t alignment,
                    hb_buffer *table) {
  static const uint8_t zeroes[HB_BLOOM_LINE];
  HB_TRY(hb_output_write(output, (hb_slice){zeroes, (0 - output->size) % alignment}));
  hb_block_entry entry = {output->size, (uint32_t)stored.size, (uint32_t)size,
                          hb_checksum(stored, 0)};
  HB_TRY(hb_buffer_append(table, &entry, sizeof entry));
  return hb_output_write(output, stored);
}

void hb_output_free(hb_output *output) {
  hb_prepack_stop(&output->prepack);
  hb_prepacked_free(&output->prepack.result);
  hb_os_unmap(output->memory, output->memory_size);
  hb_buffer_free(&output->pending);
  hb_buffer_free(&output->offered);
}
