// Barriers and atomics on local memory, which a group of one item does without.
#include "common/prelude.cl"

#if GROUP_SIZE == 1
#define GROUP_ATOMIC(name, combined)                       \
  INLINE uint local_##name(__local uint* at, uint value) { \
    const uint old = *at;                                  \
    *at = combined;                                        \
    return old;                                            \
  }
#else
#define GROUP_ATOMIC(name, combined)                       \
  INLINE uint local_##name(__local uint* at, uint value) { \
    return atomic_##name(at, value);                       \
  }
#endif

GROUP_ATOMIC(add, old + value)
GROUP_ATOMIC(xor, old ^ value)
GROUP_ATOMIC(min, min(old, value))

INLINE void local_min4(__local uint* at, uint4 values) {
  local_min(&at[0], values.x);
  local_min(&at[1], values.y);
  local_min(&at[2], values.z);
  local_min(&at[3], values.w);
}

INLINE void sync_local(void) {
  if (GROUP_SIZE > 1) barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void sync_all(void) {
  if (GROUP_SIZE > 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
