// Takes the next slab of keys, in order, from an unordered list. One histogram both finds how many
// fit and sorts them into bins, which leaves each key to be ranked among the few of its bin.
// Needs SLAB, a power of two of at least GROUP_SIZE.
#include "common/key.cl"
#include "group/collectives.cl"

#define BINS_PER_ITEM (SLAB / GROUP_SIZE)

// Shares a list among the items, with four loads under way at once.
// clang-format off
#define FOR_EACH_KEY(key, keys, count)                                          \
  _Pragma("unroll 1") for (uint at = ITEM; at < (count); at += 4 * GROUP_SIZE)  \
    for (ulong4 ahead = load_keys(keys, at, count); ahead.x != NO_KEY;          \
         ahead = (ulong4)(ahead.yzw, NO_KEY))                                   \
      for (ulong key = ahead.x; key != NO_KEY; key = NO_KEY)
// clang-format on

INLINE ulong4 load_keys(__global const ulong* keys, uint at, uint count) {
  return (ulong4)(keys[at], at + GROUP_SIZE < count ? keys[at + GROUP_SIZE] : NO_KEY,
                  at + 2 * GROUP_SIZE < count ? keys[at + 2 * GROUP_SIZE] : NO_KEY,
                  at + 3 * GROUP_SIZE < count ? keys[at + 3 * GROUP_SIZE] : NO_KEY);
}

typedef struct {
  ulong slab[SLAB];
  ulong binned[SLAB + 4] __attribute__((aligned(16)));
  uint bins[SLAB];
  uint scan[GROUP_SIZE];
  uint bounds[4];
  uint cut_bin;  // The first bin that does not fit.
  uint taken;    // The keys in the bins before it.
} Selection;

// Keys from `least` to `most`, cut into at most SLAB bins of 2^shift.
typedef struct {
  ulong least;
  ulong most;
  uint shift;
} Binning;

INLINE Binning make_binning(ulong least, ulong most) {
  const Binning binning = {least, most,
                           (uint)max((int)clz((ulong)SLAB - 1) - (int)clz(most - least), 0)};
  return binning;
}

// SLAB for a key outside the range.
INLINE uint bin_of(Binning binning, ulong key) {
  const bool inside = key >= binning.least && key <= binning.most;
  return inside ? (uint)((key - binning.least) >> binning.shift) : SLAB;
}

// Spans the keys from `floor` up. Each word is bounded on its own, as atomics have 32 bits.
INLINE Binning span_keys(__local Selection* s, __global const ulong* keys, uint count,
                         ulong floor) {
  FOR_EACH_IN_GROUP(i, 4) s->bounds[i] = UINT_MAX;
  uint4 bounds = UINT_MAX;
  FOR_EACH_KEY(key, keys, count) {
    const uint2 words = (uint2)(high_word(key), (uint)key);
    if (key >= floor) bounds = min(bounds, (uint4)(words, ~words));
  }
  sync_local();
  local_min(&s->bounds[0], bounds.x);
  local_min(&s->bounds[1], bounds.y);
  local_min(&s->bounds[2], bounds.z);
  local_min(&s->bounds[3], bounds.w);
  sync_local();
  return make_binning(max(floor, upsample(s->bounds[0], s->bounds[1])),
                      ~upsample(s->bounds[2], s->bounds[3]));
}

// Leaves each bin's start in `bins`, and sets `cut_bin` and `taken`.
INLINE void count_bins(__local Selection* s, __global const ulong* keys, uint count,
                       Binning binning) {
  FOR_EACH_IN_GROUP(i, SLAB) s->bins[i] = 0;
  sync_local();
  FOR_EACH_KEY(key, keys, count) {
    const uint bin = bin_of(binning, key);
    if (bin < SLAB) local_add(&s->bins[bin], 1);
  }
  sync_local();
  const uint first = ITEM * BINS_PER_ITEM;
  uint sum = 0;
  for (uint i = 0; i < BINS_PER_ITEM; ++i) sum += s->bins[first + i];
  uint start = prefix_sum(sum, s->scan).x;
  for (uint bin = first; bin < first + BINS_PER_ITEM; ++bin) {
    const uint end = start + s->bins[bin];
    s->bins[bin] = start;
    if (start <= SLAB && (end > SLAB || bin == SLAB - 1)) {
      s->cut_bin = end > SLAB ? bin : SLAB;
      s->taken = end > SLAB ? start : end;
    }
    start = end;
  }
  sync_local();
}

// Fills `slab` with the least keys from `floor` up, of which there must be one, and returns how
// many: from 1 to SLAB.
INLINE uint select_slab(__local Selection* s, __global const ulong* keys, uint count, ulong floor) {
  Binning binning = span_keys(s, keys, count, floor);
  bool splits;
  do {
    count_bins(s, keys, count, binning);
    splits = s->taken == 0;  // The first bin with keys holds too many.
    if (splits) {
      const ulong least = binning.least + ((ulong)s->cut_bin << binning.shift);
      binning = make_binning(least, least + min((1ul << binning.shift) - 1, binning.most - least));
    }
  } while (splits);
  const uint cut_bin = s->cut_bin;
  FOR_EACH_KEY(key, keys, count) {
    const uint bin = bin_of(binning, key);
    if (bin < cut_bin) s->binned[local_add(&s->bins[bin], 1)] = key;
  }
  const uint taken = s->taken;
  FOR_EACH_IN_GROUP(i, 4) s->binned[taken + i] = NO_KEY;
  sync_local();  // Each entry of `bins` has now moved to its bin's end.

  // Keys are compared four at a time. Those of other bins count as they should.
  FOR_EACH_IN_GROUP(i, taken) {
    const ulong key = s->binned[i];
    const uint bin = bin_of(binning, key);
    const uint start = bin == 0 ? 0 : s->bins[bin - 1] & ~3u;
    const uint end = s->bins[bin];
    uint rank = start;
#pragma unroll 1
    for (uint at = start; at < end; at += 4) {
      __local const ulong2* pairs = (__local const ulong2*)(s->binned + at);
      const ulong4 others = (ulong4)(pairs[0], pairs[1]);
      rank += (others.x < key) + (others.y < key) + (others.z < key) + (others.w < key);
    }
    s->slab[rank] = key;
  }
  sync_local();
  return taken;
}
