// Greedy suppression among up to ROWS candidates in rank order, one an item, given for each the
// bits of the better ones that would suppress it. In a round, a candidate is dropped if one of
// those is kept, and kept if all are dropped. The best open candidate is always decided, and real
// inputs take few rounds. Needs ROWS, and MASK_SPACE: the address space of the bits.
#include "group/collectives.cl"

#define ROW_WORDS ((ROWS + 31) / 32)

typedef struct {
  uint kept[ROW_WORDS];
  uint dropped[ROW_WORDS];
  uint last_open_round;
} Verdicts;

// A barrier must follow.
INLINE void reset_verdicts(__local Verdicts* v) {
  FOR_EACH_IN_GROUP(i, ROW_WORDS) {
    v->kept[i] = 0;
    v->dropped[i] = 0;
  }
  if (ITEM == 0) v->last_open_round = 0;
}

// Word w of this item's bits is `words[w * ROWS]`. Only the items that are `alive` read theirs.
// Returns whether this item's candidate is kept, and leaves all verdicts in `v`.
INLINE bool settle(__local Verdicts* v, MASK_SPACE const uint* words, bool alive) {
  uint open_words = 0;
#pragma unroll
  for (uint w = 0; w < ROW_WORDS; ++w) {
    if (alive && w <= ITEM / 32 && words[w * ROWS] != 0) open_words |= 1u << w;
  }
  bool undecided = ITEM < ROWS;
  for (uint round = 1;; ++round) {
    const bool keep = undecided && alive && open_words == 0;
    set_flags(v->kept, keep);
    set_flags(v->dropped, undecided && !alive);
    undecided = undecided && alive && !keep;
    if (undecided) v->last_open_round = round;
    sync_local();
    if (v->last_open_round != round) return alive;

    FOR_EACH_BIT(w, undecided ? open_words : 0) {
      const uint rivals = words[w * ROWS];
      if ((rivals & v->kept[w]) != 0) alive = false;
      if ((rivals & ~v->dropped[w]) == 0) open_words ^= 1u << w;
    }
    sync_local();  // All have read this round's verdicts before any adds to them.
  }
}

// The kept candidates before `row`.
INLINE uint kept_before(__local const Verdicts* v, uint row) {
  uint count = 0;
#pragma unroll
  for (uint w = 0; w < ROW_WORDS; ++w) {
    if (32 * w < row) count += popcount(v->kept[w] & bits_before(row, 32 * w));
  }
  return count;
}
