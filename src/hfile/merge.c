#include "hfile/merge.h"

#include "hfile/listing.h"

/* A cursor that leaves the merge keeps its block for the next lookup, up to this many. */
enum { MAX_LOADED = 64 };

/* Other comparators, such as that of hbase:meta, order rows differently. */
static bool has_usual_order(const hb_hfile *file) {
  static const char *const names[] = {
      "org.apache.hadoop.hbase.KeyValue$KVComparator",
      "org.apache.hadoop.hbase.KeyValue$KeyComparator",
      "org.apache.hadoop.hbase.CellComparator",
      "org.apache.hadoop.hbase.CellComparatorImpl",
      "org.apache.hadoop.hbase.InnerStoreCellComparator",
      "org.apache.hudi.io.storage.HoodieHBaseKVComparator",
  };
  for (size_t i = 0; i < HB_COUNT(names); i++) {
    if (strcmp(file->comparator, names[i]) == 0) return true;
  }
  return false;
}

/* A compaction's output names its inputs, which stay beside it until a chore archives them. Reading
 * some of them could bring back cells whose markers the compaction dropped. */
static void mark_superseded(hb_hfile_merge *merge, const hb_hfile *output) {
  hb_slice event;
  if (!hb_hfile_property_find(output, "COMPACTION_EVENT_KEY", &event)) return;
  hb_decoder input = hb_decoder_of(event);
  hb_decode_accept(&input, HB_HFILE_PROTOBUF_MAGIC);
  size_t directory_size = (size_t)(hb_hfile_name(output) - output->path);
  for (hb_field field; hb_decode_field(&input, &field);) {
    for (size_t i = 0; field.id == 1 && i < merge->source_count; i++) {
      const hb_hfile *file = merge->sources[i].cursor.file;
      merge->sources[i].superseded |=
          file != output && strncmp(file->path, output->path, directory_size) == 0 &&
          hb_slice_equal(field.bytes, hb_slice_of_string(file->path + directory_size));
    }
  }
}

static int open_sources(hb_hfile_merge *merge, hb_hfile_context *context,
                        const hb_hfile_listing *listing) {
  merge->sources = hb_zalloc(listing->count * sizeof *merge->sources);
  merge->heap = hb_zalloc(listing->count * sizeof(hb_hfile_source *));
  if (!merge->sources || !merge->heap) return SQLITE_NOMEM;
  for (size_t i = 0; i < listing->count; i++) {
    hb_hfile_source *source = &merge->sources[merge->source_count++];
    HB_TRY(hb_hfile_open(context, listing->paths[i], &source->cursor.file));
    const hb_hfile *file = source->cursor.file;
    if (!has_usual_order(file)) {
      return hb_hfile_fail(file, "its comparator %s is not supported; hfile_cells can read it",
                           file->comparator);
    }
    source->placeholder = (hb_hfile_cell){.key = file->first_key, .sequence = INT64_MAX};
  }
  for (size_t i = 0; i < merge->source_count; i++) {
    mark_superseded(merge, merge->sources[i].cursor.file);
  }
  return SQLITE_OK;
}

int hb_hfile_merge_open(hb_hfile_merge *merge, hb_hfile_context *context, const char *path) {
  hb_hfile_listing listing = {0};
  int rc = hb_hfile_list(path, &listing, &context->error);
  if (rc == SQLITE_OK) rc = open_sources(merge, context, &listing);
  hb_hfile_listing_free(&listing);
  return rc;
}

void hb_hfile_merge_close(hb_hfile_merge *merge) {
  for (size_t i = 0; i < merge->source_count; i++) {
    hb_hfile_cursor_free(&merge->sources[i].cursor);
    hb_hfile_close(merge->sources[i].cursor.file);
  }
  sqlite3_free(merge->sources);
  sqlite3_free((void *)merge->heap);
  *merge = (hb_hfile_merge){0};
}

/* Of equal keys the later write comes first: by the cell's sequence id, then by the file's. */
HB_INLINE bool precedes(const hb_hfile_source *a, const hb_hfile_source *b) {
  int order = hb_hfile_key_compare(&a->head->key, &b->head->key);
  if (order) return order < 0;
  if (a->head->sequence != b->head->sequence) return a->head->sequence > b->head->sequence;
  int64_t a_file = a->cursor.file->sequence;
  int64_t b_file = b->cursor.file->sequence;
  return a_file != b_file ? a_file > b_file : a > b;
}

static void sift_down(hb_hfile_merge *merge) {
  hb_hfile_source **heap = merge->heap;
  hb_hfile_source *source = heap[0];
  size_t at = 0;
  for (size_t child = 1; child < merge->heap_size; at = child, child = 2 * child + 1) {
    if (child + 1 < merge->heap_size && precedes(heap[child + 1], heap[child])) child++;
    if (precedes(source, heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = source;
}

void hb_hfile_merge_add(hb_hfile_merge *merge, hb_hfile_source *source) {
  if (source->superseded) return;
  source->head = &source->placeholder;
  size_t at = merge->heap_size++;
  for (; at && precedes(source, merge->heap[(at - 1) / 2]); at = (at - 1) / 2) {
    merge->heap[at] = merge->heap[(at - 1) / 2];
  }
  merge->heap[at] = source;
}

static void leave(hb_hfile_merge *merge, hb_hfile_source *source) {
  source->head = NULL;
  if (merge->loaded > MAX_LOADED && source->cursor.block.memory.data) {
    hb_hfile_cursor_free(&source->cursor);
    merge->loaded--;
  }
}

void hb_hfile_merge_clear(hb_hfile_merge *merge) {
  while (merge->heap_size) {
    leave(merge, merge->heap[--merge->heap_size]);
  }
}

/* Restores the heap after its top cursor has moved. */
HB_INLINE void top_moved(hb_hfile_merge *merge) {
  hb_hfile_source *top = merge->heap[0];
  if (HB_UNLIKELY(!top->cursor.valid)) {
    leave(merge, top);
    merge->heap[0] = merge->heap[--merge->heap_size];
  }
  if (merge->heap_size > 1) sift_down(merge);
}

/* With a NULL key, only replaces the placeholders that are at the top. */
int hb_hfile_merge_seek(hb_hfile_merge *merge, const hb_hfile_key *key) {
  while (merge->heap_size) {
    hb_hfile_source *top = merge->heap[0];
    bool behind = key && hb_hfile_key_compare(&top->head->key, key) < 0;
    if (!behind && top->head != &top->placeholder) break;
    if (!top->cursor.block.memory.data) merge->loaded++;
    HB_TRY(hb_hfile_cursor_seek(&top->cursor, behind ? key : NULL));
    top->head = &top->cursor.decoder.cell;
    top_moved(merge);
  }
  return SQLITE_OK;
}

int hb_hfile_merge_next(hb_hfile_merge *merge) {
  HB_TRY(hb_hfile_cursor_next(&merge->heap[0]->cursor));
  top_moved(merge);
  const hb_hfile_source *top = hb_hfile_merge_top(merge);
  return HB_UNLIKELY(top && top->head == &top->placeholder) ? hb_hfile_merge_seek(merge, NULL)
                                                            : SQLITE_OK;
}
