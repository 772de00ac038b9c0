// A key's place is the number of keys before it. Several items share that count, which spreads
// even a short list over the device. A group takes stretches of `keys` keys, a power of two, and
// each has as many lanes as that leaves it.
#include "nms/order/sort.cl"

#define NO_PLACE UINT_MAX

// The lane that has the least to search.
INLINE bool is_last_lane(uint keys) {
  return ITEM >= GROUP_SIZE - keys;
}

// Moves each key of a stretch to `first` plus its lanes' counts. Returns that place to the last.
INLINE uint place_key(const SortPass* pass, __local uint* counts, uint begin, uint keys, ulong key,
                      uint first, uint count) {
  counts[ITEM] = count;
  sync_local();
  uint place = NO_PLACE;
  const uint own = ITEM & (keys - 1);
  if (is_last_lane(keys) && begin + own < pass->length) {
    place = first;
#pragma unroll 8
    for (uint item = own; item < GROUP_SIZE; item += keys) place += counts[item];
    pass->to[place] = key;
  }
  sync_local();
  return place;
}

INLINE ulong own_key(const SortPass* pass, uint begin, uint keys) {
  return pass->from[min(begin + (ITEM & (keys - 1)), pass->length - 1)];
}

INLINE uint keys_of(JoinParams join) {
  return GROUP_SIZE >> join.lane_bits;
}

// Searches each piece of its fan for each key of a stretch, and places it.
INLINE uint join_key(const SortPass* pass, __local uint* counts, uint begin, ulong key,
                     JoinParams join) {
  const uint piece = join.piece;
  const uint first_piece = begin / piece / join.fan * join.fan;
  const uint end = min(first_piece + join.fan, ceil_div(pass->length, piece));
  uint count = 0;
  for (uint i = first_piece + (ITEM << join.lane_bits) / GROUP_SIZE; i < end;
       i += 1u << join.lane_bits) {
    count += search_piece(pass, key, i * piece, min(i * piece + piece, pass->length)) - i * piece;
  }
  return place_key(pass, counts, begin, keys_of(join), key, first_piece * piece, count);
}
