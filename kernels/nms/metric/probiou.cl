// ProbIoU, from the Bhattacharyya distance between two Gaussians. A box's shape is its centre and
// its variances along x and y, and its twist their covariance.
//
// That distance is at least that of the two along one axis, which is the sum of two terms that are
// not negative: one for how far apart the centres are, and one for how the spreads differ. Each
// bounds a match. Boxes that do not touch can match, so the bounds are not the box's own.
#define LIMITS_SIZES 1
#define EPSILON 1e-7f

INLINE Box rotated_box(const Metric* m, RotatedBox box) {
  const float2 own = box.size * box.size / 12.0f;
  const float cosine = cos(box.angle);
  const float sine = sin(box.angle);
  const float2 variances = own * (cosine * cosine) + own.yx * (sine * sine);
  const float2 extent = 2.0f * sqrt(m->p->most_distance * variances) + fabs(box.center) * 0x1p-22f;
  // For a tiny, thin or vast box, EPSILON and rounding outweigh that reasoning.
  const bool is_bounded = own.x * own.y >= 1e-4f && all(own <= 1e4f * own.yx && own < 1e15f);
  const bool exists = all(box.size > 0.0f && isfinite(extent));
  return make_box(!exists      ? EMPTY_BOX
                  : is_bounded ? (float4)(box.center - extent, box.center + extent)
                               : EVERYWHERE,
                  (float4)(box.center, variances), (own.x - own.y) * cosine * sine);
}

INLINE MatchLimits limits_of(const Metric* m, Box box, float threshold) {
  const bool is_certain = box.bounds.x != EVERYWHERE.x && has_tight_bounds(box);
  const MatchLimits limits = {0.0f, is_certain ? 0.49f * exp(-2.0f * m->p->most_distance) : 0.0f,
                              0.0f};
  return limits;
}

// The root of its determinant. The product of two determinants overflows from sides of 230,000 on.
INLINE float spread_of(Box box) {
  return sqrt(fmax(box.shape.z * box.shape.w - box.twist * box.twist, 0.0f));
}

INLINE float overlap_of(const Metric* m, Box better, Box box) {
  const float2 apart = better.shape.xy - box.shape.xy;
  const float2 variances = better.shape.zw + box.shape.zw;
  const float covariance = better.twist + box.twist;
  const float determinant = variances.x * variances.y - covariance * covariance;
  const float distance =
      (variances.x * (apart.y * apart.y) + variances.y * (apart.x * apart.x)) /
          (4.0f * (determinant + EPSILON)) -
      covariance * apart.x * apart.y / (2.0f * (determinant + EPSILON)) +
      log(determinant / (4.0f * (spread_of(better) * spread_of(box)) + EPSILON) + EPSILON) * 0.5f;
  if (isnan(distance)) return 0.0f;
  return fmax(1.0f - sqrt(1.0f - exp(-clamp(distance, EPSILON, 100.0f)) + EPSILON), 0.0f);
}

INLINE bool exceeds(const Metric* m, Box better, Box box, float threshold) {
  return overlap_of(m, better, box) > threshold;
}
