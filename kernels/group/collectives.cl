// Operations that all items of a group call together. Each use of a vendor's functions stands
// beside the portable code that gives the same result.
#include "common/vendors.cl"
#include "group/atomics.cl"

#define USE_WARPS (INLINE_PTX && GROUP_SIZE >= 32)

// Flags are a bit for each item.
#define FLAG_WORDS ((GROUP_SIZE + 31) / 32)

INLINE bool is_flagged(__local const uint* words, uint i) {
  return words[i / 32] >> i % 32 & 1;
}

// Changes flag `first + ITEM`, which was `before`. `first` is a multiple of the group size.
// A barrier must follow before they are read.
INLINE void update_flags(__local uint* words, uint first, bool flag, bool before) {
#if USE_WARPS
  const uint bits = warp_vote(flag);
  if (ITEM % 32 == 0) words[(first + ITEM) / 32] = bits;
#else
  if (flag != before) local_xor(&words[(first + ITEM) / 32], 1u << (first + ITEM) % 32);
#endif
}

// The flags that are set before this item's, and in all.
INLINE uint2 count_flags(__local const uint* words) {
  const uint from_own = popcount(words[ITEM / 32] >> ITEM % 32);
#if USE_WARPS
  const uint set = ITEM % 32 < FLAG_WORDS ? popcount(words[ITEM % 32]) : 0;
  const uint2 sums = warp_sums(set, ITEM / 32 + 1);
  return (uint2)(sums.x - from_own, sums.y);
#else
  uint2 sums = (uint2)(-from_own, 0);
  for (uint i = 0; i < FLAG_WORDS; ++i) {
    sums += (uint2)(i <= ITEM / 32 ? popcount(words[i]) : 0, popcount(words[i]));
  }
  return sums;
#endif
}

#define SCAN_WORDS (USE_WARPS ? 32 : GROUP_SIZE)

// The sum of the values of the items before this one, and that of all. It includes a barrier.
// `work` has SCAN_WORDS entries, and another barrier must come before its next use.
INLINE uint2 prefix_sum(uint value, __local uint* work) {
#if USE_WARPS
  const uint in_warp = warp_inclusive_sum(value);
  if (ITEM % 32 == 31) work[ITEM / 32] = in_warp;
  sync_local();
  const uint2 sums = warp_sums(ITEM % 32 < GROUP_SIZE / 32 ? work[ITEM % 32] : 0, ITEM / 32 + 1);
  return (uint2)(sums.x - work[ITEM / 32] + in_warp - value, sums.y);
#elif SUB_GROUPS && GROUP_SIZE >= 32
  const uint size = sub_group_items();
  const uint inclusive = sub_group_inclusive_sum(value);
  if (ITEM % size == size - 1) work[ITEM / size] = inclusive;
  sync_local();
  uint2 sums = (uint2)(inclusive - value, 0);
#pragma unroll 1
  for (uint i = 0; i < GROUP_SIZE / size; ++i)
    sums += (uint2)(i < ITEM / size ? work[i] : 0, work[i]);
  return sums;
#else
  // Two levels, with about as many blocks as a block has items.
  const uint block = GROUP_SIZE > 64 ? 16 : min(GROUP_SIZE, 8);
  work[ITEM] = value;
  sync_local();
  uint2 sums = 0;
#pragma unroll
  for (uint i = 0; i + 1 < block; ++i) {
    const uint other = work[ITEM - ITEM % block + i];
    sums.x += i < ITEM % block ? other : 0;
  }
  sync_local();
  work[ITEM] = sums.x + value;
  sync_local();
  for (uint i = block - 1; i < GROUP_SIZE; i += block)
    sums += (uint2)(i < ITEM ? work[i] : 0, work[i]);
  return sums;
#endif
}

// Whether `a` comes before `b` by x, then y, then z.
INLINE bool is_less(uint3 a, uint3 b) {
  return (a.x < b.x) | ((a.x == b.x) & (upsample(a.y, a.z) < upsample(b.y, b.z)));
}

// The least of the items' values by `is_less`. `work` has 3 entries, and a barrier must come before
// its next use.
INLINE uint3 group_least(uint3 value, __local uint* work) {
  FOR_EACH_IN_GROUP(i, 3) work[i] = UINT_MAX;
  sync_local();
  local_min(&work[0], value.x);
  sync_local();
  if (value.x == work[0]) local_min(&work[1], value.y);
  sync_local();
  if (value.x == work[0] && value.y == work[1]) local_min(&work[2], value.z);
  sync_local();
  return vload3(0, work);
}

// Whether this is the last of `count` groups to get here; it then sees all that they have written.
// No group waits. OpenCL 1.2 orders no memory between groups, so without PTX `count` must be 1.
// `arrivals` is 0 before and after.
INLINE bool arrives_last(__global uint* arrivals, uint count, __local uint* work) {
  sync_all();
#if INLINE_PTX
  if (count == 1) return true;
  if (ITEM == 0) *work = count_arrival(arrivals, count);
  sync_all();
  return *work == count - 1;
#else
  return true;
#endif
}
