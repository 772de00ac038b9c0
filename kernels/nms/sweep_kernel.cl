// Greedy NMS by one group a segment: slab after slab of candidates in rank order, block by block,
// until the limit is met. It can finish any input, and so also takes over where bands stop.
// Needs SLAB_KEYS: the slab that local memory has room for; and PLAIN: see `assume_plain`.
#define SLAB (GROUP_SIZE > SLAB_KEYS ? GROUP_SIZE : SLAB_KEYS)
#include "group/select.cl"
#include "nms/filter.cl"
#include "nms/kept.cl"
#include "nms/write.cl"

// A file is pasted in only once, even inside a false #if, so kept.cl must come before these.
#if GROUP_SIZE == 1
#include "nms/block_serial.cl"
#else
#include "nms/block_parallel.cl"
#endif

// Removes from an unordered list the keys below `floor` and those that can no longer be kept.
// Returns its new length, which it counts in `length`.
INLINE uint prune(const Segment* s, __local BlockMemory* m, __local uint* length,
                  __global ulong* keys, uint count, ulong floor, const Kept* kept) {
  if (ITEM == 0) *length = 0;
  uint first = 0;
  do {
    const ulong key = keys[min(first + ITEM, count - 1)];
    const bool is_left = first + ITEM < count && key >= floor;
    const bool stays = can_be_kept(s, m, kept, is_left, key);
    sync_all();  // These keys are read before any is overwritten.
    if (stays) keys[local_add(length, 1)] = key;
    first += GROUP_SIZE;
  } while (first < count);
  sync_all();
  return *length;
}

// Each selection reads the whole list, so many slabs of duplicates would take quadratic time. A
// pruning is due once the selections have cost about as much as it will.
INLINE bool is_pruning_due(const Segment* s, uint slabs, uint remaining, uint kept_count) {
  const bool counts_entrants = s->entrants < s->candidates;
  return !counts_entrants && remaining > 4 * SLAB && 16 * slabs > min(kept_count, 1024u) + 32;
}

KERNEL void sweep(JOB_ARGUMENTS, SweepParams stage, OUTPUT_ARGUMENTS) {
  __local Selection selection;
  __local BlockMemory memory;
  reset_block(&memory);
  if (PLAIN) assume_plain(&params, &write_params);
  const Job job = JOB_FROM_ARGUMENTS;
  // Groups along dimension 0 filter the image together, and the last to finish goes on.
  const uint first_unit = get_group_id(0) * stage.filter_share;
  if (ITEM < stage.filter_share) {
    filter_units(&job, get_group_id(1), first_unit + ITEM, first_unit + stage.filter_share);
  }
  __global uint* arrivals = state_of(&job, get_group_id(1)) + STATE_ARRIVALS;
  if (!arrives_last(arrivals, get_num_groups(0), &selection.taken)) return;

  const Segment s = open_segment(&job);
  __global uint* own_state = state_of(&job, s.number);
  __global ulong* keys = list_keys(&job, params.candidates, s.number);
  const bool resumes = stage.decided != 0;
  Kept kept = open_kept(&s, resumes ? own_state[STATE_KEPT] : 0);
  FOR_EACH_IN_GROUP(i, 4) memory.used_levels[i] = resumes ? own_state[STATE_LEVELS + i] : NO_LEVELS;
  if (GRID && !resumes) clear_grid(kept.grid, ITEM, GROUP_SIZE);
  if (GRID) sync_all();  // The grid is empty before any item enters a box.

  uint length = s.candidates;
  uint remaining = excess(s.entrants, stage.decided);
  uint slabs = 0;
  ulong floor = 0;
  while ((remaining != 0) & (kept.count < params.keep_limit)) {
    uint count = min(remaining, (uint)SLAB);
    if (stage.sorted) {
      FOR_EACH_IN_GROUP(i, count) selection.slab[i] = keys[s.entrants - remaining + i];
      sync_local();
    } else {
      count = min(count, select_slab(&selection, keys, length, floor));
      floor = selection.slab[count - 1] + 1;
    }
    uint at = 0;
    do {
      const ulong key = selection.slab[min(at + ITEM, count - 1)];
      decide_block(&s, &memory, &kept, at + ITEM < count, key);
      at += GROUP_SIZE;
    } while ((at < count) & (kept.count < params.keep_limit));
    remaining -= count;
    if (!stage.sorted && kept.count < params.keep_limit &&
        is_pruning_due(&s, ++slabs, remaining, kept.count)) {
      remaining = length = prune(&s, &memory, &selection.taken, keys, length, floor, &kept);
      slabs = 0;
    }
  }

  sync_all();  // All have read the state before it changes.
  if (ITEM == 0) own_state[STATE_KEPT] = kept.count;
  if (stage.writes) {
    const Outputs outputs = OUTPUTS_FROM_ARGUMENTS;
    const Result result = {s.image, kept.boxes.keys, kept.count,
                           kept.count != 0 ? kept.boxes.keys[kept.count - 1] : NO_KEY};
    write_block(&job, &outputs, &result, ITEM, GROUP_SIZE);
  }
}
