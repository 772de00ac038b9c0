// The steps of instance masks on either side of the matrix product.
// Defines: PROTOTYPE_TYPE, BOX_TYPE.
#include "strided/lanes.cl"

KERNEL void widen(Walk walk, __global void* copy, __global const void* prototypes) {
  enum { COPY, PROTOTYPES };
  FOR_EACH_TASK(task, walk) {
    for (Part part = locate(&walk, task); part.column < part.end; part.column += LANES) {
      store_lanes(TYPE_F32, copy, &part, COPY,
                  load_lanes(PROTOTYPE_TYPE, prototypes, &part, PROTOTYPES));
    }
  }
}

// Reads only the logits that a box covers. `count` may be null.
KERNEL void crop(Walk walk, __global const void* logits, __global void* masks,
                 __global const void* boxes, uint box_stride, __global const void* indices,
                 int index_type, long box_count, __global const void* count, int count_type,
                 float scale_x, float scale_y, float threshold) {
  // The offsets of X, Y and SLOT are those coordinates.
  enum { LOGITS, MASKS, X, Y, SLOT, BOX, INDEX, COUNT };
  FOR_EACH_TASK(task, walk) {
    Part part = locate(&walk, task);
    const uint box = part.row_start[BOX];
    const float left = load_float(BOX_TYPE, boxes, box) * scale_x;
    const float top = load_float(BOX_TYPE, boxes, box + box_stride) * scale_y;
    const float right = load_float(BOX_TYPE, boxes, box + 2 * box_stride) * scale_x;
    const float bottom = load_float(BOX_TYPE, boxes, box + 3 * box_stride) * scale_y;
    const long index = load_integer(index_type, indices, part.row_start[INDEX]);
    const long slots =
        count != 0 ? load_integer(count_type, count, part.row_start[COUNT]) : LONG_MAX;
    const float y = part.row_start[Y];
    const bool row_is_covered =
        index >= 0 && index < box_count && part.row_start[SLOT] < slots && top <= y && y < bottom;

    for (; part.column < part.end; part.column += LANES) {
      const float8 x =
          convert_float8(chunk_of(&part, X, LANES).at + (uint8)(0, 1, 2, 3, 4, 5, 6, 7));
      int8 set = left <= x && x < right;
      if (row_is_covered && any(set)) {
        set &= load_lanes(TYPE_F32, logits, &part, LOGITS) > threshold;
      } else {
        set = 0;
      }
      store_lanes(TYPE_U8, masks, &part, MASKS, select((float8)0.0f, (float8)1.0f, set));
    }
  }
}
