// A spatial hash of the kept boxes. A box has a level on each axis, the power of two just above its
// side, and is listed in the cell of that size that holds its first corner. Kept boxes overlap each
// other little, so a cell holds few whatever the scale or shape, and a look-up takes constant time.
#include "group/atomics.cl"
#include "nms/overlap.cl"

#define END_OF_CELL UINT_MAX
#define LEAST_LEVEL 27  // Levels are biased exponents, kept where their inverses are normal.
#define MOST_LEVEL 250

typedef struct {
  __global uint* heads;
  __global uint* links;
  uint buckets;
} Grid;

INLINE Grid open_grid(const Segment* s) {
  const Params* p = s->job->p;
  const uint fitting = 2u << (32 - clz(min(s->entrants, p->grid_buckets)));
  const Grid grid = {SCRATCH(uint, s->job, p->grid_heads, s->number, p->grid_buckets),
                     SCRATCH(uint, s->job, p->grid_links, s->number, p->kept.stride),
                     min(fitting + 8, p->grid_buckets)};
  return grid;
}

// The levels in use are four words that only fall: the least on each axis, then the greatest on
// each axis, inverted.
#define NO_LEVELS UINT_MAX

INLINE void clear_grid(Grid grid, uint first, uint step) {
#pragma unroll 1
  for (uint i = first; i < grid.buckets; i += step) grid.heads[i] = END_OF_CELL;
}

INLINE uint2 levels_of(float2 sides) {
  return clamp((as_uint2(sides) >> 23) + 1, (uint2)(LEAST_LEVEL), (uint2)(MOST_LEVEL));
}

// The top level has no bound on its sides, and so a single cell.
INLINE int2 cell_of(float2 point, uint2 levels) {
  const float2 inverse = as_float2((254 - levels) << 23);
  const float2 cell = clamp(floor(point * inverse), -0x1p29f, 0x1p29f);
  return select(convert_int2(cell), (int2)(0), levels == MOST_LEVEL);
}

// Neighbouring cells of a row mostly share a cache line.
INLINE uint bucket_of(Grid grid, int label, uint2 levels, int2 cell) {
  uint hash = (uint)(cell.x >> 3) * 0x9E3779B1u + (uint)cell.y * 0x85EBCA77u +
              (uint)label * 0xC2B2AE3Du + (levels.x << 8 | levels.y) * 0x27D4EB2Fu;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
  return mul_hi(hash, grid.buckets - 7) + (cell.x & 7);
}

INLINE void insert_box(const Segment* s, Grid grid, __local uint* used_levels, uint i, Box box) {
  if (is_empty(box)) return;
  const uint2 levels = levels_of(box_sides(box.bounds, s->job->p->pad));
  const uint bucket = bucket_of(grid, box.label, levels, cell_of(box.bounds.xy, levels));
  grid.links[i] = atomic_xchg(&grid.heads[bucket], i);
  local_min4(used_levels, (uint4)(levels, ~levels));
}

// Whether a box of these levels can have the IoU `share` with one of these sides.
INLINE bool can_match(float2 sides, uint2 levels, float share) {
  if (any(levels == LEAST_LEVEL || levels == MOST_LEVEL)) return true;
  const float2 cell = as_float2(levels << 23);
  const float2 ratio = clamp(sides, cell * 0.5f, cell) / sides;
  const float2 shared = fmin(ratio, 1.0f);
  const float intersection = shared.x * shared.y;
  return !(intersection < share * (1.0f + ratio.x * ratio.y - intersection));
}

typedef enum { GRID_CLEAR, GRID_COVERED, GRID_TOO_WIDE } GridAnswer;

// Looks for a kept box that suppresses the probe, in share `part` of `parts`: 1, or a multiple
// of 4. Gives up where that would visit more cells than there are kept boxes.
INLINE GridAnswer search_grid(const Segment* s, Grid grid, uint4 used_levels, Boxes kept,
                              uint kept_count, const Probe* probe, uint part, uint parts) {
  const float2 sides = box_sides(probe->box.bounds, s->job->p->pad);
  const float share = probe->side_share * 0.999f;
  const uint2 least = max(used_levels.xy, levels_of(sides * share));
  const uint2 most =
      min(~used_levels.zw, share > 0.0f ? levels_of(sides / share) : (uint2)(MOST_LEVEL));
  if (any(least > most)) return GRID_CLEAR;

  const uint2 span = most - least + 1;
  const uint2 own = clamp(levels_of(sides), least, most);
  // Four parts take every other row and column of cells, and each four every so many levels.
  const int step = parts == 1 ? 1 : 2;
  for (uint pair = part / 4; pair < span.x * span.y; pair += ceil_div(parts, 4)) {
    // The box's own levels come first, as the likeliest to cover it.
    const uint2 turn = own + (uint2)(pair % span.x, pair / span.x);
    const uint2 levels = select(turn, turn - span, turn > most);
    if (!can_match(sides, levels, share)) continue;
    // A box that reaches a cell starts in it or in the one before.
    const int2 first = cell_of(probe->reach.xy, levels) - 1;
    const int2 size = max(cell_of(probe->reach.zw, levels) - first + 1, 0);
    if ((long)size.x * size.y > kept_count) return GRID_TOO_WIDE;
    for (int y = part / 2 % 2; y < size.y; y += step) {
      for (int x = part % 2; x < size.x; x += step) {
        uint i = grid.heads[bucket_of(grid, probe->box.label, levels, first + (int2)(x, y))];
        while (i != END_OF_CELL) {
          const uint next = grid.links[i];
          const Box other = box_at(kept, i);
          if (is_near(probe, other) && suppresses(s, other, probe->box, probe->threshold))
            return GRID_COVERED;
          i = next;
        }
      }
    }
  }
  return GRID_CLEAR;
}
