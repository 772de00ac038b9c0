// Greedy NMS by one group a segment: slab after slab of candidates in rank order, block by block,
// until the limit is met. It can finish any input, and so also takes over where bands stop. To save
// launches it may run the filter first, list the members of merges, and run the sink last.
// Needs LOCAL_KIB: the local memory that it may take; and SWEEP_LIMITS: 1 if it applies the limit
// for each level.
#define SLAB_KEYS (LOCAL_KIB >= 32 ? 1024 : 512)
#define SLAB (GROUP_SIZE > SLAB_KEYS ? GROUP_SIZE : SLAB_KEYS)
#include "nms/order/supply.cl"
#include "nms/sink/slot.cl"
#include "nms/suppress/entrant.cl"
#include "nms/suppress/kept.cl"
#if SWEEP_LIMITS
#include "nms/source/level_limit.cl"
#endif

// The most that fits beside the slab. 512 items need 48 KiB. Intel's compiler spills with 256 rows.
#define TRAY                                                                    \
  (GROUP_SIZE >= 512                                     ? (SHAPES ? 256 : 320) \
   : GROUP_SIZE >= 256 && LOCAL_KIB >= 48 && !SUB_GROUPS ? (SHAPES ? 128 : 256) \
   : GROUP_SIZE >= 256 && LOCAL_KIB >= 32                ? (SHAPES ? 128 : 160) \
   : GROUP_SIZE >= 256                                   ? (SHAPES ? 64 : 96)   \
   : GROUP_SIZE >= 128                                   ? 64                   \
                                                         : 32)

// A file is pasted in only once, even inside a false #if, so kept.cl must come before these.
#if GROUP_SIZE == 1
#include "nms/suppress/block_serial.cl"
#else
#include "nms/suppress/block_parallel.cl"
#endif

// Removes from the list the keys that have been supplied and those that can no longer be kept. It
// counts the others in `length`.
INLINE void prune(const Segment* s, const Source* source, __local BlockMemory* m,
                  __local uint* length, Supply* supply, const Kept* kept) {
  const uint count = supply->length;
  if (ITEM == 0) *length = 0;
  uint first = 0;
  do {
    const ulong key = supply->keys[min(first + ITEM, count - 1)];
    const bool is_left =
        first + ITEM < count && ranks_before(s->job, s->image, supply->window.after, key);
    // With a variable for the box, PoCL 3.1 compiles a sweep that never ends.
    const bool stays = can_be_kept(s, m, kept, is_left, load_box(s, source, key));
    sync_all();  // These keys are read before any is overwritten.
    if (stays) supply->keys[local_add(length, 1)] = key;
    first += GROUP_SIZE;
  } while (first < count);
  sync_all();
  supply->left = supply->length = *length;
}

// Each selection reads the whole list, so many slabs of duplicates would take quadratic time. A
// pruning is due once the selections have cost about as much as it will.
INLINE bool is_pruning_due(const Segment* s, uint slabs, uint remaining, uint kept_count) {
  const bool counts_entrants = s->entrants < s->candidates;
  return !counts_entrants && remaining > 4 * SLAB && 16 * slabs > min(kept_count, 1024u) + 32;
}

// Starts with nothing kept, or with what the bands have.
INLINE Kept begin_keeping(const Segment* s, const Source* source, __local BlockMemory* m,
                          __local uint* work, bool resumes) {
  if (USES(s->job, CLASS_QUOTA)) clear_tallies(s);
  if (MAY_USE(CLASS_QUOTA)) sync_all();
  if (!GRID) return open_kept(s, open_grid(s, 0), 0);
  FOR_EACH_IN_GROUP(i, 4) m->used_octaves[i] = resumes ? s->state[STATE_OCTAVES + i] : NO_OCTAVES;
  uint least_octave = 0;
  if (!SIZED_CELLS) {
    least_octave = sample_octave(s, source, work, resumes ? 0 : OCTAVE_SAMPLES);
    if (resumes) least_octave = s->state[STATE_LEAST_OCTAVE];
  }
  const Kept kept = open_kept(s, open_grid(s, least_octave), resumes ? s->state[STATE_KEPT] : 0);
  if (!resumes) clear_grid(kept.grid, ITEM, GROUP_SIZE);
  sync_all();  // The grid is empty before any item enters a box.
  return kept;
}

// The members' keys get a list of their own, which then stands for the candidates'.
INLINE void add_member(const Segment* s, const SweepParams* stage, uint owner, ulong key) {
  const uint stride = s->job->p->candidates_stride;
  const uint at = atomic_inc(&s->state[STATE_MEMBERS]);
  SCRATCH(ulong, s->job, stage->members, s->number, stride)[at] = upsample(owner, at);
  SCRATCH(ulong, s->job, stage->member_keys, s->number, stride)[at] = key;
}

KERNEL void sweep(SEGMENT_ARGUMENTS, SweepParams stage, SOURCE_ARGUMENTS, FILTER_ARGUMENTS,
                  SINK_ARGUMENTS) {
  __local union {
    FilterMemory filter;
    SelectMemory selection;
#if SWEEP_LIMITS
    LimitMemory limit;
#endif
  } phase;
  __local BlockMemory memory;
  __local uint word;
  __local SelectMemory* selection = &phase.selection;

  reset_block(&memory);
  const Job job = JOB_FROM_ARGUMENTS;
  const Source source = SOURCE_FROM_ARGUMENTS(&job);
  const Filter f = FILTER_FROM_ARGUMENTS(&source, get_group_id(1));
  if (MAY_USE(SWEEP_FILTERS)) {
    // Groups along dimension 0 filter the image together, and the last to finish goes on.
    filter_share(&f, &phase.filter, get_group_id(0));
    __global uint* arrivals = state_of(&job, get_group_id(1)) + STATE_ARRIVALS;
    if (!arrives_last(arrivals, get_num_groups(0), &word)) return;
  } else {
    sync_local();  // The block's extent is reset before any box widens it.
  }
#if SWEEP_LIMITS
  limit_list(&f, &phase.limit);
#endif

  FETCH_EARLY(candidates_of(&job, get_group_id(1) * segments_per_image(&job) + get_group_id(2)),
              4 * ITEM, job_params.candidates_stride);
  Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  if (ITEM == 0 && USES(&job, MERGING)) s.state[STATE_MEMBERS] = 0;
  const uint keep_limit = suppress_params.keep_limit;
  Kept kept = begin_keeping(&s, &source, &memory, &selection->taken, stage.decided != 0);
  Supply supply =
      open_supply(&job, s.number, get_group_id(2), s.candidates, stage.sorted, stage.decided);
  const uint decided = s.candidates - supply.left;
  if (USES(&job, CUTOFF) && s.state[STATE_CUTOFF] != 0) {
    // Those below the cutoff were not counted, so bounds serve.
    s.entrants = suppress_params.entrant_limit;
    s.candidates = s.entrants + stage.limits_entrants;
    go_past_cutoff(&supply, source_params.class_count * job_params.box_count);
  }
  // A short list's boxes are all needed, and can arrive while its keys are ranked.
  if (INLINE_PTX && supply.length < FEW_KEYS && ITEM < supply.length) {
    fetch_box_early(&source, position_of(&job, s.image, (uint)supply.keys[ITEM]));
  }
  uint remaining = excess(s.entrants, decided);
  uint slabs = 0;
  while ((remaining != 0) & has_more(&job, &supply) & (kept.count < keep_limit)) {
    const bool selects = !supply.is_sorted || (USES(&job, CUTOFF) && supply.left == 0);
    uint count = min(remaining, (uint)SLAB);
    count = min(count, selects ? supply_slab(&f, selection, &supply) : supply.left);
    uint at = 0;
    do {
      bool exists = at + ITEM < count;
      Box box = no_box();
      if (exists) {
        box = load_box(&s, &source,
                       selects ? selected_key(selection, at + ITEM)
                               : supply.keys[supply.length - supply.left + at + ITEM]);
        if (USES(&job, SWEEP_DROPS)) exists = box.key != NO_KEY;
      }
      const uint owner = decide_block(&s, &memory, &kept, exists, box);
      if (owner != NO_OWNER) add_member(&s, &stage, owner, box.key);
      at += GROUP_SIZE;
    } while ((at < count) & (kept.count < keep_limit));
    remaining -= count;
    if (!selects) supply.left -= count;
    if (USES(&job, SWEEP_PRUNES) && selects && kept.count < keep_limit &&
        is_pruning_due(&s, ++slabs, supply.left, kept.count)) {
      prune(&s, &source, &memory, &selection->taken, &supply, &kept);
      slabs = 0;
    }
  }

  sync_all();  // All have read the state before it changes.
  if (ITEM == 0) s.state[STATE_KEPT] = kept.count;
  if (USES(&job, SWEEP_WRITES)) {
    const Sink sink = SINK_FROM_ARGUMENTS(&source);
    const Detections detections = {s.image, kept.boxes.keys, kept.count,
                                   kept.count != 0 ? kept.boxes.keys[kept.count - 1] : NO_KEY,
                                   stage.bounds_are_corners ? kept.boxes.bounds : 0};
    write_block(&sink, &detections);
  } else {
    if (GRID && ITEM == 0) s.state[STATE_LEAST_OCTAVE] = kept.grid.least_octave;
    FOR_EACH_IN_GROUP(i, GRID ? 4 : 0) s.state[STATE_OCTAVES + i] = memory.used_octaves[i];
  }
}
