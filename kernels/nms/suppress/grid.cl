// A spatial hash of boxes. A box has an octave on each axis, the power of two just above its side,
// and is listed in the cell of that size that holds its first corner. Kept boxes overlap each other
// little, so a cell holds few whatever the scale or shape, and a look-up takes constant time.
//
// Where the metric limits no sizes, a probe must visit every octave. Cells are then square, and no
// smaller than a typical box, so that one speck does not make every probe visit countless cells.
#include "group/atomics.cl"
#include "nms/suppress/segment.cl"

#define NO_BOX UINT_MAX
#define LEAST_OCTAVE 27  // Octaves are biased exponents, kept where their inverses are normal.
#define MOST_OCTAVE 250

// The octaves in use are four words that only fall: the least on each axis, then the greatest on
// each axis, inverted.
#define NO_OCTAVES UINT_MAX

typedef struct {
  __global uint* heads;  // Bucket 0 lists the boxes that are EVERYWHERE.
  __global uint* links;
  uint buckets;
  uint least_octave;
} Grid;

INLINE Grid open_grid(const Segment* s, uint least_octave) {
  const SuppressParams* p = s->p;
  const uint fitting = 2u << (32 - clz(min(s->entrants, p->grid_buckets)));
  const Grid grid = {SCRATCH(uint, s->job, p->grid_heads, s->number, p->grid_buckets),
                     SCRATCH(uint, s->job, p->grid_links, s->number, p->kept.stride),
                     min(fitting + 9, p->grid_buckets), LIMITS_SIZES ? LEAST_OCTAVE : least_octave};
  return grid;
}

// As an earlier launch has left it.
INLINE Grid reopen_grid(const Segment* s) {
  return open_grid(s, LIMITS_SIZES ? 0 : s->state[STATE_LEAST_OCTAVE]);
}

INLINE void clear_grid(Grid grid, uint first, uint step) {
#pragma unroll 1
  for (uint i = first; i < grid.buckets; i += step) grid.heads[i] = NO_BOX;
}

INLINE uint2 octaves_of(Grid grid, float2 sides) {
  if (!LIMITS_SIZES) sides = fmax(sides.x, sides.y);
  return clamp((as_uint2(sides) >> 23) + 1, (uint2)(grid.least_octave), (uint2)(MOST_OCTAVE));
}

// The top octave has no bound on its sides, and so a single cell.
INLINE int2 cell_of(float2 point, uint2 octaves) {
  const float2 inverse = as_float2((254 - octaves) << 23);
  const float2 cell = clamp(floor(point * inverse), -0x1p29f, 0x1p29f);
  return select(convert_int2(cell), (int2)(0), octaves == MOST_OCTAVE);
}

// Neighbouring cells of a row mostly share a cache line.
INLINE uint bucket_of(Grid grid, int label, uint2 octaves, int2 cell) {
  uint hash = (uint)(cell.x >> 3) * 0x9E3779B1u + (uint)cell.y * 0x85EBCA77u +
              (uint)label * 0xC2B2AE3Du + (octaves.x << 8 | octaves.y) * 0x27D4EB2Fu;
  hash = (hash ^ hash >> 15) * 0x2C1B3C6Du;
  return 1 + mul_hi(hash, grid.buckets - 8) + (cell.x & 7);
}

INLINE void insert_box(const Segment* s, Grid grid, __local uint* used_octaves, uint i, Box box) {
  if (is_empty(box)) return;
  const bool is_everywhere = ROTATED && box.bounds.x == EVERYWHERE.x;
  const uint2 octaves = octaves_of(grid, box_sides(box.bounds, pad_of(&s->metric)));
  const uint bucket = bucket_of(grid, box.label, octaves, cell_of(box.bounds.xy, octaves));
  grid.links[i] = atomic_xchg(&grid.heads[is_everywhere ? 0 : bucket], i);
  if (!is_everywhere) local_min4(used_octaves, (uint4)(octaves, ~octaves));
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

// A search for a match among the boxes before `end`, which then becomes that box. One that
// `wants_first` goes on until it has the first, and any other stops at once.
typedef struct {
  const Probe* probe;
  Boxes boxes;
  uint end;
  bool wants_first;
  bool has_found;
} Search;

// Returns whether the search is over.
INLINE bool test_box(const Segment* s, Search* search, uint i) {
  const Probe* probe = search->probe;
  if (!matches(&s->metric, box_at(search->boxes, i), probe->box, probe->threshold)) return false;
  search->end = i;
  search->has_found = true;
  return !search->wants_first;
}

INLINE bool search_bucket(const Segment* s, Grid grid, Search* search, uint bucket) {
  for (uint i = grid.heads[bucket]; i != NO_BOX;) {
    const uint next = grid.links[i];
    const bool may_match = is_near(search->probe, search->boxes.bounds[i], search->boxes.labels[i]);
    if (may_match & (i < search->end) && test_box(s, search, i)) return true;
    i = next;
  }
  return false;
}

// Does share `part` of `parts`: 1, or a multiple of 4. Gives up, and returns false, where that
// would visit more than `most_cells` of one octave.
INLINE bool search_grid(const Segment* s, Grid grid, uint4 used_octaves, Search* search,
                        uint most_cells, uint part, uint parts) {
  const Probe* probe = search->probe;
  if (ROTATED && part == 0 && search_bucket(s, grid, search, 0)) return true;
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
  const uint pairs = LIMITS_SIZES ? span.x * span.y : span.x;
  for (uint pair = part / 4; pair < pairs; pair += ceil_div(parts, 4)) {
    // The box's own octaves come first, as the likeliest to hold a match.
    const uint2 turn = own + (LIMITS_SIZES ? (uint2)(pair % span.x, pair / span.x) : (uint2)(pair));
    const uint2 octaves = select(turn, turn - span, turn > most);
    if (!can_have_iou(sides, octaves, probe->limits.bounds_iou * 0.999f)) continue;
    // A box that reaches a cell starts in it or in the one before.
    const int2 first = cell_of(probe->reach.xy, octaves) - 1;
    const int2 size = max(cell_of(probe->reach.zw, octaves) - first + 1, 0);
    if ((float)size.x * (float)size.y > most_cells) return false;
    for (int y = part / 2 % 2; y < size.y; y += step) {
      for (int x = part % 2; x < size.x; x += step) {
        const uint bucket = bucket_of(grid, probe->box.label, octaves, first + (int2)(x, y));
        if (search_bucket(s, grid, search, bucket)) return true;
      }
    }
  }
  return true;
}
