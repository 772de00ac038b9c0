// What block_parallel.cl does, for groups of one item, whose block is a single candidate.
#include "nms/suppress/kept.cl"

typedef struct {
  uint used_octaves[4];
} BlockMemory;

INLINE void reset_block(__local BlockMemory* m) {}

INLINE bool passes(const Segment* s, __local BlockMemory* m, const Kept* kept, bool exists, Box box,
                   uint* owner) {
  if (!exists || box.key == NO_KEY || is_class_full(s, box.key)) return false;
  const uint cover = find_cover(s, kept, vload4(0, m->used_octaves), box, 0, 1);
  *owner = owner_at(s, kept, cover);
  return cover == NO_BOX;
}

INLINE bool can_be_kept(const Segment* s, __local BlockMemory* m, const Kept* kept, bool exists,
                        Box box) {
  uint owner;
  return passes(s, m, kept, exists, box, &owner);
}

INLINE uint decide_block(const Segment* s, __local BlockMemory* m, Kept* kept, bool exists,
                         Box box) {
  uint owner = NO_OWNER;
  if (passes(s, m, kept, exists, box, &owner)) {
    add_kept(s, kept, m->used_octaves, kept->count, box);
    count_kept(s, kept, 1);
  }
  return owner;
}
