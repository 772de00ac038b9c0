// What block_parallel.cl does, for groups of one item, whose block is a single candidate.
#include "nms/kept.cl"

typedef struct {
  uint used_levels[4];
} BlockMemory;

INLINE void reset_block(__local BlockMemory* m) {}

INLINE bool has_place(const Segment* s, __local BlockMemory* m, const Kept* kept, Box box) {
  const Probe probe = make_probe(s, box, strict_threshold(s->job->p, kept->threshold));
  return !is_class_full(s, kept, box) &&
         !is_covered(s, kept, vload4(0, m->used_levels), &probe, 0, 1);
}

INLINE bool can_be_kept(const Segment* s, __local BlockMemory* m, const Kept* kept, bool exists,
                        ulong key) {
  return exists && has_place(s, m, kept, load_box(s, key));
}

INLINE void decide_block(const Segment* s, __local BlockMemory* m, Kept* kept, bool alive,
                         ulong key) {
  const Box box = load_box(s, key);
  if (!alive || !has_place(s, m, kept, box)) return;
  add_kept(s, kept, m->used_levels, kept->count, box);
  count_kept(s->job->p, kept, 1);
}
