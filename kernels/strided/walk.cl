// From a work-item to its elements in each view of a Walk. Every array index here is a constant
// once loops are unrolled, so views that a kernel never names cost nothing.
#include "common/prelude.cl"
#include "strided/walk.h"

#define TASKS_PER_ITEM (SERIAL_DEVICE ? SERIAL_TASKS_PER_ITEM : 1)

#define FOR_EACH_TASK(task, walk)                                  \
  for (uint task = (uint)get_global_id(0) * TASKS_PER_ITEM,        \
            task##_end = min(task + TASKS_PER_ITEM, (walk).tasks); \
       task < task##_end; ++task)

// What is left of a task.
typedef struct {
  uint column;
  uint end;
  uint row_start[WALK_VIEWS];
  uint stride[WALK_VIEWS];
} Part;

// `count` elements of one view, from `at` on.
typedef struct {
  uint at;
  uint stride;
  uint count;
} Chunk;

// Returns the coordinate on `axis`, and leaves the position among the slower axes in `rest`.
INLINE uint take_coordinate(const WalkAxis* axis, uint* rest) {
  const uint position = *rest;
  *rest = (mul_hi(position, axis->multiplier) + position) >> axis->shift;
  return position - *rest * axis->size;
}

INLINE Part locate(const Walk* walk, uint task) {
  Part part;
  part.column = take_coordinate(&walk->axes[0], &task) * walk->part_columns;
  part.end = min(part.column + walk->part_columns, walk->columns);
#pragma unroll
  for (int view = 0; view < WALK_VIEWS; ++view) {
    part.row_start[view] = walk->offsets[view];
    part.stride[view] = walk->axes[0].strides[view];
  }
#pragma unroll
  for (uint axis = 1; axis < WALK_AXES; ++axis) {
    if (axis >= walk->rank) break;
    const uint coordinate = take_coordinate(&walk->axes[axis], &task);
#pragma unroll
    for (int view = 0; view < WALK_VIEWS; ++view) {
      part.row_start[view] += coordinate * walk->axes[axis].strides[view];
    }
  }
  return part;
}

// The next `width` columns of a part, or fewer at its end.
INLINE Chunk chunk_of(const Part* part, int view, uint width) {
  const Chunk chunk = {part->row_start[view] + part->column * part->stride[view],
                       part->stride[view], min(width, part->end - part->column)};
  return chunk;
}
