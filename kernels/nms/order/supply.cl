// Supplies a segment's keys in order, slab by slab. Where the candidates are more than the list
// holds, or lie below the cutoff, it lists them anew for one window of keys after another, best
// first.
#include "nms/order/select.cl"
#include "nms/source/refilter.cl"

typedef struct {
  __global ulong* keys;
  __global uint* counter;  // The filter's.
  uint class_index;
  Window window;  // It starts after the last key that was supplied.
  uint length;
  uint left;      // Keys of the list that are still to be supplied.
  uint unlisted;  // Candidates that no whole list has held yet.
  bool is_whole;  // The list has all keys of the window.
  bool is_sorted;
} Supply;

// In place of a window's last key: it ends with its list.
#define AT_THE_CUTOFF 0

INLINE uint room_of(const Job* job) {
  return job->p->candidates_stride;
}

// The filter has `counted` keys, and bands have `decided` the first. Neither those nor the sort can
// do anything with a list that is not whole.
INLINE Supply open_supply(const Job* job, uint segment, uint class_index, uint counted,
                          bool is_sorted, uint decided) {
  const bool is_whole = !USES(job, SWEEP_REFILTERS) || counted <= room_of(job);
  const Supply supply = {candidates_of(job, segment),
                         state_of(job, segment) + STATE_CANDIDATES,
                         class_index,
                         {0, NO_KEY, 1},
                         is_whole ? counted : room_of(job),
                         is_whole ? excess(counted, decided) : counted,
                         is_whole ? 0 : counted,
                         is_whole,
                         is_sorted && is_whole};
  return supply;
}

// Tells a new supply that the filter has stopped at a cutoff, and how many candidates there may be.
INLINE void go_past_cutoff(Supply* supply, uint most) {
  if (supply->is_sorted && supply->length != 0) {
    supply->window.after = supply->keys[supply->length - 1];
  }
  supply->window.last = AT_THE_CUTOFF;
  supply->unlisted = most;
}

INLINE bool has_more(const Job* job, const Supply* supply) {
  return (supply->left != 0) | (USES(job, SWEEP_REFILTERS) & (supply->window.last != NO_KEY));
}

// For a sample that fits the list, and whose best slab stands for about half a list of keys.
INLINE uint thinning_for(const Job* job, uint candidates) {
  const uint room = room_of(job);
  return candidates <= room ? 1 : max(room / (2 * SLAB), candidates / room + 1);
}

// Lists the window, if that `is_due`. Returns how many keys the filter has counted.
INLINE uint list_window(const Filter* f, Supply* supply, bool is_due) {
  // CPU compilers take long over barriers that may be skipped.
  if (!CPU_DEVICE && !is_due) return 0;
  sync_all();  // All have done with the list and its counter.
  if (is_due && ITEM == 0) *supply->counter = 0;
  sync_all();
  if (is_due) refilter(f, supply->class_index, supply->window);
  sync_all();
  if (!is_due) return 0;
  const uint count = *supply->counter;
  supply->length = supply->left = min(count, room_of(f->source->job));
  supply->is_whole = count == supply->length && supply->window.thinning == 1;
  if (supply->is_whole) supply->unlisted = excess(supply->unlisted, count);
  return count;
}

// Selects the next keys, and returns how many. All items call it together.
INLINE uint supply_slab(const Filter* f, __local SelectMemory* selection, Supply* supply) {
  const Job* job = f->source->job;
  Window* window = &supply->window;
  bool is_due = USES(job, SWEEP_REFILTERS) && supply->left == 0;
  if (is_due) {
    const bool is_at_cutoff = USES(job, CUTOFF) && window->last == AT_THE_CUTOFF;
    const Window rest = {is_at_cutoff ? window->after : window->last, NO_KEY,
                         thinning_for(job, supply->unlisted)};
    *window = rest;
    supply->is_sorted = false;
  }
  uint count;
  do {
    const uint counted = MAY_USE(SWEEP_REFILTERS) ? list_window(f, supply, is_due) : 0;
    const bool continues = supply->is_whole && supply->left != supply->length;
    count = select_slab(selection, job, f->image, supply->keys, supply->length, window->after,
                        continues);
    // A list that is not whole serves as a sample. If it overflowed, the window always narrows, but
    // its keys may be far from typical, so from the second time on an even sample comes next.
    is_due = USES(job, SWEEP_REFILTERS) && !supply->is_whole;
    if (is_due) {
      const uint taken = min(count, max(room_of(job) / 2 / window->thinning, 1u));
      if (taken != 0) window->last = selected_key(selection, taken - 1);
      window->thinning = window->thinning == 1 ? thinning_for(job, counted) : 1;
    }
  } while (is_due);
  if (count != 0) window->after = selected_key(selection, count - 1);
  supply->left -= count;
  return count;
}
