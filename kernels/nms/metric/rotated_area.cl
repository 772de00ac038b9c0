// The area that two rotated boxes share: a sum over edges that is continuous in every input, so
// equal or nearly equal boxes are no special case, and it needs no list of vertices.
#include "common/box.cl"

INLINE float2 turn(float2 point, float cosine, float sine) {
  return (float2)(point.x * cosine - point.y * sine, point.x * sine + point.y * cosine);
}

// An upright box that contains it.
INLINE float4 rotated_bounds(RotatedBox box) {
  if (!(box.size.x > 0.0f && box.size.y > 0.0f)) return EMPTY_BOX;
  const float2 spread = fabs(cos(box.angle)) * box.size + fabs(sin(box.angle)) * box.size.yx;
  const float2 extent = spread * 0.5001f + fabs(box.center) * 0x1p-22f;
  return (float4)(box.center - extent, box.center + extent);
}

// The mean of clamp(y, -limit, limit) as y runs evenly between two values.
INLINE float clamped_mean(float2 y, float limit) {
  const float2 inside = clamp(y, -limit, limit);
  if (inside.x == inside.y) return inside.x;
  const float2 outside = inside * (y - inside);
  return ((inside.y - inside.x) * (inside.x + inside.y) * 0.5f + outside.y - outside.x) /
         (y.y - y.x);
}

// The signed area under an edge, both clamped to the rectangle within `limit` of the origin.
INLINE float area_under_edge(float2 from, float2 to, float2 limit) {
  const float2 x = clamp((float2)(from.x, to.x), -limit.x, limit.x);
  if (x.x == x.y) return 0.0f;
  const float2 y = from.y + (x - from.x) / (to.x - from.x) * (to.y - from.y);
  return (x.y - x.x) * clamped_mean(y, limit.y);
}

// Works in the frame of `a`, which keeps precision far from the origin. Its sines make it too
// long to inline.
static __attribute__((noinline)) float rotated_intersection(RotatedBox a, RotatedBox b) {
  const float2 center = turn(b.center - a.center, cos(a.angle), -sin(a.angle));
  const float cosine = cos(b.angle - a.angle);
  const float sine = sin(b.angle - a.angle);
  const float2 p = turn(b.size * 0.5f, cosine, sine);
  const float2 q = turn(b.size * (float2)(0.5f, -0.5f), cosine, sine);
  const float2 limit = a.size * 0.5f;
  const float area = area_under_edge(center + p, center + q, limit) +
                     area_under_edge(center + q, center - p, limit) +
                     area_under_edge(center - p, center - q, limit) +
                     area_under_edge(center - q, center + p, limit);
  // Around boxes that are apart the four terms cancel, but for their rounding.
  const float2 span = fmin(fmax(fabs(p), fabs(q)), limit);
  const float noise = 0x1p-19f * span.x * fmin(fabs(center.y) + fabs(p.y) + fabs(q.y), limit.y);
  return area > noise ? fmin(area, fmin(a.size.x * a.size.y, b.size.x * b.size.y)) : 0.0f;
}
