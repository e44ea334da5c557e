#include "run_writer.h"

#include "segment_writer.h"

#include <unistd.h>

#define CELLS_PER_INTERRUPT_CHECK 8192

/* Lookups pay for every run's false positives, but a small run's bits are cheap. */
#define SMALL_SEGMENT_RATE_DIVISOR 4

static int copy_cells(hb_site *site, hb_merge *merge, hb_segment_goal goal,
                      hb_segment_writer *writer) {
  const hb_found *found = &merge->found;
  const hb_summary *summary = &writer->summary;
  uint64_t next_sample = goal.sampler ? goal.sampler->interval / 2 : UINT64_MAX;
  while (!merge->at_end) {
    if (found->starts_row) {
      if (summary->rows && hb_key_compare(hb_buffer_slice(&writer->row), found->row) >= 0) {
        return hb_fail(&site->error, SQLITE_CORRUPT_VTAB,
                       "a segment of table %s has rows out of order", site->catalog.name);
      }
      if (goal.size && (writer->raw_size + writer->block.size >= goal.size ||
                        hb_row_index_is_full(&writer->row_index)))
        break;
      HB_TRY(hb_segment_writer_row(writer, found->row));
    }
    HB_TRY(hb_segment_writer_cell(writer, found->cell));
    for (; HB_UNLIKELY(summary->weight > next_sample); next_sample += goal.sampler->interval)
      HB_TRY(goal.sampler->visit(goal.sampler->context, found, goal.sampler->interval));
    if (HB_UNLIKELY(summary->cells % CELLS_PER_INTERRUPT_CHECK == 0))
      HB_TRY(hb_catalog_check_interrupt(&site->catalog));
    HB_TRY(hb_merge_next(merge));
  }
  return hb_segment_writer_finish(writer);
}

static int open_written(hb_segment *segment, hb_output *output, const char *path) {
  const hb_seal *seal = &segment->record.seal;
  if (path) return hb_image_open(path, seal, segment->site->mapped, &segment->image);
  uint8_t *memory = output->memory;
  output->memory = NULL;
  return hb_image_adopt(memory, output->memory_size, seal, &segment->image);
}

static int cache_filters(hb_segment *segment) {
  hb_image *image = segment->image;
  for (size_t number = image->tail.data.count; number < image->tail.row_index.first_block;
       number++) {
    hb_block block = {0};
    HB_TRY(hb_image_load_block(image, &segment->site->codec, number, true, &block));
    hb_block_release(&block);
  }
  return SQLITE_OK;
}

static int add_segment(const hb_job *job, hb_segment_writer *writer, hb_file_name name,
                       const char *path, hb_run *run) {
  hb_segment_record record = {writer->summary,
                              name.segment,
                              ++job->draft->segments_made,
                              name.owner,
                              {writer->output.size, writer->tail_size, writer->tail_checksum}};
  hb_segment *segment = hb_segment_new(job->site, &record);
  if (!segment) return SQLITE_NOMEM;
  segment->prepacked = writer->output.prepack.result;
  writer->output.prepack.result = (hb_prepacked){0};
  int rc = open_written(segment, &writer->output, path);
  if (rc == SQLITE_OK && writer->options->cache_on_write) rc = cache_filters(segment);
  if (rc == SQLITE_OK) rc = hb_run_append(run, segment);
  if (rc == SQLITE_OK) segment->unpublished_in = getpid();
  hb_segment_release(segment);
  return rc;
}

static int write_to(const hb_job *job, hb_merge *merge, hb_segment_goal goal, hb_file_name name,
                    const char *path, hb_run *run) {
  hb_site *site = job->site;
  const hb_family_options *options = &job->draft->options.families[merge->found.family];
  double error_rate = (double)options->error_rate * HB_ERROR_RATE_UNIT;
  if (goal.small) error_rate /= SMALL_SEGMENT_RATE_DIVISOR;
  int fd = -1;
  if (path) HB_TRY(hb_directory_create(&site->directory, path, &fd, &site->error));
  sqlite3_free(site->error);
  site->error = NULL;
  hb_segment_writer *writer = hb_segment_writer_new(fd, options, error_rate);
  if (writer) writer->output.will_sync = name.owner;
  if (writer && !name.owner) writer->output.prepack.result.held = &site->prepacked_bytes;
  int rc = writer ? copy_cells(site, merge, goal, writer) : SQLITE_NOMEM;
  if (path) {
    int closed = hb_os_close(fd);
    if (rc == SQLITE_OK) rc = closed;
  }
  if (rc == SQLITE_OK) rc = add_segment(job, writer, name, path, run);
  if (rc != SQLITE_OK && path) {
    if (!site->error) rc = hb_os_fail(&site->error, rc, "write", path);
    hb_os_remove(path);
  }
  hb_segment_writer_free(writer);
  return rc;
}

int hb_write_segment(const hb_job *job, hb_merge *merge, hb_segment_goal goal, hb_run *run) {
  if (merge->at_end) return SQLITE_OK;
  hb_site *site = job->site;
  int64_t storage = job->draft->options.storage;
  hb_file_name name = {.table = site->table_id, .segment = hb_random_id()};
  if (!site->directory.writable || storage == HB_STORAGE_DATABASE)
    return write_to(job, merge, goal, name, NULL, run);
  if (storage == HB_STORAGE_FILES)
    HB_TRY(hb_directory_owner(&site->directory, &name.owner, &site->error));
  char *path = hb_directory_path(&site->directory, name);
  int rc = path ? write_to(job, merge, goal, name, path, run) : SQLITE_NOMEM;
  sqlite3_free(path);
  return rc;
}
