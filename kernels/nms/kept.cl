// A segment's kept boxes, best first.
// Needs GRID: 1 if they are also entered in a grid.
#include "nms/grid.cl"

typedef struct {
  Boxes boxes;
  Grid grid;
  uint count;
  float threshold;  // Eta lowers it as boxes are kept.
} Kept;

INLINE Kept open_kept(const Segment* s, uint count) {
  const Params* p = s->job->p;
  const Kept kept = {open_boxes(s, p->kept), open_grid(s), count, p->iou_threshold};
  return kept;
}

INLINE void add_kept(const Segment* s, const Kept* kept, __local uint* used_levels, uint rank,
                     Box box) {
  if (rank >= s->job->p->keep_limit) return;
  kept->boxes.keys[rank] = box.key;
  kept->boxes.bounds[rank] = box.bounds;
  kept->boxes.labels[rank] = box.label;
  if (GRID) insert_box(s, kept->grid, used_levels, rank, box);
}

INLINE bool threshold_adapts(const Params* p, const Kept* kept) {
  return p->eta < 1.0f && kept->threshold > 0.5f;
}

// While the threshold adapts, boxes are added one at a time.
INLINE void count_kept(const Params* p, Kept* kept, uint added) {
  kept->count = min(kept->count + added, p->keep_limit);
  if (added != 0 && threshold_adapts(p, kept)) kept->threshold *= p->eta;
}

// Whether a kept box suppresses the probe. `parts` items may share the search; then it does if any
// of them says so.
OUTLINED bool is_covered(const Segment* s, const Kept* kept, uint4 used_levels, const Probe* probe,
                         uint part, uint parts) {
  if (is_empty(probe->box)) return false;
  // Testing all of a short list is quicker than the grid.
  if (GRID && kept->count > (parts == 1 ? 256 : 32 * parts)) {
    const GridAnswer answer =
        search_grid(s, kept->grid, used_levels, kept->boxes, kept->count, probe, part, parts);
    if (answer != GRID_TOO_WIDE) return answer == GRID_COVERED;
    // The four parts of those levels give up together, but the others may not have.
    parts = min(parts, 4u);
    part %= 4;
  }
  for (uint first = 32 * part; first < kept->count; first += 32 * parts) {
    FOR_EACH_BIT(i, near_bits(probe, kept->boxes, first, kept->count)) {
      if (suppresses(s, box_at(kept->boxes, first + i), probe->box, probe->threshold)) return true;
    }
  }
  return false;
}

OUTLINED uint kept_of_class(const Segment* s, const Kept* kept, int class_id) {
  uint count = 0;
#pragma unroll 1
  for (uint i = 0; i < kept->count; ++i) {
    count += class_of(s->job, s->image, (uint)kept->boxes.keys[i]) == class_id;
  }
  return count;
}

INLINE bool is_class_full(const Segment* s, const Kept* kept, Box box) {
  const uint quota = s->job->p->class_quota;
  return quota != 0 && kept_of_class(s, kept, class_of(s->job, s->image, (uint)box.key)) >= quota;
}
