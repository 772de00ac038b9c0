// Greedy suppression among candidates in rank order, one an item, given for each its rivals: the
// better ones that would suppress it. In a round, a candidate is dropped if a rival is kept, and
// kept if all are dropped. The best open candidate is always decided, and real inputs take few
// rounds.
#include "group/collectives.cl"

#define VERDICT_WORDS ((GROUP_SIZE + 31) / 32)
#define HELD_WORDS 4

typedef struct {
  uint kept[VERDICT_WORDS];
  uint dropped[VERDICT_WORDS];
  uint last_open_round;
} Verdicts;

// Words of rivals: x is the word's number and y its bits. Any beyond those held in registers lie
// GROUP_SIZE apart in `more`.
typedef struct {
  uint2 held[HELD_WORDS];
  __global const uint2* more;
  uint more_count;
} Rivals;

// A barrier must follow.
INLINE void reset_verdicts(__local Verdicts* v) {
  if (ITEM < VERDICT_WORDS) {
    v->kept[ITEM] = 0;
    v->dropped[ITEM] = 0;
  }
  if (ITEM == 0) v->last_open_round = 0;
}

// The rivals that are kept, and those that are not dropped.
INLINE uint2 standing_rivals(__local const Verdicts* v, uint2 word) {
  return word.y & (uint2)(v->kept[word.x], ~v->dropped[word.x]);
}

// Only the first `rows` items take part. Returns whether this item's candidate is kept, and leaves
// the kept ones in `v`.
INLINE bool settle(__local Verdicts* v, uint rows, const Rivals* rivals, bool alive) {
  uint2 standing = 0;
#pragma unroll
  for (uint i = 0; i < HELD_WORDS; ++i) standing.y |= rivals->held[i].y;
  bool undecided = ITEM < rows;
  uint round = 0;
  bool any_open;
  do {
    ++round;
    // Whole words of items skip this together.
    if (ITEM / 32 * 32 < rows) {
      alive &= standing.x == 0;
      set_flags(v->kept, undecided && alive && standing.y == 0);
      set_flags(v->dropped, undecided && !alive);
      undecided &= alive && standing.y != 0;
      if (undecided) v->last_open_round = round;
    }
    sync_local();
    any_open = v->last_open_round == round;
    if (undecided) {
      standing = 0;
#pragma unroll
      for (uint i = 0; i < HELD_WORDS; ++i) standing |= standing_rivals(v, rivals->held[i]);
#pragma unroll 4
      for (uint i = 0; i < rivals->more_count; ++i) {
        standing |= standing_rivals(v, rivals->more[i * GROUP_SIZE]);
      }
    }
    sync_local();  // All have read this round's verdicts before any adds to them.
  } while (any_open);
  return alive;
}
