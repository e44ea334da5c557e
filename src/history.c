#include "history.h"

void hb_history_reach_floors(hb_history *history, int64_t ts) {
  size_t kept = 0;
  for (size_t i = 0; i < history->floor_count; i++) {
    hb_floor floor = history->floors[i];
    if (ts < floor.floor) {
      history->hidden_before = HB_MAX(history->hidden_before, floor.age);
    } else {
      history->floors[kept++] = floor;
    }
  }
  history->floor_count = kept;
}

static int remember_floor(hb_history *history, hb_floor floor) {
  hb_floor *last = history->floor_count ? &history->floors[history->floor_count - 1] : NULL;
  if (last && last->floor == floor.floor) {
    last->age = HB_MAX(last->age, floor.age);
    return SQLITE_OK;
  }
  HB_TRY(hb_array_reserve(&history->floors, &history->floor_capacity, history->floor_count + 1,
                          sizeof floor));
  history->floors[history->floor_count++] = floor;
  return SQLITE_OK;
}

int hb_history_judge_marker(hb_history *history, const hb_cell *marker, uint64_t age,
                            bool overwritten, bool *wanted) {
  int64_t floor = hb_cell_floor(marker);
  /* An overwritten marker is still needed for its floor. */
  *wanted = history->keep_markers && marker->ts >= history->kept_floor &&
            (!overwritten || floor > history->kept_floor);
  history->kept_floor = HB_MAX(history->kept_floor, floor);
  if (floor >= marker->ts) {
    history->hidden_before = age;
  } else if (floor > 0) {
    HB_TRY(remember_floor(history, (hb_floor){floor, age}));
  }
  return SQLITE_OK;
}
