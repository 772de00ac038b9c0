// Soft-NMS on a long, sorted list without negative scores, where a round must not visit every
// candidate. Picks find their neighbours in the grid, and each item's candidates form a heap.
#include "nms/suppress/search.cl"
#include "nms/suppress/soft_picks.cl"

// Its key may be out of date. Keys only get worse, so that matters only at the top.
typedef struct {
  ulong key;
  uint at;
} HeapEntry;

// Entry i of the item's heap is at i * GROUP_SIZE.
INLINE __global HeapEntry* heap_of(const Segment* s, const SoftParams* p, uint stride) {
  return SCRATCH(HeapEntry, s->job, p->heaps, s->number, stride) + ITEM;
}

// A sorted list is a heap.
INLINE void start_heap(const Segment* s, __global HeapEntry* heap, Boxes staged) {
  FOR_EACH_IN_GROUP(i, s->entrants) {
    const HeapEntry entry = {staged.keys[i], i};
    heap[i - ITEM] = entry;
  }
}

INLINE uint3 rank_or_none(const Segment* s, ulong key) {
  return key == NO_KEY ? UINT_MAX : rank_of(s->job, s->image, key);
}

// The better child of entry `i`, which it then becomes.
INLINE HeapEntry better_child(const Segment* s, __global const HeapEntry* heap, uint* i) {
  const HeapEntry none = {NO_KEY, 0};
  const uint size = ceil_div(s->entrants - ITEM, GROUP_SIZE);
  const uint left = 2 * *i + 1;
  const HeapEntry first = left < size ? heap[left * GROUP_SIZE] : none;
  const HeapEntry second = left + 1 < size ? heap[(left + 1) * GROUP_SIZE] : none;
  const bool takes_second = is_less(rank_or_none(s, second.key), rank_or_none(s, first.key));
  *i = left + takes_second;
  return takes_second ? second : first;
}

// The item must have a candidate, even if that is gone.
OUTLINED Offer offer_from_heap(const Segment* s, __global HeapEntry* heap,
                               __global const ulong* keys) {
  while (heap->key != keys[heap->at]) {
    const HeapEntry sinking = {keys[heap->at], heap->at};
    uint hole = 0;
    for (uint next = 0;; hole = next) {
      const HeapEntry child = better_child(s, heap, &next);
      if (!is_less(rank_or_none(s, child.key), rank_or_none(s, sinking.key))) break;
      heap[hole * GROUP_SIZE] = child;
    }
    heap[hole * GROUP_SIZE] = sinking;
  }
  uint top = 0;
  const Offer offer = {rank_or_none(s, heap->key), rank_or_none(s, better_child(s, heap, &top).key),
                       heap->at};
  return offer;
}

#define MOST_NEIGHBOURS (GRID ? 2048 : 1)
#define PICK_LANES (PICKS == 1 ? 1 : GROUP_SIZE / PICKS)

// The candidates near the picks.
typedef struct {
  uint entries[MOST_NEIGHBOURS];
  uint count;
  uint complete;  // The leading picks that have all theirs listed.
} NeighbourMemory;

struct Goal {
  __local NeighbourMemory* neighbours;
  uint pick;
};

INLINE bool meet_box(const Segment* s, Search* search, uint i) {
  const Goal* goal = search->goal;
  const uint at = local_add(&goal->neighbours->count, 1);
  if (at < MOST_NEIGHBOURS) goal->neighbours->entries[at] = i;
  // The others leave room for the best pick, without which the round must visit every candidate.
  const bool is_full = at >= (goal->pick == 0 ? MOST_NEIGHBOURS : MOST_NEIGHBOURS / 4 * 3);
  if (is_full) local_min(&goal->neighbours->complete, goal->pick);
  return is_full;
}

// Lists those of the first `count` picks. Returns how many picks are complete: none if a search
// takes as long as visiting every candidate. All items call it together.
INLINE uint list_neighbours(const Segment* s, __local NeighbourMemory* neighbours,
                            __local const PickMemory* picks, uint count, Boxes staged,
                            float threshold) {
  if (ITEM == 0) neighbours->count = 0;
  if (ITEM == 0) neighbours->complete = count;
  sync_local();
  Goal goal = {neighbours, ITEM / PICK_LANES};
  if (goal.pick < count && !is_empty(pick_at(picks, goal.pick))) {
    const Probe probe = make_probe(&s->metric, pick_at(picks, goal.pick), threshold);
    Search search = {&probe, staged, s->entrants, &goal};
    if (!search_grid(s, reopen_grid(s), vload4(0, s->state + STATE_OCTAVES), &search,
                     16 + s->entrants / (2 * GROUP_SIZE), ITEM % PICK_LANES, PICK_LANES)) {
      local_min(&neighbours->complete, 0);
    }
  }
  sync_local();
  return neighbours->complete;
}

// By the first `count` picks. A candidate that is listed several times goes to the item that first
// gives it this round's `stamp`, so that its decays come in the picks' order. What the others read
// of its key does not matter.
INLINE void decay_neighbours(const Segment* s, const DecayParams* p,
                             __local const NeighbourMemory* neighbours,
                             __local const PickMemory* picks, Ruler ruler, uint count, Boxes staged,
                             __global uint* stamps, uint stamp, float threshold) {
  FOR_EACH_IN_GROUP(i, count != 0 ? min(neighbours->count, (uint)MOST_NEIGHBOURS) : 0) {
    const uint at = neighbours->entries[i];
    const Box box = box_at(staged, at);
    if (box.key == NO_KEY || atomic_xchg(&stamps[at], stamp) == stamp) continue;
    staged.keys[at] = decay_by_picks(&s->metric, p, picks, ruler, count, box, threshold);
  }
}
