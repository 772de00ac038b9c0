// Upright boxes are corners (x1, y1, x2, y2). `pad` is 1 where sides count both end pixels, else 0.
#include "common/prelude.cl"

// Stands for every box that can overlap nothing.
#define EMPTY_BOX ((float4)(INFINITY, INFINITY, -INFINITY, -INFINITY))

typedef struct {
  float2 center;
  float2 size;
  float angle;
} RotatedBox;

INLINE float2 box_sides(float4 box, float pad) {
  return (box.zw - box.xy) + pad;
}

INLINE float box_area(float4 box, float pad) {
  const float2 sides = box_sides(box, pad);
  return sides.x * sides.y;
}

// False also for NaN corners and an infinite area, whose IoU is NaN or 0.
INLINE bool box_can_overlap(float4 box, float pad) {
  const float2 sides = box_sides(box, pad);
  return sides.x > 0.0f && sides.y > 0.0f && sides.x * sides.y < INFINITY;
}

INLINE float box_intersection(float4 a, float4 b, float pad) {
  const float2 sides = box_sides((float4)(fmax(a.xy, b.xy), fmin(a.zw, b.zw)), pad);
  return fmax(sides.x, 0.0f) * fmax(sides.y, 0.0f);
}

INLINE float4 center_to_corners(float4 box) {
  const float2 half_size = box.zw * 0.5f;
  return (float4)(box.xy - half_size, box.xy + half_size);
}

// NaN stays NaN.
INLINE float4 order_corners(float4 box) {
  const int2 swapped = box.xy > box.zw;
  return select(box, box.zwxy, (int4)(swapped, swapped));
}

INLINE float2 clip_point(float2 point, float2 size) {
  point = select(point, (float2)(0.0f), point < 0.0f);
  return select(point, size, point > size);
}

INLINE float4 clip_corners(float4 box, float2 size) {
  return (float4)(clip_point(box.xy, size), clip_point(box.zw, size));
}

// Of a rotated box whose plane is stretched by `gain`: what its sides are multiplied by, and the
// radians that it turns.
INLINE float3 stretch_rotated(float radians, float2 gain) {
  const float2 axis = (float2)(cos(radians), sin(radians));
  const float2 along = gain * axis;
  const float2 across = gain * axis.yx;
  return (float3)(sqrt(along.x * along.x + along.y * along.y),
                  sqrt(across.x * across.x + across.y * across.y),
                  atan2(axis.x * along.y - axis.y * along.x, axis.x * along.x + axis.y * along.y));
}

// A box that covers more than `share` of each side of this one must stretch past these four lines.
// They may cross. The margins outweigh all rounding.
INLINE float4 box_reach(float4 box, float pad, float share) {
  const float2 inset = box_sides(box, pad) * (share * 0.999f) - pad * 1.001f;
  return (float4)(box.xy + inset, box.zw - inset);
}

INLINE bool reaches(float4 reach, float4 other) {
  return (other.z >= reach.x) & (other.w >= reach.y) & (other.x <= reach.z) & (other.y <= reach.w);
}
