// From the sums to whole frames. A task draws patches of a mask, and reads only the sums that its
// box covers.
#include "masks/ribbon.cl"
#include "strided/walk.cl"

// False only if none of these pixels is inside.
INLINE bool may_touch(const MaskAxis* axis, uint first, uint count) {
  return HAS_STARTED(*axis, (float)(first + count - 1)) && GOES_ON(*axis, (float)first);
}

// The four lowest bits, each in a byte of its own.
INLINE uint spread(uint bits) {
  return (bits & 15) * 0x204081u & 0x01010101u;
}

// Writes the first `count` pixels of a patch's row, in the widest stores that their address allows.
INLINE void store_pixels(__global uchar* first, uint stride, uint count, uint bits) {
  if (PACKS) {
    first[0] = bits;
    if (count > 8) first[stride] = bits >> 8;
  } else if (stride == 1 && count == PATCH_COLUMNS && ((uintptr_t)first & 15) == 0) {
    *(__global uint4*)first =
        (uint4)(spread(bits), spread(bits >> 4), spread(bits >> 8), spread(bits >> 12));
  } else {
#pragma unroll 1
    for (uint i = 0; i < count;) {
      __global uchar* next = first + (size_t)i * stride;
      if (stride == 1 && i + 4 <= count && ((uintptr_t)next & 3) == 0) {
        *(__global uint*)next = spread(bits >> i);
        i += 4;
      } else {
        *next = bits >> i++ & 1;
      }
    }
  }
}

// The pixels of half a patch: a byte for each row. A whole patch would take too many registers.
INLINE ulong draw_half(const SlotParams* p, __global const float* sums, const MaskAxis* x,
                       const MaskAxis* y, uint column, uint top) {
  const float8 columns = (float)column + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
  const uint inside = signs_of(as_float8(IS_INSIDE(*x, columns)));
  if (inside == 0) return 0;
  const uint last = PACKS ? clz(inside & -inside) - 24 : 31 - clz(inside);
  const uint skipped = last + 1 - popcount(inside);
  Ribbon ribbon = open_ribbon(p, sums, x, y, column + skipped, column + last);
  ulong pixels = 0;
#pragma unroll 1
  for (uint i = 0; i < PATCH_ROWS; ++i) {
    if (!IS_INSIDE(*y, (float)(top + i))) continue;
    const Tap tap = tap_of(&ribbon.y, (float)(top + i));
    if (tap.low != ribbon.low) move_down(&ribbon, tap.low);
    const uint set = draw_row(&ribbon, tap);
    pixels |= (ulong)((PACKS ? set >> skipped : set << skipped) & inside) << (8 * i);
  }
  return pixels;
}

// The walk is over [B,K,patches down a mask,width]. Its output is the start of a patch's row, and
// its input that of a slot's sums.
KERNEL void draw_frames(Walk walk, SLOT_ARGUMENTS, __global const float* sums,
                        __global uchar* masks, uint column_stride, uint row_stride) {
  FOR_EACH_TASK(number, walk) {
    Task task = locate(&walk, number);
    const uint image = task.row_start[VIEW_IMAGE];
    const uint slot = task.row_start[VIEW_SLOT];
    const MaskAxis x = axis_of(&slots, 0, image, slot, boxes, letterbox);
    const MaskAxis y = axis_of(&slots, 1, image, slot, boxes, letterbox);
    __global const float* own_sums = sums + task.row_start[VIEW_INPUT];
    const uint top = task.row_start[VIEW_Y];
    const uint height = min(slots.axes[1].side - top, (uint)PATCH_ROWS);
    const bool is_covered =
        box_of(&slots, image, slot, indices, count) != UINT_MAX && may_touch(&y, top, PATCH_ROWS);

    for (; task.column < task.end; task.column += PATCH_COLUMNS) {
      const Chunk columns = chunk_of(&task, VIEW_X, PATCH_COLUMNS);
      ulong left = 0;
      ulong right = 0;
      if (is_covered && may_touch(&x, columns.at, PATCH_COLUMNS)) {
#pragma unroll 1
        for (uint i = 0; i < PATCH_COLUMNS; i += RIBBON_COLUMNS) {
          left = right;
          right = draw_half(&slots, own_sums, &x, &y, columns.at + i, top);
        }
      }
      uint at = task.row_start[VIEW_OUTPUT] + columns.at / (PACKS ? 8 : 1) * column_stride;
#pragma unroll 1
      for (uint i = 0; i < height; ++i, at += row_stride, left >>= 8, right >>= 8) {
        store_pixels(masks + at, column_stride, columns.count, upsample((uchar)right, (uchar)left));
      }
    }
  }
}
