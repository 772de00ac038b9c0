// Copies prototypes to dense FP32, which is all that the matrix product reads.
// Defines: PROTOTYPE_TYPE.
#include "strided/lanes.cl"

KERNEL void widen(Walk walk, __global void* copy, __global const void* prototypes, float zero,
                  float scale) {
  enum { COPY, PROTOTYPES };
  FOR_EACH_TASK(task, walk) {
    for (Part part = locate(&walk, task); part.column < part.end; part.column += LANES) {
      const float8 stored = load_lanes(PROTOTYPE_TYPE, prototypes, &part, PROTOTYPES);
      store_lanes(TYPE_F32, copy, &part, COPY, (stored - zero) * scale);
    }
  }
}
