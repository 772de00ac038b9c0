// A segment's kept boxes, best first.
#include "nms/suppress/match.cl"
#include "nms/suppress/tallies.cl"

typedef struct {
  Boxes boxes;
  Grid grid;
  uint count;
  float threshold;  // Eta lowers it as boxes are kept.
} Kept;

INLINE Kept open_kept(const Segment* s, Grid grid, uint count) {
  const Kept kept = {open_boxes(s, s->p->kept, 0), grid, count, s->metric.p->threshold};
  return kept;
}

// Returns whether the limit has room for it.
INLINE bool add_kept_key(const Segment* s, const Kept* kept, uint rank, ulong key) {
  if (rank >= s->p->keep_limit) return false;
  kept->boxes.keys[rank] = key;
  return true;
}

INLINE void add_kept(const Segment* s, const Kept* kept, __local uint* used_octaves, uint rank,
                     Box box) {
  if (!add_kept_key(s, kept, rank, box.key)) return;
  PUT_GEOMETRY(kept->boxes, rank, box);
  if (USES(s->job, CLASS_QUOTA)) atomic_inc(&tally_of(s, box.key, true)->count);
  if (GRID) insert_box(s, kept->grid, used_octaves, rank, box);
}

INLINE bool threshold_adapts(const Segment* s, const Kept* kept) {
  return USES(s->job, ETA) && kept->threshold > 0.5f;
}

// While the threshold adapts, boxes are added one at a time.
INLINE void count_kept(const Segment* s, Kept* kept, uint added) {
  kept->count = min(kept->count + added, s->p->keep_limit);
  if (added != 0 && threshold_adapts(s, kept)) kept->threshold *= s->p->eta;
}

// The rank of a kept box that suppresses this one, or NO_BOX, as far as share `lane` of `lanes`
// tells. With SWEEP_OWNS it is the first.
INLINE uint find_cover(const Segment* s, const Kept* kept, uint4 used_octaves, Box box, uint lane,
                       uint lanes) {
  const Probe probe = make_probe(&s->metric, box, strict_threshold(&s->metric, kept->threshold));
  return find_match(s, &kept->boxes, kept->count, &kept->grid, used_octaves, &probe,
                    USES(s->job, SWEEP_OWNS), lane, lanes);
}

// An owner goes by its key's index.
#define NO_OWNER UINT_MAX

INLINE uint owner_at(const Segment* s, const Kept* kept, uint rank) {
  return USES(s->job, SWEEP_OWNS) && rank != NO_BOX ? (uint)kept->boxes.keys[rank] : NO_OWNER;
}
