// For the measures that divide the area that two boxes share by another area.
#include "nms/metric/rotated_area.cl"

INLINE Box upright_box(const Metric* m, float4 corners, float given_area) {
  return make_box(corners, 0.0f, given_area);
}

INLINE Box rotated_box(const Metric* m, RotatedBox box) {
  return make_box(rotated_bounds(box), (float4)(box.center, box.size), box.angle);
}

INLINE float area_of(const Metric* m, Box box) {
  return ROTATED       ? box.shape.z * box.shape.w
         : GIVEN_AREAS ? box.twist
                       : box_area(box.bounds, pad_of(m));
}

INLINE float intersection_of(const Metric* m, Box better, Box box) {
  if (!ROTATED) return box_intersection(box.bounds, better.bounds, pad_of(m));
  const RotatedBox first = {better.shape.xy, better.shape.zw, better.twist};
  const RotatedBox second = {box.shape.xy, box.shape.zw, box.twist};
  return rotated_intersection(first, second);
}

// A fraction is a numerator and a denominator. It counts as 0 unless it `is_positive`.
INLINE bool is_positive(float2 fraction) {
  return fraction.x > 0.0f && fraction.y > 0.0f && fraction.y < INFINITY;
}

INLINE float value_of(float2 fraction) {
  return is_positive(fraction) ? rounded_quotient(fraction.x, fraction.y) : 0.0f;
}

INLINE bool fraction_exceeds(const Metric* m, float2 fraction, float threshold) {
  if (GIVEN_AREAS && !is_positive(fraction)) return false;  // Its denominator may be negative.
  const float product = threshold * fraction.y;
  if (product_decides(fraction.x, product) || USES(m->job, PRODUCT_TEST)) {
    return fraction.x > product;
  }
  return is_positive(fraction) && quotient_exceeds(fraction.x, fraction.y, threshold);
}

INLINE float2 over_union(const Metric* m, Box better, Box box) {
  const float intersection = intersection_of(m, better, box);
  return (float2)(intersection, (area_of(m, box) + area_of(m, better)) - intersection);
}

// What follows from an IoU above the threshold.
INLINE MatchLimits iou_limits(const Metric* m, Box box, float threshold) {
  // Nothing is certain where the area is not the box's own, or may have underflowed.
  const bool is_certain = !GIVEN_AREAS && threshold * area_of(m, box) > 0x1p-100f &&
                          (!ROTATED || has_tight_bounds(box));
  // A convex shape has at least half the area of its width times its longest chord.
  const float share = !is_certain ? 0.0f : ROTATED ? fdim(threshold * 0.49f, 1e-3f) : threshold;
  const MatchLimits limits = {share, share, ROTATED ? 0.0f : share};
  return limits;
}
