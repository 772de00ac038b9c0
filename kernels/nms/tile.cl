// Up to TILE boxes in local memory, for a group's items to test theirs against.
// Needs TILE, a multiple of 32.
#include "nms/overlap.cl"

typedef struct {
  float4 bounds[TILE];
  int labels[TILE];
  ulong keys[TILE];
} Tile;

DEFINE_NEAR_BITS(near_bits_in_tile, __local)

INLINE Box tile_box(__local const Tile* tile, uint i) {
  const Box box = {tile->keys[i], tile->bounds[i], tile->labels[i]};
  return box;
}

INLINE void put_in_tile(__local Tile* tile, uint i, Box box) {
  tile->keys[i] = box.key;
  tile->bounds[i] = box.bounds;
  tile->labels[i] = box.label;
}

// Of up to 32 boxes from `first` to before `end`, those that are `wanted` and suppress the probe.
INLINE uint suppressors_in_tile(const Segment* s, const Probe* probe, __local const Tile* tile,
                                uint first, uint end, uint wanted) {
  uint bits =
      wanted & near_bits_in_tile(probe, tile->bounds + first, tile->labels + first, end - first);
  FOR_EACH_BIT(i, bits) {
    if (!suppresses(s, probe, tile_box(tile, first + i))) bits ^= 1u << i;
  }
  return bits;
}
