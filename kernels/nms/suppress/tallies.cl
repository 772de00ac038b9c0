// How many boxes of each class a segment has kept, in a hash table that is at most half full.
#include "nms/suppress/segment.cl"

// Every number is a possible class id, so an entry names its class by the index of a kept key.
#define NO_HOLDER UINT_MAX

typedef struct {
  uint holder;
  uint count;
} Tally;

INLINE uint tally_count(const Segment* s) {
  return 2 * min(s->entrants, s->p->keep_limit);
}

INLINE __global Tally* tallies_of(const Segment* s) {
  return SCRATCH(Tally, s->job, s->p->tallies, s->number, 2 * s->p->kept.stride);
}

// A barrier must follow.
INLINE void clear_tallies(const Segment* s) {
  const Tally none = {NO_HOLDER, 0};
  FOR_EACH_IN_GROUP(i, tally_count(s)) tallies_of(s)[i] = none;
}

// That of a key's class. If there is none it is an empty one, which the key then holds if it
// `adds`.
OUTLINED __global Tally* tally_of(const Segment* s, ulong key, bool adds) {
  const int class_id = class_of(s->job, s->image, (uint)key);
  for (uint i = mul_hi((uint)class_id * 0x9E3779B1u, tally_count(s));; ++i) {
    __global Tally* tally = tallies_of(s) + i % tally_count(s);
    const uint holder = adds ? atomic_cmpxchg(&tally->holder, NO_HOLDER, (uint)key) : tally->holder;
    if (holder == NO_HOLDER || class_of(s->job, s->image, holder) == class_id) return tally;
  }
}

INLINE bool is_class_full(const Segment* s, ulong key) {
  return USES(s->job, CLASS_QUOTA) && tally_of(s, key, false)->count >= s->p->class_quota;
}
