// Intersection over union.
#define LIMITS_SIZES (!GIVEN_AREAS)

INLINE MatchLimits limits_of(const Metric* m, Box box, float threshold) {
  return iou_limits(m, box, threshold);
}

INLINE float overlap_of(const Metric* m, Box better, Box box) {
  return value_of(over_union(m, better, box));
}

INLINE bool exceeds(const Metric* m, Box better, Box box, float threshold) {
  return fraction_exceeds(m, over_union(m, better, box), threshold);
}
