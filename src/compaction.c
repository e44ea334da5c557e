#include "compaction.h"

/* A smaller segment is rewritten even if it overlaps nothing, so that small files are joined. */
#define ADOPTABLE_WEIGHT ((uint64_t)1 << 20)

/* A step reads about this many times its size from each input, however little survives. */
#define READ_FACTOR 2

typedef struct {
  const hb_job *job;
  size_t index;
  hb_family *family;
  const hb_family_options *retention;
  size_t output; /* the inputs follow it */
  size_t inputs;
} merging;

static hb_run *input_run(const merging *m, size_t input) {
  return &m->family->runs[m->output + 1 + input];
}

/* Until the merge ends, the output's garbage is short of the output's own weight. */
static int begin_merge(hb_family *family, hb_run_window window) {
  HB_TRY(hb_family_insert_run(family, window.first));
  hb_run *output = &family->runs[window.first];
  output->inputs = window.count;
  for (hb_run *input = output + 1; input <= output + window.count; input++) {
    output->garbage += input->garbage - (int64_t)hb_run_weight(input);
    input->garbage = 0;
  }
  return SQLITE_OK;
}

static void end_merge(const merging *m) {
  hb_run *output = &m->family->runs[m->output];
  int64_t garbage = output->garbage + (int64_t)hb_run_weight(output);
  output->garbage = m->output ? HB_MAX(garbage, 0) : 0;
  output->inputs = 0;
  bool keep = output->count;
  hb_family_remove_runs(m->family, m->output + keep, m->inputs + !keep);
}

static hb_slice next_row_of(const hb_run *run) {
  hb_slice first = run->segments[0]->record.summary.first_row;
  hb_slice start = hb_buffer_slice(&run->start);
  return hb_key_compare(start, first) > 0 ? start : first;
}

/* The input whose next row is the lowest, leaving out `other`. */
static hb_run *leading_input(const merging *m, const hb_run *other) {
  hb_run *leader = NULL;
  for (size_t i = 0; i < m->inputs; i++) {
    hb_run *run = input_run(m, i);
    if (!run->count || run == other) continue;
    if (!leader || hb_key_compare(next_row_of(run), next_row_of(leader)) < 0) leader = run;
  }
  return leader;
}

static bool can_adopt(const merging *m, const hb_run *leader) {
  const hb_summary *summary = &leader->segments[0]->record.summary;
  const hb_run *second = leading_input(m, leader);
  if (second && hb_key_compare(summary->last_row, next_row_of(second)) >= 0) return false;
  if (m->output == 0 && summary->column_markers + summary->row_markers) return false;
  return summary->weight >= ADOPTABLE_WEIGHT &&
         hb_key_equal(next_row_of(leader), summary->first_row) &&
         summary->min_ts >= hb_expired_below(m->retention, m->job->now);
}

/* Under min_versions, a later delete can make an expired cell the one that must be kept. */
static bool may_expire(const merging *m) {
  if (!m->retention->min_versions) return true;
  for (size_t i = m->output + 1 + m->inputs; i < m->family->count; i++)
    for (size_t j = 0; j < m->family->runs[i].count; j++)
      if (m->family->runs[i].segments[j]->record.summary.column_markers) return false;
  return m->job->memstore_is_empty;
}

static int start_reading(const merging *m, const hb_query *query, hb_merge *merge) {
  hb_merge_input input = {.site = m->job->site,
                          .query = query,
                          .family = m->index,
                          .retention = m->retention,
                          .runs = input_run(m, 0),
                          .run_count = m->inputs,
                          .now = may_expire(m) ? m->job->now : 0,
                          .keep_markers = m->output > 0};
  return hb_merge_start(merge, &input);
}

static hb_slice step_bound(const merging *m, uint64_t step_size) {
  hb_slice bound = hb_key_end;
  for (size_t i = 0; i < m->inputs; i++) {
    const hb_run *run = input_run(m, i);
    size_t next = 0;
    for (uint64_t weight = 0; next < run->count && weight < step_size * READ_FACTOR; next++)
      weight += next ? run->segments[next]->record.summary.weight : 1;
    if (next == run->count) continue;
    hb_slice first = run->segments[next]->record.summary.first_row;
    if (hb_key_compare(first, bound) < 0) bound = first;
  }
  return bound;
}

/* Takes the rows before `row` out of the inputs. */
static int trim_inputs(const merging *m, hb_slice row, uint64_t *removed) {
  for (size_t i = 0; i < m->inputs; i++) {
    hb_run *run = input_run(m, i);
    for (size_t done = hb_run_search(run, row); done > 0; done--) {
      *removed += run->segments[0]->record.seal.size;
      hb_run_remove_first(run);
    }
    run->start.size = 0;
    if (run->count && hb_key_compare(next_row_of(run), row) < 0)
      HB_TRY(hb_buffer_set(&run->start, row));
  }
  return SQLITE_OK;
}

static int rewrite_step(const merging *m, uint64_t step_size, uint64_t *work) {
  hb_run *output = &m->family->runs[m->output];
  size_t count = output->count;
  hb_query query = {0};
  hb_merge merge = {0};
  hb_buffer next = {0};
  hb_range range = {hb_key_first, step_bound(m, step_size)};
  hb_query_reset(&query);
  int rc = hb_keyset_ranges(&query.rows, &range, 1);
  if (rc == SQLITE_OK) rc = start_reading(m, &query, &merge);
  if (rc == SQLITE_OK)
    rc = hb_write_segment(m->job, &merge, (hb_segment_goal){.size = step_size}, output);
  if (rc == SQLITE_OK) rc = hb_buffer_set(&next, merge.at_end ? range.high : merge.found.row);
  bool filled = !merge.at_end;
  hb_merge_free(&merge);
  hb_query_free(&query);
  uint64_t removed = 0;
  if (rc == SQLITE_OK) rc = trim_inputs(m, hb_buffer_slice(&next), &removed);
  hb_buffer_free(&next);
  uint64_t written = output->count > count ? output->segments[count]->record.seal.size : 0;
  *work = filled ? HB_MAX(written, step_size) : HB_MAX(written, removed / 4);
  return rc;
}

static int step(const merging *m, uint64_t step_size, uint64_t *work) {
  hb_run *leader = leading_input(m, NULL);
  *work = 0;
  if (leader && can_adopt(m, leader)) {
    HB_TRY(hb_run_append(&m->family->runs[m->output], leader->segments[0]));
    hb_run_remove_first(leader);
  } else if (leader) {
    HB_TRY(rewrite_step(m, step_size, work));
  }
  if (!leading_input(m, NULL)) end_merge(m);
  return SQLITE_OK;
}

int hb_compact_some(const hb_job *job, size_t index, size_t fan_in, uint64_t step_size,
                    int64_t *budget, bool *changed) {
  hb_family *family = &job->draft->families[index];
  merging m = {job, index, family, &job->draft->options.families[index], 0, 0};
  for (uint64_t size = step_size; *budget > 0;) {
    hb_run_window window = hb_policy_choose(job, index, fan_in);
    if (window.count) HB_TRY(begin_merge(family, window));
    /* The newest merge is the smallest, and so takes runs away soonest. */
    for (m.output = family->count, m.inputs = 0; m.output > 0 && !m.inputs;)
      m.inputs = family->runs[--m.output].inputs;
    if (!m.inputs) break;
    uint64_t work;
    *changed = true;
    HB_TRY(step(&m, size, &work));
    *budget -= (int64_t)work + 1;
    /* A whole step on top of a merge's last one would make this commit twice as slow. */
    if (work) size = HB_MIN(HB_MAX((uint64_t)*budget, step_size / 4 + 1), step_size);
  }
  return SQLITE_OK;
}

int hb_compact_all(const hb_job *job, size_t index, const hb_family_options *retention) {
  hb_family *family = &job->draft->families[index];
  merging m = {job, index, family, retention, 0, family->count};
  if (!m.inputs) return SQLITE_OK;
  HB_TRY(hb_family_insert_run(family, 0));
  hb_query query = {0};
  hb_merge merge = {0};
  hb_query_reset(&query);
  int rc = start_reading(&m, &query, &merge);
  while (rc == SQLITE_OK && !merge.at_end)
    rc = hb_write_segment(job, &merge, (hb_segment_goal){.size = HB_SEGMENT_TARGET}, family->runs);
  hb_merge_free(&merge);
  end_merge(&m);
  return rc;
}
