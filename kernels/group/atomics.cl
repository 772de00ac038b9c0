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
GROUP_ATOMIC(or, old | value)
GROUP_ATOMIC(min, min(old, value))
GROUP_ATOMIC(max, max(old, value))

INLINE void sync_local(void) {
  if (GROUP_SIZE > 1) barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void sync_all(void) {
  if (GROUP_SIZE > 1) barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
