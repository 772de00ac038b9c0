// IoU less a penalty for the distance between the centres. It is never above the IoU.
#define LIMITS_SIZES (!GIVEN_AREAS)

INLINE MatchLimits limits_of(const Metric* m, Box box, float threshold) {
  return iou_limits(m, box, threshold);
}

INLINE float squared_length(float2 v) {
  return v.x * v.x + v.y * v.y;
}

INLINE float overlap_of(const Metric* m, Box better, Box box) {
  const float iou = value_of(over_union(m, better, box));
  const float4 a = box.bounds;
  const float4 b = better.bounds;
  const float diagonal = squared_length(fmax(a.zw, b.zw) - fmin(a.xy, b.xy));
  if (iou == 0.0f || diagonal == 0.0f) return iou;
  const float apart = squared_length((a.xy + a.zw) * 0.5f - (b.xy + b.zw) * 0.5f);
  const float ratio = rounded_quotient(apart, diagonal);
  const float exponent = m->p->diou_exponent;
  return fmax(iou - (exponent == 1.0f ? ratio : powr(ratio, exponent)), 0.0f);
}

INLINE bool exceeds(const Metric* m, Box better, Box box, float threshold) {
  return overlap_of(m, better, box) > threshold;
}
