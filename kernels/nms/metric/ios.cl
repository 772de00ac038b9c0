// Intersection over the smaller area. A speck matches a huge box, so a match only has to touch.
#define LIMITS_SIZES 0

INLINE MatchLimits limits_of(const Metric* m, Box box, float threshold) {
  const MatchLimits limits = {0.0f, 0.0f, 0.0f};
  return limits;
}

INLINE float2 over_smaller(const Metric* m, Box better, Box box) {
  return (float2)(intersection_of(m, better, box), fmin(area_of(m, box), area_of(m, better)));
}

INLINE float overlap_of(const Metric* m, Box better, Box box) {
  return value_of(over_smaller(m, better, box));
}

INLINE bool exceeds(const Metric* m, Box better, Box box, float threshold) {
  return fraction_exceeds(m, over_smaller(m, better, box), threshold);
}
