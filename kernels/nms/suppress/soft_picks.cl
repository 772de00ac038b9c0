// The picks of a round of Soft-NMS: the best candidates that are left, in order, as far as none of
// them lowers another. Each item has every GROUP_SIZE-th candidate, and offers its best.
#define TRAY 32
#include "group/collectives.cl"
#include "nms/order/rank.cl"
#include "nms/suppress/screen.cl"
#include "nms/suppress/segment.cl"

// A given area can make a factor negative, and so a negative score positive.
#define PICKS (GROUP_SIZE < 32 || GIVEN_AREAS ? 1 : GROUP_SIZE < 128 ? GROUP_SIZE / 4 : 32)

// Ranks are as `rank_of` gives them, or UINT_MAX for none.
typedef struct {
  uint3 best;
  uint3 second;  // No other candidate of the item's is better.
  uint best_at;
} Offer;

typedef struct {
  float4 bounds[PICKS];
  float4 reaches[PICKS];
  int labels[PICKS];
  float4 shapes[SHAPES ? PICKS : 1];
  float twists[SHAPES ? PICKS : 1];
  uint count;
  Screen screen;   // Of the reaches, with the best pick in the last row.
  uint extent[4];  // Of the entrants.

  uint3 offers[GROUP_SIZE];
  uint offer_count;
  uint work[3];
  uint team_bests[PICKS];  // The scores of their ranks; UINT_MAX between rounds.
} PickMemory;

INLINE Box pick_at(__local const PickMemory* picks, uint i) {
  const Box box = {NO_KEY, GEOMETRY_AT(*picks, i)};
  return box;
}

INLINE bool is_near_pick(__local const PickMemory* picks, uint i, float4 bounds, int label) {
  return reaches(picks->reaches[i], bounds) & (label == picks->labels[i]);
}

// Returns the ruler of the screen. All items call it together.
INLINE Ruler open_picks(const Segment* s, __local PickMemory* picks, Boxes staged) {
  FOR_EACH_IN_GROUP(i, 4) picks->extent[i] = UINT_MAX;
  FOR_EACH_IN_GROUP(team, PICKS) picks->team_bests[team] = UINT_MAX;
  FOR_EACH_IN_GROUP(row, TRAY) mark_row(&picks->screen, row, 0, NO_LABEL_BIN);
  uint4 extent = UINT_MAX;
  FOR_EACH_IN_GROUP(i, PICKS > 1 ? s->entrants : 0) {
    const Box box = box_at(staged, i);
    if (!is_empty(box)) extent = min(extent, extent_of(box));
  }
  sync_local();
  local_min4(picks->extent, extent);
  sync_local();
  return make_ruler(vload4(0, picks->extent));
}

// Of the first `count` picks, at least one, those that may be near a box. The best has the highest
// bit.
INLINE uint screened_picks(__local const PickMemory* picks, Ruler ruler, uint count, Box box) {
  const uint bits =
      PICKS == 1 ? (is_near_pick(picks, 0, box.bounds, box.label) ? UINT_MAX : 0)
                 : screened_bits(&picks->screen, edge_bins(ruler, box.bounds.zwxy), box.label, 0);
  return bits & UINT_MAX << (TRAY - count);
}

// Takes at most `most` picks, and returns the place that this item's offer has or would have among
// them. All items call it together, and a barrier must come between two calls.
INLINE uint choose_picks(const Segment* s, __local PickMemory* picks, Ruler ruler, Boxes staged,
                         Offer offer, float threshold, uint most) {
  if (ITEM == 0) picks->offer_count = 0;
  local_min(&picks->team_bests[ITEM % PICKS], offer.best.x);
  bool is_offered = is_less(offer.best, group_least(offer.second, picks->work));
  // In a sorted list that holds for every item, but only about PICKS score as high as some team's
  // best.
  uint needed = 0;
#pragma unroll 8
  for (uint team = 0; team < PICKS; ++team) needed = max(needed, picks->team_bests[team]);
  is_offered &= offer.best.x <= needed;
  Box box = no_box();
  if (is_offered) {
    picks->offers[local_add(&picks->offer_count, 1)] = offer.best;
    box = box_at(staged, offer.best_at);
  }
  sync_local();

  const uint count = min(min(picks->offer_count, (uint)PICKS), most);
  uint place = is_offered ? 0 : UINT_MAX;
#pragma unroll 4
  for (uint i = 0; i < (is_offered ? picks->offer_count : 0); ++i) {
    place += is_less(picks->offers[i], offer.best);
  }
  if (place < count) {
    PUT_GEOMETRY(*picks, place, box);
    const float4 reach = picks->reaches[place] = make_probe(&s->metric, box, threshold).reach;
    if (PICKS > 1) {
      mark_row(&picks->screen, TRAY - 1 - place, edge_bins(ruler, reach),
               (uint)box.label % SCREEN_BINS);
    }
  }
  if (ITEM == 0) picks->count = count;
  FOR_EACH_IN_GROUP(team, PICKS) picks->team_bests[team] = UINT_MAX;
  sync_local();

  if (PICKS > 1) fill_table(&picks->screen, 1);
  // Decay raises a negative score, up to 0.
  if (place != 0 && place < count && ~offer.best.x <= ordered_bits(0.0f)) {
    local_min(&picks->count, place);
  }
  FOR_EACH_IN_GROUP(pair, count * PICKS) {
    const uint later = pair / PICKS;
    if (pair % PICKS < later &&
        is_near_pick(picks, pair % PICKS, picks->bounds[later], picks->labels[later])) {
      local_min(&picks->count, later);
    }
  }
  sync_local();
  return place;
}

// The key of a candidate that is near a pick, once that is kept; NO_KEY if it falls out.
OUTLINED ulong decay(const Metric* m, const DecayParams* p, Box pick, Box box, float threshold) {
  if (box.key == NO_KEY || (!p->gaussian && !matches(m, pick, box, threshold))) return box.key;
  const float overlap = overlap_of(m, pick, box);
  const float score = key_score(box.key);
  const float decayed =
      score * (p->gaussian ? exp(p->sigma_factor * overlap * overlap) : 1.0f - overlap);
  if (decayed == score) return box.key;
  const bool stays = !isnan(decayed) && ordered_bits(decayed) >= p->floor;
  return stays ? make_key(decayed, (uint)box.key) : NO_KEY;
}

// The same for any candidate, once the first `count` picks are kept.
INLINE ulong decay_by_picks(const Metric* m, const DecayParams* p, __local const PickMemory* picks,
                            Ruler ruler, uint count, Box box, float threshold) {
  FOR_EACH_BIT(bit, screened_picks(picks, ruler, count, box)) {
    const uint pick = TRAY - 1 - bit;
    if (!is_near_pick(picks, pick, box.bounds, box.label)) continue;
    box.key = decay(m, p, pick_at(picks, pick), box, threshold);
  }
  return box.key;
}
