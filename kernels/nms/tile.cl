// Up to TILE boxes in local memory, for a group's items to test theirs against.
#include "nms/screen.cl"

typedef struct {
  float4 bounds[TILE];
  int labels[TILE];
  ulong keys[TILE];
  Screen screen;
} Tile;

INLINE Box tile_box(__local const Tile* tile, uint slot) {
  const Box box = {tile->keys[slot], tile->bounds[slot], tile->labels[slot]};
  return box;
}

INLINE void put_in_tile(__local Tile* tile, Frame frame, uint slot, Box box) {
  tile->keys[slot] = box.key;
  tile->bounds[slot] = box.bounds;
  tile->labels[slot] = box.label;
  mark_box(&tile->screen, frame, slot, box);
}

// Takes `count` boxes from `first` on, and ends with a barrier.
INLINE void fill_tile(__local Tile* tile, Frame frame, Boxes boxes, uint first, uint count) {
  const uint words = ceil_div(count, 32);
  FOR_EACH_IN_GROUP(i, 32 * words) {
    Box box = no_box();
    if (i < count) box = box_at(boxes, first + i);
    put_in_tile(tile, frame, i, box);
  }
  tabulate(&tile->screen, words);
}

// A box as it meets a tile.
typedef struct {
  Box box;
  uint query;
  float threshold;
} Visitor;

// Of the boxes of one word, those that the screen does not rule out.
INLINE uint near_in_tile(__local const Tile* tile, Visitor visitor, uint word) {
  return screened_bits(&tile->screen, visitor.query, visitor.box.label, word);
}

// Of some near boxes of one word, those that suppress a visitor that is not empty.
INLINE uint suppressors_among(const Segment* s, __local const Tile* tile, Visitor visitor,
                              uint word, uint bits) {
  FOR_EACH_BIT(i, bits) {
    const bool does = suppresses(s, tile_box(tile, 32 * word + i), visitor.box, visitor.threshold);
    bits ^= does ? 0 : 1u << i;
  }
  return bits;
}

// Whether one of the tile's `count` boxes suppresses the visitor. Each item moves on to its next
// word by itself, so items that run in step take only as many turns as the busiest needs.
INLINE bool tile_covers(const Segment* s, __local const Tile* tile, Visitor visitor, uint count) {
  if (is_empty(visitor.box)) return false;
  uint words = 0;
#pragma unroll
  for (uint word = 0; word < TILE_WORDS; ++word) {
    if (32 * word < count && near_in_tile(tile, visitor, word) != 0) words |= 1u << word;
  }
  uint word = 0;
  uint bits = 0;
  while ((words | bits) != 0) {
    if (bits == 0) {
      word = take_bit(&words);
      bits = near_in_tile(tile, visitor, word);
    }
    const Box other = tile_box(tile, 32 * word + take_bit(&bits));
    if (suppresses(s, other, visitor.box, visitor.threshold)) return true;
  }
  return false;
}
