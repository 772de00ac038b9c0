// Soft-NMS by one group a segment, in rounds: keep the best candidates, and decay the others.
#include "nms/suppress/soft_grid.cl"

INLINE void add_to_offer(const Segment* s, Offer* offer, ulong key, uint at) {
  if (high_word(key) > offer->second.x) return;
  const uint3 rank = rank_or_none(s, key);
  if (is_less(rank, offer->second)) offer->second = rank;
  if (!is_less(rank, offer->best)) return;
  const Offer better = {rank, offer->best, at};
  *offer = better;
}

// Decays all of the item's candidates by the first `count` picks, and offers its best. It screens
// 32 before it decays any: their loads then overlap, and items that run in step decay together.
INLINE Offer decay_all(const Segment* s, const DecayParams* p, __local const PickMemory* picks,
                       Ruler ruler, uint count, Boxes staged, float threshold) {
  Offer offer = {(uint3)(UINT_MAX), (uint3)(UINT_MAX), 0};
#pragma unroll 1
  for (uint first = ITEM; first < s->entrants; first += 32 * GROUP_SIZE) {
    const uint turns = min(ceil_div(s->entrants - first, GROUP_SIZE), 32u);
    uint near = 0;
#pragma unroll 8
    for (uint turn = 0; turn < (count != 0 ? turns : 0); ++turn) {
      const Box box = box_at(staged, first + turn * GROUP_SIZE);
      const bool may_be_near = screened_picks(picks, ruler, count, box) != 0;
      near |= (box.key != NO_KEY) & may_be_near ? 1u << turn : 0;
    }
    FOR_EACH_BIT(turn, near) {
      const uint i = first + turn * GROUP_SIZE;
      staged.keys[i] =
          decay_by_picks(&s->metric, p, picks, ruler, count, box_at(staged, i), threshold);
    }
#pragma unroll 8
    for (uint turn = 0; turn < turns; ++turn) {
      const uint i = first + turn * GROUP_SIZE;
      add_to_offer(s, &offer, staged.keys[i], i);
    }
  }
  return offer;
}

// A launch goes on from the last, until `soft_params.end` boxes are kept.
KERNEL void soft_nms(SEGMENT_ARGUMENTS, StagedParams staged_params, DecayParams decay_params,
                     SoftParams soft_params) {
  __local PickMemory picks;
  __local NeighbourMemory neighbours;
  const Job job = JOB_FROM_ARGUMENTS;
  const Segment s = SEGMENT_FROM_ARGUMENTS(&job);
  const Boxes staged = open_staged(&s, &staged_params, 0);
  __global ulong* kept_keys = open_boxes(&s, s.p->kept, 0).keys;
  __global HeapEntry* heap = heap_of(&s, &soft_params, staged_params.boxes.stride);
  const float threshold = decay_params.gaussian ? 0.0f : first_threshold(&s);

  uint kept = s.state[STATE_KEPT];
  const bool uses_grid = GRID && s.entrants > 256 + 16 * GROUP_SIZE &&
                         (kept == 0 ? ~high_word(staged.keys[s.entrants - 1]) >= ordered_bits(0.0f)
                                    : s.state[STATE_USES_GRID]);
  if (uses_grid && kept == 0) start_heap(&s, heap, staged);
  const Ruler ruler = open_picks(&s, &picks, staged);

  uint count = 0;
  uint pause = 0;  // Rounds without the grid. They double while it keeps failing.
  uint next_pause = 0;
  bool is_listed = uses_grid;  // Whether the picks' neighbours are.
  do {
    const Offer offer = is_listed
                            ? offer_from_heap(&s, heap, staged.keys)
                            : decay_all(&s, &decay_params, &picks, ruler, count, staged, threshold);
    sync_all();  // All have done with the last picks.
    const uint place =
        choose_picks(&s, &picks, ruler, staged, offer, threshold, soft_params.end - kept);
    count = picks.count;
    const bool searches = uses_grid && pause == 0;
    pause = excess(pause, 1);
    is_listed = false;
    if (GRID && (CPU_DEVICE || searches)) {
      const uint complete =
          list_neighbours(&s, &neighbours, &picks, searches ? count : 0, staged, threshold);
      is_listed = complete != 0;
      if (is_listed) count = complete;
      if (searches) pause = is_listed ? 0 : next_pause;
      if (searches) next_pause = is_listed ? 0 : min(2 * next_pause + 1, 63u);
    }
    if (place < count) {
      kept_keys[kept + place] = upsample(offer.best.x, offer.best.z);
      staged.keys[offer.best_at] = NO_KEY;
    }
    kept += count;
    if (GRID && (CPU_DEVICE || is_listed)) {
      sync_all();
      decay_neighbours(&s, &decay_params, &neighbours, &picks, ruler, is_listed ? count : 0, staged,
                       row_values_of(&s, &staged_params), kept, threshold);
      sync_all();
    }
  } while (count != 0);
  if (ITEM == 0) s.state[STATE_KEPT] = kept;
  if (GRID && ITEM == 0) s.state[STATE_USES_GRID] = uses_grid;
}
