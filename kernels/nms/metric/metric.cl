// The measure of overlap. Two boxes match if theirs exceeds the threshold. A measure is a file that
// defines, for boxes that are not empty:
//   upright_box or rotated_box  the box as it holds it, with bounds that every match touches
//   limits_of                   what else is certain of a match
//   overlap_of                  the value, or 0 for none
//   exceeds                     the test, which is exact where the measure allows
//   LIMITS_SIZES                1 if `limits_of` usually bounds a match's size
// Needs MEASURE, ROTATED, and GIVEN_AREAS: 1 if the source gives each upright box its area.
#include "common/box.cl"
#include "common/quotient.cl"
#include "nms/job.cl"
#include "nms/metric/params.h"

typedef struct {
  const Job* job;
  const MetricParams* p;
} Metric;

// The one addend that changes no value is -0.
INLINE float pad_of(const Metric* m) {
  return USES(m->job, PLUS_ONE) ? 1.0f : -0.0f;
}

// Whether a box needs more than its bounds to be measured.
#define SHAPES (ROTATED || GIVEN_AREAS)

// Only boxes of one label match. The last two fields are the measure's own, and exist with SHAPES.
typedef struct {
  ulong key;
  float4 bounds;
  int label;
  float4 shape;
  float twist;
} Box;

// Bounds for a box that may match any other, wherever it lies.
#define EVERYWHERE ((float4)(-0x1p126f, -0x1p126f, 0x1p126f, 0x1p126f))

INLINE Box make_box(float4 bounds, float4 shape, float twist) {
  const Box box = {NO_KEY, bounds, 0, shape, twist};
  return box;
}

INLINE Box no_box(void) {
  return make_box(EMPTY_BOX, 0.0f, 0.0f);
}

INLINE bool is_empty(Box box) {
  return box.bounds.x == INFINITY;
}

// What the screen and the grid may skip by. Each is about the bounds of a box and of its match, and
// 0 promises nothing.
typedef struct {
  float covered;     // The match covers at least this share of each of the box's sides.
  float size_ratio;  // Neither's side is less than this share of the other's.
  float bounds_iou;  // Their IoU is at least this.
} MatchLimits;

// Whether a rotated box's bounds are its own, and not mostly the margin for its centre's rounding.
INLINE bool has_tight_bounds(Box box) {
  return all(box.bounds.zw - box.bounds.xy > fabs(box.shape.xy) * 0x1p-12f);
}

// A file is pasted in only once, even inside a false #if, so what the measures share comes first.
#if MEASURE != MEASURE_PROBIOU
#include "nms/metric/areas.cl"
#endif

#if MEASURE == MEASURE_IOU
#include "nms/metric/iou.cl"
#elif MEASURE == MEASURE_IOS
#include "nms/metric/ios.cl"
#elif MEASURE == MEASURE_DIOU
#include "nms/metric/diou.cl"
#elif MEASURE == MEASURE_PROBIOU
#include "nms/metric/probiou.cl"
#endif

// A value >= t is one > the float below t.
INLINE float strict_threshold(const Metric* m, float threshold) {
  return as_float(excess(as_uint(threshold), m->p->at_least));
}

// Neither box is empty, and the threshold is strict.
OUTLINED bool matches(const Metric* m, Box better, Box box, float threshold) {
  const bool same_label = better.label == box.label;
  if (SHAPES && m->p->match == MATCH_ALWAYS) return same_label;
  if (ROTATED && !(same_label && reaches(box.bounds, better.bounds))) return false;
  return same_label & exceeds(m, better, box, threshold);
}

// A box, prepared for finding its matches.
typedef struct {
  Box box;
  float threshold;
  MatchLimits limits;
  float4 reach;
} Probe;

INLINE Probe make_probe(const Metric* m, Box box, float threshold) {
  const MatchLimits limits = limits_of(m, box, threshold);
  const Probe probe = {
      box, threshold, limits,
      is_empty(box) ? EMPTY_BOX : box_reach(box.bounds, pad_of(m), limits.covered)};
  return probe;
}

// Whether a box may match the probe.
INLINE bool is_near(const Probe* probe, float4 bounds, int label) {
  return reaches(probe->reach, bounds) & (label == probe->box.label);
}
