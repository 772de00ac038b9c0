// A segment's kept boxes, best first.
// Needs GRID: 1 if they are also entered in a grid.
#include "nms/grid.cl"

// Up to this many kept boxes, testing them all is quicker than the grid.
#define GRID_FROM (SERIAL_DEVICE ? 256 : 512)

typedef struct {
  Boxes boxes;
  Grid grid;
  uint count;
} Kept;

INLINE Kept open_kept(const Segment* s, uint count) {
  const Kept kept = {open_boxes(s, s->job->p->kept), open_grid(s), count};
  return kept;
}

INLINE void add_kept(const Segment* s, const Kept* kept, __local uint* used_levels, uint rank,
                     Box box) {
  store_box(kept->boxes, rank, box);
  if (GRID) insert_box(s, kept->grid, used_levels, rank, box);
}

// Whether a kept box suppresses the probe. `parts` items may share the search; then it does if any
// of them says so.
OUTLINED bool is_covered(const Segment* s, const Kept* kept, uint4 used_levels, const Probe* probe,
                         uint part, uint parts) {
  if (is_empty(probe->box)) return false;
  if (GRID && kept->count > GRID_FROM) {
    const GridAnswer answer =
        search_grid(s, kept->grid, used_levels, kept->boxes, kept->count, probe, part, parts);
    if (answer != GRID_TOO_WIDE) return answer == GRID_COVERED;
    // The other parts may not have given up, so this one tests every box.
    part = 0;
    parts = 1;
  }
  for (uint first = 32 * part; first < kept->count; first += 32 * parts) {
    FOR_EACH_BIT(i, near_bits(s, probe, kept->boxes, first, kept->count)) {
      if (suppresses(s, probe, kept->boxes, first + i)) return true;
    }
  }
  return false;
}
