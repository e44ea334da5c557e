#include "version.h"

#include <stdlib.h>

hb_version *hb_version_new(const hb_options *options) {
  hb_version *version = hb_zalloc(sizeof *version);
  if (!version) return NULL;
  version->references = 1;
  version->families = hb_zalloc(options->family_count * sizeof *version->families);
  if (version->families && hb_options_copy(&version->options, options) == SQLITE_OK) return version;
  sqlite3_free(version->families);
  sqlite3_free(version);
  return NULL;
}

static int copy_runs(hb_family *copy, const hb_family *family) {
  for (size_t i = 0; i < family->count; i++) {
    const hb_run *run = &family->runs[i];
    HB_TRY(hb_family_insert_run(copy, i));
    copy->runs[i].inputs = run->inputs;
    copy->runs[i].garbage = run->garbage;
    if (run->start.size) HB_TRY(hb_buffer_set(&copy->runs[i].start, hb_buffer_slice(&run->start)));
    for (size_t j = 0; j < run->count; j++)
      HB_TRY(hb_run_append(&copy->runs[i], run->segments[j]));
  }
  return SQLITE_OK;
}

hb_version *hb_version_draft(const hb_version *version, const hb_options *options) {
  hb_version *draft = hb_version_new(options);
  if (!draft) return NULL;
  draft->log_seed = version->log_seed;
  draft->segments_made = version->segments_made;
  for (size_t i = 0; i < version->options.family_count; i++) {
    if (copy_runs(&draft->families[i], &version->families[i]) != SQLITE_OK) {
      hb_version_release(draft);
      return NULL;
    }
  }
  return draft;
}

static void order_by_name(hb_version *draft) {
  const hb_family_options *options = draft->options.families;
  for (size_t i = 0; i < draft->options.family_count; i++) {
    size_t place = i;
    for (; place > 0; place--) {
      size_t previous = draft->families[place - 1].by_name;
      if (strcmp(options[previous].name, options[i].name) < 0) break;
      draft->families[place].by_name = previous;
    }
    draft->families[place].by_name = i;
  }
}

void hb_version_finish(hb_version *draft) {
  order_by_name(draft);
  for (size_t i = 0; i < draft->options.family_count; i++) {
    draft->families[i].max_ts = -1;
    draft->expires |= draft->options.families[i].ttl != HB_UNLIMITED;
    draft->keeps_history |= draft->options.families[i].versions > 1;
  }
  hb_segment_walk walk = {.version = draft};
  for (const hb_segment *segment; (segment = hb_segment_walk_next(&walk));) {
    hb_family *family = &draft->families[walk.family];
    family->max_ts = HB_MAX(family->max_ts, segment->record.summary.max_ts);
    draft->spellings |= segment->record.summary.spellings;
    draft->entries += segment->record.summary.cells;
  }
}

static void free_family(hb_family *family) {
  hb_family_remove_runs(family, 0, family->count);
  sqlite3_free(family->runs);
  for (size_t i = 0; i < HB_COUNT(family->routers); i++)
    hb_router_free(&family->routers[i]);
}

void hb_version_release(hb_version *version) {
  if (!version || --version->references) return;
  for (size_t i = 0; i < version->options.family_count; i++)
    free_family(&version->families[i]);
  hb_options_free(&version->options);
  hb_buffer_free(&version->retired);
  sqlite3_free(version->families);
  sqlite3_free(version);
}

void hb_version_remove_family(hb_version *draft, size_t family) {
  hb_family_options *options = &draft->options.families[family];
  size_t later = --draft->options.family_count - family;
  free_family(&draft->families[family]);
  memmove(&draft->families[family], &draft->families[family + 1], later * sizeof(hb_family));
  memmove(options, options + 1, later * sizeof *options);
}

int hb_family_insert_run(hb_family *family, size_t index) {
  HB_TRY(hb_array_reserve(&family->runs, &family->capacity, family->count + 1, sizeof(hb_run)));
  hb_run *run = &family->runs[index];
  memmove(run + 1, run, (family->count++ - index) * sizeof *run);
  *run = (hb_run){0};
  return SQLITE_OK;
}

void hb_family_remove_runs(hb_family *family, size_t index, size_t count) {
  if (!count) return;
  hb_run *runs = &family->runs[index];
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < runs[i].count; j++)
      hb_segment_release(runs[i].segments[j]);
    sqlite3_free(runs[i].segments);
    hb_buffer_free(&runs[i].start);
  }
  family->count -= count;
  memmove(runs, runs + count, (family->count - index) * sizeof *runs);
}

int hb_run_append(hb_run *run, hb_segment *segment) {
  HB_TRY(hb_array_reserve(&run->segments, &run->capacity, run->count + 1, sizeof(hb_segment *)));
  run->segments[run->count++] = segment;
  segment->references++;
  return SQLITE_OK;
}

void hb_run_remove_first(hb_run *run) {
  hb_segment_release(run->segments[0]);
  memmove(run->segments, run->segments + 1, --run->count * sizeof(hb_segment *));
}

uint64_t hb_run_weight(const hb_run *run) {
  uint64_t weight = 0;
  for (size_t i = 0; i < run->count; i++)
    weight += run->segments[i]->record.summary.weight;
  return weight;
}

size_t hb_run_search(const hb_run *run, hb_slice row) {
  size_t low = 0;
  for (size_t high = run->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (hb_key_compare(run->segments[middle]->record.summary.last_row, row) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

hb_segment *hb_run_segment_for(const hb_run *run, hb_slice row) {
  size_t index = hb_run_search(run, row);
  if (index == run->count || hb_key_compare(row, hb_buffer_slice(&run->start)) < 0) return NULL;
  hb_segment *segment = run->segments[index];
  return hb_key_compare(row, segment->record.summary.first_row) < 0 ? NULL : segment;
}

hb_segment *hb_segment_walk_next(hb_segment_walk *walk) {
  for (; walk->family < walk->version->options.family_count; walk->family++, walk->run = 0) {
    const hb_family *family = &walk->version->families[walk->family];
    for (; walk->run < family->count; walk->run++, walk->next = 0)
      if (walk->next < family->runs[walk->run].count)
        return family->runs[walk->run].segments[walk->next++];
  }
  return NULL;
}

static int compare_id(const void *id, const void *element) {
  uint64_t a = *(const uint64_t *)id;
  uint64_t b = (*(hb_segment *const *)element)->record.id;
  return (a > b) - (a < b);
}

static int compare_segments(const void *a, const void *b) {
  return compare_id(&(*(hb_segment *const *)a)->record.id, b);
}

int hb_segment_set_init(hb_segment_set *set, const hb_version *version) {
  *set = (hb_segment_set){0};
  size_t capacity = 0;
  hb_segment_walk walk = {.version = version};
  for (hb_segment *segment; version && (segment = hb_segment_walk_next(&walk));) {
    HB_TRY(hb_array_reserve(&set->segments, &capacity, set->count + 1, sizeof(hb_segment *)));
    set->segments[set->count++] = segment;
  }
  if (set->count) qsort(set->segments, set->count, sizeof(hb_segment *), compare_segments);
  return SQLITE_OK;
}

hb_segment *hb_segment_set_find(const hb_segment_set *set, uint64_t id) {
  if (!set->count) return NULL;
  hb_segment **found = bsearch(&id, set->segments, set->count, sizeof(hb_segment *), compare_id);
  return found ? *found : NULL;
}
