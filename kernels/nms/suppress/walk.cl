// Goes through the boxes that are near a probe, by the grid or by their list. A program has one
// kind of errand there, for which it defines `struct Errand` and `meet_box`. Needs GRID: 1 if the
// list is also entered in a grid.
#include "nms/suppress/grid.cl"

typedef struct Errand Errand;

typedef struct {
  const Probe* probe;
  Boxes boxes;
  uint end;  // Only the boxes before it count.
  Errand* errand;
} Walk;

// Returns whether the walk is over. It may lower `end`. The grid may offer a box more than once.
INLINE bool meet_box(const Segment* s, Walk* walk, uint i);

// Does share `part` of `parts`.
INLINE void walk_list(const Segment* s, Walk* walk, uint part, uint parts) {
  bool is_over = false;
  for (uint first = 32 * part; !is_over && first < walk->end; first += 32 * parts) {
    uint near = near_bits(walk->probe, walk->boxes, first, walk->end);
    while (near != 0 && !is_over) is_over = meet_box(s, walk, first + take_bit(&near));
  }
}

// Whether bounds of these octaves can have that IoU with bounds of these sides.
INLINE bool can_have_iou(float2 sides, uint2 octaves, float iou) {
  if (iou == 0.0f || any(octaves == LEAST_OCTAVE || octaves == MOST_OCTAVE)) return true;
  const float2 cell = as_float2(octaves << 23);
  const float2 ratio = clamp(sides, cell * 0.5f, cell) / sides;
  const float2 shared = fmin(ratio, 1.0f);
  const float intersection = shared.x * shared.y;
  return !(intersection < iou * (1.0f + ratio.x * ratio.y - intersection));
}

// With DECAYS, the grid also holds boxes that lie in heaps, so a walk has only so many steps.
INLINE bool walk_bucket(const Segment* s, Grid grid, Walk* walk, uint bucket, uint* steps) {
  for (uint i = grid.heads[bucket]; i != NO_BOX;) {
    const uint next = grid.links[i];
    const bool may_match = is_near(walk->probe, walk->boxes.bounds[i], walk->boxes.labels[i]);
    if (may_match & (i < walk->end) && meet_box(s, walk, i)) return true;
    if (DECAYS && --*steps == 0) return true;
    i = next;
  }
  return false;
}

// Does share `part` of `parts`: 1, or a multiple of 4. Gives up, and returns false, where that
// takes too many `steps`: the cells of one octave, which its four parts judge alike, or with DECAYS
// boxes.
INLINE bool walk_grid(const Segment* s, Grid grid, uint4 used_octaves, Walk* walk, uint steps,
                      uint part, uint parts) {
  const Probe* probe = walk->probe;
  if (ROTATED && part == 0 && walk_bucket(s, grid, walk, 0, &steps)) return steps != 0;
  const float2 sides = box_sides(probe->box.bounds, pad_of(&s->metric));
  const float ratio = probe->limits.size_ratio * 0.999f;
  const uint2 least = max(used_octaves.xy, octaves_of(grid, sides * ratio));
  const uint2 most =
      min(~used_octaves.zw, ratio > 0.0f ? octaves_of(grid, sides / ratio) : (uint2)(MOST_OCTAVE));
  if (any(least > most)) return true;

  const uint2 span = most - least + 1;
  const uint2 own = clamp(octaves_of(grid, sides), least, most);
  // Four parts take every other row and column of cells, and each four every so many octaves.
  const int step = parts == 1 ? 1 : 2;
  const uint pairs = SIZED_CELLS ? span.x * span.y : span.x;
  for (uint pair = part / 4; pair < pairs; pair += ceil_div(parts, 4)) {
    // The box's own octaves come first, as the likeliest to hold a match.
    const uint2 turn = own + (SIZED_CELLS ? (uint2)(pair % span.x, pair / span.x) : (uint2)(pair));
    const uint2 octaves = select(turn, turn - span, turn > most);
    if (SIZED_CELLS && !can_have_iou(sides, octaves, probe->limits.bounds_iou * 0.999f)) continue;
    // A box that reaches a cell starts in it or in the one before.
    const int2 first = cell_of(probe->reach.xy, octaves) - 1;
    const int2 size = max(cell_of(probe->reach.zw, octaves) - first + 1, 0);
    if ((float)size.x * (float)size.y > steps) return false;
    for (int y = part / 2 % 2; y < size.y; y += step) {
      for (int x = part % 2; x < size.x; x += step) {
        const uint bucket = bucket_of(grid, probe->box.label, octaves, first + (int2)(x, y));
        if (walk_bucket(s, grid, walk, bucket, &steps)) return steps != 0;
      }
    }
  }
  return true;
}

// Whether the grid is quicker than testing all of a list.
INLINE bool is_worth_a_grid(uint count, uint parts) {
  return GRID && count > (parts == 1 ? 256 : parts == BAND_PARTS ? 32 * parts : 128 * parts);
}
