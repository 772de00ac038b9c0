// From the sums to masks inside their boxes. A task draws one byte of some rows. Only the device
// knows how many tasks there are, so a fixed number of groups share them.
#include "masks/ribbon.cl"

// The last slot whose first task is not after this one.
INLINE uint slot_with(uint task, __global const uint* first_tasks, uint slots) {
  uint slot = 0;
#pragma unroll 1
  for (uint step = 1u << (31 - clz(slots)); step > 0; step /= 2) {
    if (first_tasks[min(slot + step, slots)] <= task) slot += step;
  }
  return slot;
}

KERNEL void draw_crops(SLOT_ARGUMENTS, CropParams params, __global const float* scratch,
                       __global const int* places, __global uchar* bits) {
  __global const uint* first_tasks = (__global const uint*)scratch + params.tasks_offset;
  const uint tasks = first_tasks[params.total_slots];
  FOR_EACH_STRETCH(first, 0, tasks, GROUP_SIZE) {
    const uint task = first + ITEM;
    if (task >= tasks) break;
    const uint number = slot_with(task, first_tasks, params.total_slots);
    const uint image = number / slots.slots;
    const uint slot = number % slots.slots;
    __global const int* place = places + element_of(params.places, image, slot, 0);
    const uint left = place[PLACE_X * params.places.value];
    const uint top = place[PLACE_Y * params.places.value];
    const uint width = place[PLACE_WIDTH * params.places.value];
    const uint height = place[PLACE_HEIGHT * params.places.value];
    const uint row_bytes = ceil_div(width, 8);
    const uint byte = (task - first_tasks[number]) % row_bytes;
    const uint first_row = (task - first_tasks[number]) / row_bytes * params.task_rows;

    const MaskAxis x = axis_of(&slots, 0, image, slot, 0, letterbox);
    const MaskAxis y = axis_of(&slots, 1, image, slot, 0, letterbox);
    const uint sums = number * slots.axes[0].sums_side * slots.axes[1].sums_side;
    Ribbon ribbon = open_ribbon(&slots, scratch + sums, &x, &y, left + 8 * byte, left + width - 1);
    const uint inside = 0xFF00 >> min(width - 8 * byte, 8u);
    __global uchar* next = bits + params.bits_offset + place[PLACE_START * params.places.value] +
                           (first_row * row_bytes + byte);
    const float end = top + min(first_row + params.task_rows, height);
    float row = top + first_row;
    Tap tap = tap_of(&ribbon.y, row);
#pragma unroll 1
    do {
      move_down(&ribbon, tap.low);
#pragma unroll 1
      do {
        *next = draw_row(&ribbon, tap) & inside;
        next += row_bytes;
        tap = tap_of(&ribbon.y, ++row);
      } while ((row < end) & (tap.low == ribbon.low));
    } while (row < end);
  }
}
