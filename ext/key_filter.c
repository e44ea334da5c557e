/* The run-time half of key_plan.h: from xFilter's arguments to a keyset. */
#include "key_plan.h"
#include "spelling.h"
#include "values.h"

#include <math.h>

typedef struct {
  hb_key_kind kind;
  hb_store *store;
  hb_keyset *set;
  hb_buffer numbers; /* doubles whose odd spellings are still to be found */
} gathering;

/* Whether the column may hold keys of this spelling. */
static bool may_hold(hb_key_kind kind, const hb_store *store, unsigned spelling) {
  if (kind == HB_QUALIFIERS) spelling <<= HB_QUALIFIER_SPELLING_SHIFT;
  return kind == HB_FAMILIES || hb_store_spellings(store) & spelling;
}

HB_INLINE int append_key(const hb_store *store, hb_buffer *key, sqlite3_value *value, int type) {
  hb_slice bytes;
  HB_TRY(hb_value_content(store, value, type, &bytes));
  return type == SQLITE_BLOB ? hb_key_append_blob(key, bytes) : hb_key_append_text(key, bytes);
}

static int add_number_texts(gathering *g, sqlite3_value *value, int type) {
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  if (number.type == SQLITE_INTEGER) {
    char text[24];
    sqlite3_snprintf(sizeof text, text, "%lld", (long long)number.integer);
    HB_TRY(hb_keyset_add_point(g->set, (hb_slice){(const uint8_t *)text, strlen(text)}));
  }
  if (type == SQLITE_FLOAT) {
    sqlite3_value *copy = sqlite3_value_dup(value); /* the original must stay a plain number */
    int rc = copy ? append_key(g->store, &g->set->bytes, copy, type) : SQLITE_NOMEM;
    sqlite3_value_free(copy);
    HB_TRY(rc);
    HB_TRY(hb_keyset_commit_point(g->set));
  }
  if (!may_hold(g->kind, g->store, HB_SPELLS_ODDLY)) return SQLITE_OK;
  return hb_buffer_append(&g->numbers, &number.real, sizeof number.real);
}

HB_INLINE int add_operand(gathering *g, sqlite3_value *value) {
  if (g->kind == HB_INTEGER_ROWS) {
    /* SQLite does not recheck this equality, so its own reading of text must decide. */
    sqlite3_value_numeric_type(value);
    hb_number number;
    HB_TRY(hb_value_number(value, &number));
    if (number.type != SQLITE_INTEGER) return SQLITE_OK;
    HB_TRY(hb_key_append_integer(&g->set->bytes, number.integer));
    return hb_keyset_commit_point(g->set);
  }
  int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return SQLITE_OK;
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) return add_number_texts(g, value, type);
  HB_TRY(append_key(g->store, &g->set->bytes, value, type));
  return hb_keyset_commit_point(g->set);
}

static int add_list(gathering *g, sqlite3_value *list) {
  sqlite3_value *value;
  int rc = sqlite3_vtab_in_first(list, &value);
  for (; rc == SQLITE_OK; rc = sqlite3_vtab_in_next(list, &value))
    HB_TRY(add_operand(g, value));
  return rc == SQLITE_DONE ? SQLITE_OK : rc;
}

HB_OUTLINE int apply_points(const hb_key_plan *plan, hb_store *store, sqlite3_value *operand,
                            hb_keyset *set) {
  gathering g = {plan->kind, store, set, {0}};
  hb_keyset_begin_points(set);
  int rc = plan->is_list ? add_list(&g, operand) : add_operand(&g, operand);
  size_t numbers = g.numbers.size / sizeof(double);
  if (rc == SQLITE_OK && numbers && g.kind == HB_TEXT_ROWS)
    rc = hb_store_add_odd_spellings(store, (double *)g.numbers.data, numbers, set);
  if (rc == SQLITE_OK) hb_keyset_finish_points(set);
  if (numbers && g.kind != HB_TEXT_ROWS) hb_keyset_everything(set);
  if (g.numbers.data) hb_buffer_free(&g.numbers);
  return rc;
}

/* Builds one range from up to three constraints. */
typedef struct {
  hb_range range;
  hb_buffer low, high, prefix, past_prefix;
} narrowing;

static void raise_low(narrowing *n, hb_slice low) {
  if (hb_slice_compare(low, n->range.low) > 0) n->range.low = low;
}

static void lower_high(narrowing *n, hb_slice high) {
  if (hb_slice_compare(high, n->range.high) < 0) n->range.high = high;
}

/* A real is rounded outward, and SQLite's own check takes care of the edge. */
static int narrow_by_integer(narrowing *n, sqlite3_value *value, bool is_low, bool successor) {
  hb_number number;
  HB_TRY(hb_value_number(value, &number));
  if (number.type == SQLITE_FLOAT && fabs(number.real) < 0x1p62) {
    number.integer = (int64_t)floor(number.real);
    successor = true;
  } else if (number.type != SQLITE_INTEGER) {
    return SQLITE_OK;
  }
  hb_buffer *key = is_low ? &n->low : &n->high;
  HB_TRY(hb_key_append_integer(key, number.integer));
  if (successor) HB_TRY(hb_buffer_append(key, "", 1));
  (is_low ? raise_low : lower_high)(n, hb_buffer_slice(key));
  return SQLITE_OK;
}

/* Versions of SQLite disagree on digits that are followed by a NUL. */
static bool is_surely_number(hb_slice key) {
  return hb_key_spelling(key) && !memchr(key.data, 0, key.size);
}

static int narrow_by_bound(narrowing *n, const hb_key_plan *plan, const hb_store *store,
                           sqlite3_value *value, bool is_low) {
  int type = sqlite3_value_type(value);
  bool successor = is_low ? plan->low_excluded : plan->high_included;
  if (type == SQLITE_NULL) {
    n->range.high = hb_key_first;
    return SQLITE_OK;
  }
  if (plan->kind == HB_INTEGER_ROWS) return narrow_by_integer(n, value, is_low, successor);
  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) return SQLITE_OK;
  hb_buffer *key = is_low ? &n->low : &n->high;
  HB_TRY(append_key(store, key, value, type));
  /* Text from a numeric column makes the keys that spell numbers compare as numbers, below it. */
  if (!is_low && !plan->high_is_literal && (!key->size || key->data[0] < HB_NUMBERS_END) &&
      !is_surely_number(hb_buffer_slice(key)) && may_hold(plan->kind, store, HB_SPELLS_NUMBER)) {
    key->data[0] = HB_NUMBERS_END;
    key->size = 1;
  }
  if (successor) HB_TRY(hb_buffer_append(key, "", 1));
  (is_low ? raise_low : lower_high)(n, hb_buffer_slice(key));
  return SQLITE_OK;
}

static int narrow_by_glob(narrowing *n, sqlite3_value *value) {
  if (sqlite3_value_type(value) != SQLITE_TEXT) return SQLITE_OK;
  hb_slice prefix;
  HB_TRY(hb_value_bytes(value, SQLITE_TEXT, &prefix));
  prefix.size = strcspn((const char *)prefix.data, "*?[\xff");
  if (!prefix.size) return SQLITE_OK;
  HB_TRY(hb_buffer_set(&n->prefix, prefix));
  HB_TRY(hb_buffer_set(&n->past_prefix, prefix));
  n->past_prefix.data[prefix.size - 1]++;
  raise_low(n, hb_buffer_slice(&n->prefix));
  lower_high(n, hb_buffer_slice(&n->past_prefix));
  return SQLITE_OK;
}

static int narrow(narrowing *n, const hb_key_plan *plan, const hb_store *store,
                  sqlite3_value **argv, hb_keyset *set) {
  if (plan->low) HB_TRY(narrow_by_bound(n, plan, store, argv[plan->low - 1], true));
  if (plan->high) HB_TRY(narrow_by_bound(n, plan, store, argv[plan->high - 1], false));
  if (plan->glob) HB_TRY(narrow_by_glob(n, argv[plan->glob - 1]));
  if (!plan->has_pattern || plan->kind == HB_INTEGER_ROWS)
    return hb_keyset_ranges(set, &n->range, 1);
  lower_high(n, hb_key_first_blob);
  hb_range both[] = {n->range, {hb_key_first_blob, hb_key_end}};
  return hb_keyset_ranges(set, both, HB_COUNT(both));
}

HB_OUTLINE int apply_range(const hb_key_plan *plan, const hb_store *store, sqlite3_value **argv,
                           hb_keyset *set) {
  narrowing n = {.range = hb_every_key};
  int rc = narrow(&n, plan, store, argv, set);
  hb_buffer_free(&n.low);
  hb_buffer_free(&n.high);
  hb_buffer_free(&n.prefix);
  hb_buffer_free(&n.past_prefix);
  return rc;
}

int hb_key_plan_narrow(const hb_key_plan *plan, hb_store *store, sqlite3_value **argv,
                       hb_keyset *set) {
  if (!plan->equal) return apply_range(plan, store, argv, set);
  sqlite3_value *operand = argv[plan->equal - 1];
  /* The usual operand is one text, which is its own key. */
  if (!plan->is_list && plan->kind != HB_INTEGER_ROWS &&
      sqlite3_value_type(operand) == SQLITE_TEXT) {
    hb_slice text;
    HB_TRY(hb_value_content(store, operand, SQLITE_TEXT, &text));
    if (!text.size || text.data[0] != HB_KEY_ESCAPE) return hb_keyset_point(set, text);
  }
  return apply_points(plan, store, operand, set);
}
