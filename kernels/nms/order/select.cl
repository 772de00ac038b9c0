// Takes the next slab of keys, in order, from an unordered list. One histogram both finds how many
// fit and sorts them into bins, which leaves each key to be ranked among the few of its bin.
// Needs SLAB, a power of two of at least GROUP_SIZE.
#include "group/collectives.cl"
#include "nms/order/rank.cl"

#define BINS_PER_ITEM (SLAB / GROUP_SIZE)

// Four keys that lie GROUP_SIZE apart. Those past the end are not read.
INLINE ulong4 load_four_keys(__global const ulong* keys, uint at, uint count) {
  keys += at;
  count -= at;
  return (ulong4)(keys[0], GROUP_SIZE < count ? keys[GROUP_SIZE] : 0,
                  2 * GROUP_SIZE < count ? keys[2 * GROUP_SIZE] : 0,
                  3 * GROUP_SIZE < count ? keys[3 * GROUP_SIZE] : 0);
}

// Shares a list among the items, with four loads under way at once. The second and the last loop
// run at most once: they only declare a variable.
// clang-format off
#define FOR_EACH_KEY(key, list, count)                                                      \
  _Pragma("unroll 1") for (uint at = ITEM; at < (count);)                                   \
    for (ulong4 four = load_four_keys(list, at, count), once = 1; once.x; once.x = 0)       \
      _Pragma("unroll") for (uint i = 0; i < 4; ++i, at += GROUP_SIZE, four = four.yzww)    \
        for (ulong key = four.x, due = at < (count); due; due = 0)
// clang-format on

typedef struct {
  ulong slab[SLAB + 4] __attribute__((aligned(16)));
  uint bins[SLAB];
  union {
    uint scan[SCAN_WORDS];
    ushort order[SLAB];  // Where each rank lies in the slab.
  } in_turn;
  uint bounds[4];
  uint end_bin;  // The first bin that does not fit.
  uint taken;    // The keys in the bins before it.
} SelectMemory;

// What keys are binned by is their ordinal: the key itself, if that tells its rank. Otherwise it is
// the score's word or, once one score has too many keys for a slab, the class and index of those.
typedef struct {
  const Job* job;
  uint image;
  ulong after;
  bool continues;  // The last selection was from the same list, and has left its bounds.
  bool is_in_tie;
  uint tie;
} Ordinals;

// NO_KEY, or else less than `least_ordinal`, for a key that is not wanted.
INLINE ulong ordinal_of(const Ordinals* o, ulong key) {
  if (keys_tell_rank(o->job)) return key;
  if (o->is_in_tie && high_word(key) != o->tie) return NO_KEY;
  if (!ranks_before(o->job, o->image, o->after, key)) return NO_KEY;
  return o->is_in_tie ? upsample(class_order_of(o->job, o->image, (uint)key), (uint)key)
                      : high_word(key);
}

INLINE ulong least_ordinal(const Ordinals* o) {
  return keys_tell_rank(o->job) ? o->after + 1 : 0;
}

// Ordinals from `least` to `most`, in at most SLAB^2 steps of 2^shift. Bin b starts near step b^2,
// as the best scores crowd together where a detector saturates.
typedef struct {
  ulong least;
  ulong most;
  uint shift;
} Binning;

INLINE Binning make_binning(ulong least, ulong most) {
  const Binning binning = {least, most, excess(clz((ulong)SLAB * SLAB - 1), clz(most - least))};
  return binning;
}

// Halving a float's bits gives a rough square root that never falls and has an exact inverse.
#define HALF_BIAS (as_uint(1.0f) / 2)

// For an ordinal that `is_binned`.
INLINE uint bin_of(Binning binning, ulong ordinal) {
  const float step = (uint)((ordinal - binning.least) >> binning.shift);
  return (uint)as_float(as_uint(step) / 2 + HALF_BIAS);
}

// The distance of a bin from `least`.
INLINE ulong bin_start(Binning binning, uint bin) {
  const uint step = bin == 0 ? 0 : (uint)as_float((as_uint((float)bin) - HALF_BIAS) * 2);
  return (ulong)step << binning.shift;
}

INLINE bool is_binned(Binning binning, ulong ordinal) {
  return ordinal - binning.least <= binning.most - binning.least;
}

// Spans the wanted keys. Each word is bounded on its own, as atomics have 32 bits.
INLINE Binning span_keys(__local SelectMemory* s, const Ordinals* o, __global const ulong* keys,
                         uint count) {
  const ulong floor = least_ordinal(o);
  const bool are_bounded = o->continues && keys_tell_rank(o->job);
  FOR_EACH_IN_GROUP(i, are_bounded ? 0 : 4) s->bounds[i] = UINT_MAX;
  uint4 bounds = UINT_MAX;
  FOR_EACH_KEY(key, keys, are_bounded ? 0 : count) {
    const ulong ordinal = ordinal_of(o, key);
    const uint2 words = (uint2)(high_word(ordinal), (uint)ordinal);
    const bool is_wanted = keys_tell_rank(o->job) ? ordinal >= floor : ordinal != NO_KEY;
    if (is_wanted) bounds = min(bounds, (uint4)(words, ~words));
  }
  sync_local();
  local_min4(s->bounds, bounds);
  sync_local();
  return make_binning(max(floor, upsample(s->bounds[0], s->bounds[1])),
                      ~upsample(s->bounds[2], s->bounds[3]));
}

// Leaves each bin's start in `bins`, and sets `end_bin` and `taken`.
INLINE void count_bins(__local SelectMemory* s, const Ordinals* o, __global const ulong* keys,
                       uint count, Binning binning) {
  FOR_EACH_IN_GROUP(i, SLAB) s->bins[i] = 0;
  sync_local();
  FOR_EACH_KEY(key, keys, count) {
    const ulong ordinal = ordinal_of(o, key);
    if (is_binned(binning, ordinal)) local_add(&s->bins[bin_of(binning, ordinal)], 1);
  }
  sync_local();
  const uint first = ITEM * BINS_PER_ITEM;
  uint sum = 0;
  for (uint i = 0; i < BINS_PER_ITEM; ++i) sum += s->bins[first + i];
  uint start = prefix_sum(sum, s->in_turn.scan).x;
  for (uint bin = first; bin < first + BINS_PER_ITEM; ++bin) {
    const uint end = start + s->bins[bin];
    s->bins[bin] = start;
    if (start <= SLAB && (end > SLAB || bin == SLAB - 1)) {
      s->end_bin = end > SLAB ? bin : SLAB;
      s->taken = end > SLAB ? start : end;
    }
    start = end;
  }
  sync_local();
}

// Orders the `count` keys of the slab. If they `are_binned`, each entry of `bins` has moved to its
// bin's end. Keys are compared four at a time; those of other bins count as they should.
INLINE void rank_keys(__local SelectMemory* s, const Ordinals* o, Binning binning, uint count,
                      bool are_binned) {
  FOR_EACH_IN_GROUP(i, count) {
    const ulong key = s->slab[i];
    const uint bin = are_binned ? bin_of(binning, ordinal_of(o, key)) : 0;
    const uint start = bin == 0 ? 0 : s->bins[bin - 1] & ~3u;
    const uint end = are_binned ? s->bins[bin] : count;
    uint rank = start;
#pragma unroll 1
    for (uint at = start; at < end; at += 4) {
      __local const ulong2* pairs = (__local const ulong2*)(s->slab + at);
      const ulong4 others = (ulong4)(pairs[0], pairs[1]);
      rank += ranks_before(o->job, o->image, others.x, key) +
              ranks_before(o->job, o->image, others.y, key) +
              ranks_before(o->job, o->image, others.z, key) +
              ranks_before(o->job, o->image, others.w, key);
    }
    s->in_turn.order[rank] = i;
  }
}

INLINE ulong selected_key(__local const SelectMemory* s, uint rank) {
  return s->slab[s->in_turn.order[rank]];
}

// Narrows the binning to the keys that fit. Returns false if those of a single ordinal do not.
INLINE bool fit_bins(__local SelectMemory* s, const Ordinals* o, __global const ulong* keys,
                     uint count, Binning* binning) {
  bool splits;
  bool is_single;
  do {
    is_single = !keys_tell_rank(o->job) && binning->least == binning->most;
    count_bins(s, o, keys, count, *binning);
    splits = s->taken == 0 && s->end_bin != SLAB;  // The first bin with keys holds too many.
    // The range ends before the bin that does not fit or, if that is the first, becomes that bin.
    const ulong last = bin_start(*binning, s->end_bin + splits) - 1;
    binning->most = binning->least + min(last, binning->most - binning->least);
    if (splits) {
      *binning = make_binning(binning->least + bin_start(*binning, s->end_bin), binning->most);
    }
  } while (splits & !is_single);
  return !splits;
}

// Moves the best of the wanted keys into their bins in the slab, and sets `taken`.
INLINE Binning bin_keys(__local SelectMemory* s, Ordinals* o, __global const ulong* keys,
                        uint count) {
  Binning binning;
  bool fits;
  do {
    binning = span_keys(s, o, keys, count);
    fits = fit_bins(s, o, keys, count, &binning) || !CLASS_IDS;
    if (!fits) o->is_in_tie = true;
    if (!fits) o->tie = (uint)binning.least;
  } while (!fits);
  FOR_EACH_KEY(key, keys, count) {
    const ulong ordinal = ordinal_of(o, key);
    if (is_binned(binning, ordinal))
      s->slab[local_add(&s->bins[bin_of(binning, ordinal)], 1)] = key;
  }
  return binning;
}

// Fewer keys than this are ranked among each other sooner than they are binned. CPU compilers take
// long over barriers that may be skipped.
#define FEW_KEYS (CPU_DEVICE ? 0 : 128)

// Selects the best keys that rank after `after`, and returns how many: up to SLAB, and 0 only if
// the list is empty.
INLINE uint select_slab(__local SelectMemory* s, const Job* job, uint image,
                        __global const ulong* keys, uint count, ulong after, bool continues) {
  Ordinals ordinals = {job, image, after, continues, false, 0};
  const bool are_binned = count >= FEW_KEYS || after != 0;
  Binning binning = {0, 0, 0};
  if (are_binned) {
    binning = bin_keys(s, &ordinals, keys, count);
    count = s->taken;
  } else {
    FOR_EACH_IN_GROUP(i, count) s->slab[i] = keys[i];
  }
  FOR_EACH_IN_GROUP(i, 4) s->slab[count + i] = NO_KEY;
  sync_local();
  rank_keys(s, &ordinals, binning, count, are_binned);
  sync_local();
  return count;
}
