// The only vendor code: what NVIDIA's and Intel's devices can do and OpenCL C 1.2 has no words for.
#include "common/storage.cl"

// As `load_float`, for an element whose neighbours are not needed. Kept out of the first cache, it
// takes less of the memory's time.
INLINE float load_lone_float(int type, __global const void* data, uint at) {
#if INLINE_PTX >= 2
  if (type == TYPE_F16) {
    ushort bits;
    asm volatile("ld.global.nc.L1::no_allocate.u16 %0, [%1];"
                 : "=h"(bits)
                 : "l"((__global const ushort*)data + at));
    return vload_half(0, (const half*)&bits);
  }
  if (type == TYPE_F32) {
    float value;
    asm volatile("ld.global.nc.L1::no_allocate.f32 %0, [%1];"
                 : "=f"(value)
                 : "l"((__global const float*)data + at));
    return value;
  }
#endif
  return load_float(type, data, at);
}

// Starts to load an entry of an array before the count of those in use has arrived, so that the two
// waits overlap.
#define FETCH_EARLY(array, i, room) fetch_line((i) < (room), (array) + (i))

INLINE void fetch_line(bool exists, __global const void* at) {
#if INLINE_PTX
  if (exists) asm volatile("prefetch.global.L1 [%0];" : : "l"(at));
#endif
}

#if INLINE_PTX

INLINE uint warp_vote(bool flag) {
  uint bits;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(bits)
               : "r"((uint)flag));
  return bits;
}

INLINE uint warp_inclusive_sum(uint value) {
#pragma unroll
  for (uint step = 1; step < 32; step *= 2) {
    asm volatile(
        "{ .reg .pred p; .reg .u32 below; shfl.sync.up.b32 below|p, %0, %1, 0, -1;"
        "  @p add.u32 %0, %0, below; }"
        : "+r"(value)
        : "r"(step));
  }
  return value;
}

// The sum of the values of the first `lanes` lanes, at least one, and that of all.
INLINE uint2 warp_sums(uint value, uint lanes) {
  uint some;
  uint all;
#if INLINE_PTX >= 3
  asm volatile("redux.sync.add.u32 %0, %1, -1;" : "=r"(some) : "r"(ITEM % 32 < lanes ? value : 0));
  asm volatile("redux.sync.add.u32 %0, %1, -1;" : "=r"(all) : "r"(value));
#else
  const uint sums = warp_inclusive_sum(value);
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(some) : "r"(sums), "r"(lanes - 1));
  asm volatile("shfl.sync.idx.b32 %0, %1, 31, 31, -1;" : "=r"(all) : "r"(sums));
#endif
  return (uint2)(some, all);
}

// Counts from 0 to `count` - 1 and round again, between two fences, and returns the number before.
INLINE uint count_arrival(__global uint* arrivals, uint count) {
  uint before;
#if INLINE_PTX >= 2
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
#else
  asm volatile("membar.gl; atom.global.inc.u32 %0, [%1], %2; membar.gl;"
#endif
               : "=r"(before)
               : "l"(arrivals), "r"(count - 1)
               : "memory");
  return before;
}

#endif

#if SUB_GROUPS

// A power of two. Intel's drivers fill sub-groups with a group's items in order.
INLINE uint sub_group_items(void) {
  return min(get_max_sub_group_size(), (uint)GROUP_SIZE);
}

INLINE uint sub_group_inclusive_sum(uint value) {
  return sub_group_scan_inclusive_add(value);
}

#endif
