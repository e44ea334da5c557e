#include "policy.h"

/* A run joins a merge if it is at most this many times the newer runs in it together. Against tiers
 * of a fixed width, that leaves a third fewer runs to read for an eighth more writing. */
#define SIZE_RATIO 1.5

/* Everything is merged once one part in this many is thought to be obsolete. */
#define GARBAGE_SHARE 4

/* Less than this is not worth a merge, nor fewer markers a flush. */
#define LEAST_GARBAGE (64 << 10)
#define LEAST_MARKERS 1024

/* Assumes that timestamps are spread evenly over a segment's range. */
static double expired_weight(const hb_run *run, int64_t expired_below) {
  double weight = 0;
  for (size_t i = 0; i < run->count; i++) {
    const hb_summary *summary = &run->segments[i]->record.summary;
    if (summary->min_ts >= expired_below) continue;
    double span = (double)summary->max_ts - (double)summary->min_ts + 1;
    double share = (double)(expired_below - summary->min_ts) / HB_MAX(span, 1);
    weight += HB_MIN(share, 1) * (double)summary->weight;
  }
  return weight;
}

static bool is_wasteful(const hb_job *job, size_t index) {
  const hb_family *family = &job->draft->families[index];
  const hb_family_options *options = &job->draft->options.families[index];
  int64_t expired_below = options->min_versions ? 0 : hb_expired_below(options, job->now);
  double total = 0;
  double garbage = 0;
  for (size_t i = 0; i < family->count; i++) {
    total += (double)hb_run_weight(&family->runs[i]);
    garbage += (double)HB_MAX(family->runs[i].garbage, 0);
    garbage += expired_weight(&family->runs[i], expired_below);
  }
  return garbage * GARBAGE_SHARE > total &&
         garbage > (double)HB_MIN(job->draft->options.flush_size / 2, LEAST_GARBAGE);
}

/* A third of the entries are markers once half of the cells have been deleted. */
bool hb_policy_has_many_deletes(const hb_version *version, const hb_memstore *memstore) {
  if (memstore->markers < LEAST_MARKERS || !version->options.auto_compact) return false;
  return memstore->markers * 3 > version->entries + memstore->count;
}

bool hb_policy_is_behind(const hb_family *family) {
  /* A merge's garbage is short of the weight that its output and inputs have now. */
  int64_t total = 0;
  int64_t garbage = 0;
  size_t merging_end = 0;
  for (size_t i = 0; i < family->count; i++) {
    const hb_run *run = &family->runs[i];
    int64_t weight = (int64_t)hb_run_weight(run);
    if (run->inputs) merging_end = i + 1 + run->inputs;
    total += weight;
    garbage += run->garbage + (i < merging_end ? weight : 0);
  }
  return merging_end && garbage * GARBAGE_SHARE > total;
}

/* The newest tier of `fan_in` runs or more among those from `first` to before `end`. */
static hb_run_window find_tier(const hb_family *family, size_t first, size_t end, size_t fan_in) {
  for (; end - first >= fan_in; end--) {
    size_t start = end - 1;
    uint64_t together = hb_run_weight(&family->runs[start]);
    for (; start > first; start--) {
      uint64_t weight = hb_run_weight(&family->runs[start - 1]);
      if ((double)weight > (double)together * SIZE_RATIO) break;
      together += weight;
    }
    if (end - start >= fan_in) return (hb_run_window){start, end - start};
  }
  return (hb_run_window){0, 0};
}

hb_run_window hb_policy_choose(const hb_job *job, size_t index, size_t fan_in) {
  const hb_family *family = &job->draft->families[index];
  hb_run_window chosen = {0, 0};
  size_t idle_from = 0;
  for (size_t i = 0; i <= family->count; i++) {
    if (i < family->count && !family->runs[i].inputs) continue;
    hb_run_window tier = find_tier(family, idle_from, i, fan_in);
    if (tier.count) chosen = tier;
    if (i == family->count) break;
    i += family->runs[i].inputs;
    idle_from = i + 1;
  }
  if (!family->count || family->runs[0].inputs || !is_wasteful(job, index)) return chosen;
  /* The merge of everything waits for the others to finish. */
  return (hb_run_window){0, idle_from ? 0 : family->count};
}
