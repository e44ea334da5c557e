#include "commands.h"

#include "compaction.h"
#include "flush.h"

#define NO_FAMILY (SIZE_MAX - 1)

/* Writes pay for compacting this many times their size, and for more while runs pile up. */
#define BASE_PACE 4
#define RUNS_PER_EXTRA_PACE 10

/* A commit pays once this much is owed, so that the one that flushes is not left with it all. */
#define INSTALMENT (HB_SEGMENT_TARGET / 2)

/* A merge holds its inputs and its output at once, so it hurries while much is obsolete. A
 * family that only grows will soon need that room anyway. */
#define CATCH_UP_STEPS 4

/* A job on a draft. Its reads are not the user's, so the counters are put back after it. */
typedef struct {
  hb_job job;
  hb_store *store;
  hb_counters counters;
  hb_memstore *emptied; /* replaces the memstore, if the job flushed it */
  bool changed;
} maintenance;

static int begin(maintenance *m, hb_store *store, const hb_options *options) {
  *m = (maintenance){
      .job = {.site = &store->site, .memstore_is_empty = !store->state.memstore->bytes},
      .store = store,
      .counters = store->site.counters,
      .changed = true};
  store->site.maintaining = true;
  HB_TRY(hb_store_clock(store, &m->job.now));
  m->job.draft = hb_version_draft(store->state.version, options);
  return m->job.draft ? SQLITE_OK : SQLITE_NOMEM;
}

/* Installs the draft if `rc` is SQLITE_OK, and returns `rc`. */
static int finish(maintenance *m, int rc) {
  hb_state *state = &m->store->state;
  m->store->site.counters = m->counters;
  m->store->site.maintaining = false;
  if (rc != SQLITE_OK || !m->changed) {
    hb_version_release(m->job.draft);
    hb_memstore_release(m->emptied);
    return rc;
  }
  hb_store_install(m->store, m->job.draft);
  if (m->emptied) {
    hb_memstore_release(state->memstore);
    state->memstore = m->emptied;
    state->logged = 0;
  }
  return SQLITE_OK;
}

/* The memstore's cells of the `discarded` family, or of all, are not written. */
static int flush_memstore(maintenance *m, size_t discarded) {
  hb_memstore *memstore = m->store->state.memstore;
  if (!memstore->bytes) return SQLITE_OK;
  for (size_t i = 0; discarded != HB_ALL_FAMILIES && i < m->job.draft->options.family_count; i++)
    if (i != discarded) HB_TRY(hb_flush_family(&m->job, memstore, i));
  m->job.draft->log_seed = hb_random_id();
  m->job.memstore_is_empty = true;
  m->emptied = hb_memstore_new();
  return m->emptied ? SQLITE_OK : SQLITE_NOMEM;
}

static int pay(maintenance *m, size_t index, size_t written) {
  size_t pace = BASE_PACE + m->job.draft->families[index].count / RUNS_PER_EXTRA_PACE;
  int64_t budget = (int64_t)(written * pace);
  uint64_t step_size = HB_MIN(HB_MAX((uint64_t)budget, INSTALMENT), HB_SEGMENT_TARGET);
  return hb_compact_some(&m->job, index, HB_FAN_IN, step_size, &budget, &m->changed);
}

static int pay_for_flush(maintenance *m, size_t unpaid) {
  const hb_version *draft = m->job.draft;
  for (size_t i = 0; i < draft->options.family_count; i++) {
    const hb_family *family = &draft->families[i];
    bool only_grows = draft->options.families[i].ttl == HB_UNLIMITED &&
                      !(family->count && family->runs[family->count - 1].garbage);
    HB_TRY(pay(m, i, unpaid));
    for (int extra = 0; extra < CATCH_UP_STEPS && !only_grows && hb_policy_is_behind(family);
         extra++) {
      int64_t budget = 1;
      HB_TRY(hb_compact_some(&m->job, i, HB_FAN_IN, HB_SEGMENT_TARGET, &budget, &m->changed));
    }
  }
  return SQLITE_OK;
}

int hb_store_flush(hb_store *store) {
  const hb_memstore *memstore = store->state.memstore;
  if (!memstore->bytes) return SQLITE_OK;
  size_t bytes = HB_MAX(memstore->bytes, (size_t)hb_store_options(store)->flush_size);
  size_t unpaid = bytes - HB_MIN(memstore->paid, bytes - 1);
  maintenance m;
  int rc = begin(&m, store, hb_store_options(store));
  if (rc == SQLITE_OK) rc = flush_memstore(&m, NO_FAMILY);
  if (rc == SQLITE_OK && hb_store_options(store)->auto_compact) rc = pay_for_flush(&m, unpaid);
  return finish(&m, rc);
}

static int pay_instalment(hb_store *store) {
  hb_memstore *memstore = store->state.memstore;
  const hb_options *options = hb_store_options(store);
  if (!options->auto_compact || memstore->bytes < memstore->paid + INSTALMENT / BASE_PACE)
    return SQLITE_OK;
  maintenance m;
  int rc = begin(&m, store, options);
  m.changed = false;
  for (size_t i = 0; rc == SQLITE_OK && i < options->family_count; i++)
    rc = pay(&m, i, memstore->bytes - memstore->paid);
  memstore->paid = memstore->bytes;
  return finish(&m, rc);
}

int hb_store_maintain(hb_store *store) {
  const hb_state *state = &store->state;
  bool due = state->memstore->bytes >= (size_t)hb_store_options(store)->flush_size ||
             hb_policy_has_many_deletes(state->version, state->memstore);
  return due ? hb_store_flush(store) : pay_instalment(store);
}

static int compact(hb_store *store, bool only_expiring) {
  const hb_options *options = hb_store_options(store);
  maintenance m;
  int rc = begin(&m, store, options);
  if (rc == SQLITE_OK) rc = flush_memstore(&m, NO_FAMILY);
  for (size_t i = 0; rc == SQLITE_OK && i < options->family_count; i++)
    if (!only_expiring || options->families[i].ttl != HB_UNLIMITED)
      rc = hb_compact_all(&m.job, i, &options->families[i]);
  return finish(&m, rc);
}

int hb_store_compact(hb_store *store) {
  store->sweep_due = true;
  return compact(store, false);
}

int hb_store_turn_clock_back(hb_store *store, int64_t now) {
  HB_TRY(compact(store, true));
  store->state.clock = now;
  return SQLITE_OK;
}

int hb_store_merge(hb_store *store, int64_t bytes) {
  maintenance m;
  int rc = begin(&m, store, hb_store_options(store));
  m.changed = false;
  uint64_t step_size = HB_MIN((uint64_t)bytes, HB_SEGMENT_TARGET);
  for (size_t i = 0; rc == SQLITE_OK && i < hb_store_options(store)->family_count; i++)
    rc = hb_compact_some(&m.job, i, 2, step_size, &bytes, &m.changed);
  return finish(&m, rc);
}

/* Dead cells linger in segments, and looser rules would revive them. Fewer versions need a rewrite
 * too: a partial merge would drop a version that was live when a later delete uncovered it. */
static bool needs_rewrite(const hb_options *old, const hb_options *new, size_t index) {
  const hb_family_options *was = &old->families[index];
  const hb_family_options *is = &new->families[index];
  bool loosened =
      is->ttl > was->ttl || (is->min_versions > was->min_versions && was->ttl != HB_UNLIMITED);
  return loosened || is->versions != was->versions || new->storage != old->storage;
}

static int apply_options(hb_store *store, const hb_options *new) {
  const hb_options *old = hb_store_options(store);
  if (new->row_type != old->row_type) {
    return hb_fail(&store->site.error, SQLITE_ERROR,
                   "row_type cannot be altered: copy the cells into a new table");
  }
  bool rewrites = false;
  for (size_t i = 0; i < old->family_count; i++)
    rewrites |= needs_rewrite(old, new, i);
  maintenance m;
  int rc = begin(&m, store, new);
  if (rc != SQLITE_OK) return finish(&m, rc);
  if (rewrites) {
    /* The memstore was written under the old retention, as the segments were. */
    hb_family_options *families = m.job.draft->options.families;
    memcpy(families, old->families, old->family_count * sizeof *families);
    rc = flush_memstore(&m, NO_FAMILY);
    memcpy(families, new->families, old->family_count * sizeof *families);
  }
  for (size_t i = 0; rc == SQLITE_OK && i < old->family_count; i++)
    if (needs_rewrite(old, new, i)) rc = hb_compact_all(&m.job, i, &old->families[i]);
  HB_TRY(finish(&m, rc));
  if (!store->state.version->expires) store->state.clock = 0;
  return hb_store_clock(store, &m.job.now);
}

/* A shorter ttl must count from the present, not from a later time that the table once saw. */
static int follow_clock_back(hb_store *store) {
  int64_t now;
  HB_TRY(hb_catalog_now(&store->site.catalog, &now));
  return now < store->state.clock ? hb_store_turn_clock_back(store, now) : SQLITE_OK;
}

int hb_store_alter(hb_store *store, const char *text) {
  hb_options options;
  int rc = hb_options_copy(&options, hb_store_options(store));
  if (rc == SQLITE_OK) rc = hb_options_parse(&options, text, &store->site.error);
  if (rc == SQLITE_OK) rc = follow_clock_back(store);
  if (rc == SQLITE_OK) rc = apply_options(store, &options);
  hb_options_free(&options);
  return rc;
}

static int empty_family(maintenance *m, hb_store *store, size_t index) {
  HB_TRY(begin(m, store, hb_store_options(store)));
  HB_TRY(flush_memstore(m, index));
  for (size_t i = 0; i < m->job.draft->options.family_count; i++) {
    hb_family *family = &m->job.draft->families[i];
    if (i == index || index == HB_ALL_FAMILIES) hb_family_remove_runs(family, 0, family->count);
  }
  return SQLITE_OK;
}

int hb_store_truncate(hb_store *store, size_t family) {
  maintenance m;
  int rc = empty_family(&m, store, family);
  return finish(&m, rc);
}

int hb_store_drop_family(hb_store *store, size_t family) {
  if (hb_store_options(store)->family_count == 1) {
    return hb_fail(&store->site.error, SQLITE_ERROR,
                   "cannot drop the only family: use 'truncate' to empty it");
  }
  maintenance m;
  int rc = empty_family(&m, store, family);
  if (rc == SQLITE_OK) hb_version_remove_family(m.job.draft, family);
  return finish(&m, rc);
}
