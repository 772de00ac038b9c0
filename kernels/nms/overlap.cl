// A segment's candidates as geometry, and the test of whether one suppresses another.
// Needs AREA_FROM_SIZE: 1 if areas are those of the stored sizes, not of the corners.
#include "common/quotient.cl"
#include "nms/load_boxes.cl"

typedef struct {
  const Job* job;
  uint number;
  uint image;
  uint candidates;  // All that passed the filter.
  uint entrants;    // Those that may enter suppression.
  float class_step;
  bool shifts_classes;
  bool labels_classes;
} Segment;

// Groups of the kernels that follow: anything, by images, by an image's segments.
INLINE Segment open_segment(const Job* job) {
  const Params* p = job->p;
  Segment s;
  s.job = job;
  s.image = get_group_id(1);
  s.number = s.image * p->segments_per_image + get_group_id(2);
  __global const uint* state = state_of(job, s.number);
  s.candidates = state[STATE_CANDIDATES];
  s.entrants = min(s.candidates, p->candidates.limit);
  s.shifts_classes = p->offset_classes && s.candidates <= p->offset_up_to;
  s.labels_classes = p->compare_classes && !s.shifts_classes;
  s.class_step = p->offset_classes ? from_ordered_bits(state[STATE_MAX_CORNER]) + 1.0f : 0.0f;
  return s;
}

// Only boxes of one label suppress each other. Of a rotated box, `bounds` merely contain it.
typedef struct {
  ulong key;
  float4 bounds;
  int label;
} Box;

OUTLINED Box load_box(const Segment* s, ulong key) {
  const Params* p = s->job->p;
  const int class_id = class_of(s->job, s->image, (uint)key);
  float4 bounds;
  if (ROTATED) {
    bounds = rotated_bounds(load_rotated_box(s->job, s->image, (uint)key));
  } else {
    bounds = load_corners(s->job, s->image, (uint)key);
    if (p->reorder_corners) bounds = order_corners(bounds);
    if (s->shifts_classes) bounds += (float)class_id * s->class_step;
  }
  if (p->overlap == OVERLAP_NEVER || !box_can_overlap(bounds, p->pad)) bounds = EMPTY_BOX;
  if (p->overlap == OVERLAP_ALWAYS) bounds = (float4)(0.0f, 0.0f, 1.0f, 1.0f);
  const Box box = {key, bounds, s->labels_classes ? class_id : 0};
  return box;
}

INLINE Box no_box(void) {
  const Box box = {NO_KEY, EMPTY_BOX, 0};
  return box;
}

INLINE bool is_empty(Box box) {
  return box.bounds.x == INFINITY;
}

typedef struct {
  __global ulong* keys;
  __global float4* bounds;
  __global int* labels;
} Boxes;

INLINE Boxes open_boxes(const Segment* s, BoxArrays arrays) {
  const Boxes boxes = {SCRATCH(ulong, s->job, arrays.keys, s->number, arrays.stride),
                       SCRATCH(float4, s->job, arrays.bounds, s->number, arrays.stride),
                       SCRATCH(int, s->job, arrays.labels, s->number, arrays.stride)};
  return boxes;
}

// The keys of staged boxes are the candidates' own list.
INLINE Boxes open_staged(const Segment* s) {
  Boxes boxes = open_boxes(s, s->job->p->staged);
  boxes.keys = list_keys(s->job, s->job->p->candidates, s->number);
  return boxes;
}

INLINE Box box_at(Boxes boxes, uint i) {
  const Box box = {boxes.keys[i], boxes.bounds[i], boxes.labels[i]};
  return box;
}

// Intersection and union. IoU counts as 0 unless `has_overlap`.
INLINE float2 measure_overlap(const Segment* s, Box a, Box b) {
  const Params* p = s->job->p;
  float intersection;
  float2 areas;
  if (ROTATED) {
    const RotatedBox first = load_rotated_box(s->job, s->image, (uint)b.key);
    const RotatedBox second = load_rotated_box(s->job, s->image, (uint)a.key);
    intersection = rotated_intersection(first, second);
    areas = (float2)(first.size.x * first.size.y, second.size.x * second.size.y);
  } else {
    intersection = box_intersection(a.bounds, b.bounds, p->pad);
    areas = (float2)(box_area(a.bounds, p->pad), box_area(b.bounds, p->pad));
    if (AREA_FROM_SIZE) {
      const float4 first = load_box_values(s->job, s->image, (uint)b.key);
      const float4 second = load_box_values(s->job, s->image, (uint)a.key);
      areas = (float2)(first.z * first.w, second.z * second.w);
    }
  }
  return (float2)(intersection, (areas.x + areas.y) - intersection);
}

INLINE bool has_overlap(float2 overlap) {
  return overlap.x > 0.0f && overlap.y > 0.0f && overlap.y < INFINITY;
}

INLINE float iou_of(float2 overlap) {
  return has_overlap(overlap) ? overlap.x / overlap.y : 0.0f;
}

// A box, prepared for finding those that overlap it by more than a threshold.
typedef struct {
  Box box;
  float threshold;
  float side_share;  // Such a box covers at least this much of each side of the bounds.
  float4 reach;
} Probe;

INLINE Probe make_probe(const Segment* s, Box box, float threshold) {
  const float pad = s->job->p->pad;
  // No share is certain where the area is not that of the bounds, or may have underflowed.
  const bool is_certain =
      !ROTATED && !AREA_FROM_SIZE && threshold * box_area(box.bounds, pad) > 0x1p-100f;
  const float share = is_certain ? threshold : 0.0f;
  const Probe probe = {box, threshold, share,
                       is_empty(box) ? EMPTY_BOX : box_reach(box.bounds, pad, share)};
  return probe;
}

// IoU >= t is IoU > the float below t.
INLINE float strict_threshold(const Params* p, float threshold) {
  return p->iou_at_least ? as_float(sub_sat(as_uint(threshold), 1u)) : threshold;
}

// The top bit is set if a box cannot matter to the probe.
INLINE uint distance_sign(const Probe* probe, float4 bounds, int label) {
  return shortfall(probe->reach, bounds) | (0u - (uint)(label ^ probe->box.label));
}

INLINE bool is_near(const Probe* probe, Box other) {
  return distance_sign(probe, other.bounds, other.label) >> 31 == 0;
}

// For a box that `is_near`.
OUTLINED bool suppresses(const Segment* s, const Probe* probe, Box other) {
  const Params* p = s->job->p;
  const bool same_label = other.label == probe->box.label;
  if ((ROTATED || AREA_FROM_SIZE) && p->overlap == OVERLAP_ALWAYS) return same_label;
  const float2 overlap = measure_overlap(s, probe->box, other);
  if (AREA_FROM_SIZE && !has_overlap(overlap)) return false;  // Its union may be negative.
  const float product = probe->threshold * overlap.y;
  if (product_decides(overlap.x, product) || p->iou_as_product)
    return same_label & (overlap.x > product);
  return same_label && has_overlap(overlap) &&
         quotient_exceeds(overlap.x, overlap.y, probe->threshold);
}

// Shifts in a bit for each of four boxes, last box first, that is set if it is not near.
INLINE uint push_far_bits(uint far, const Probe* probe, float16 bounds, int4 labels) {
  far = far << 1 | distance_sign(probe, bounds.scdef, labels.w) >> 31;
  far = far << 1 | distance_sign(probe, bounds.s89ab, labels.z) >> 31;
  far = far << 1 | distance_sign(probe, bounds.s4567, labels.y) >> 31;
  return far << 1 | distance_sign(probe, bounds.s0123, labels.x) >> 31;
}

// Defines a function that gives a bit for each near box among the first `count`, up to 32, of
// 16-byte-aligned arrays. This is the inner loop of all pair tests: it has no branch, and leaves
// the costly test to the few bits that it sets.
#define DEFINE_NEAR_BITS(name, space)                                                       \
  INLINE uint name(const Probe* probe, space const float4* bounds, space const int* labels, \
                   uint count) {                                                            \
    uint far = UINT_MAX;                                                                    \
    int i = (int)min(count, 32u);                                                           \
    _Pragma("unroll 1") for (; i % 4 != 0; --i) {                                           \
      far = far << 1 | distance_sign(probe, bounds[i - 1], labels[i - 1]) >> 31;            \
    }                                                                                       \
    _Pragma("unroll 1") for (i -= 4; i >= 0; i -= 4) {                                      \
      space const float4* four = bounds + i;                                                \
      far = push_far_bits(far, probe, (float16)(four[0], four[1], four[2], four[3]),        \
                          *(space const int4*)(labels + i));                                \
    }                                                                                       \
    return ~far;                                                                            \
  }

DEFINE_NEAR_BITS(near_bits_in_scratch, __global)

// Of the 32 boxes from `first` on, the near ones before `end`.
INLINE uint near_bits(const Probe* probe, Boxes others, uint first, uint end) {
  return near_bits_in_scratch(probe, others.bounds + first, others.labels + first, end - first);
}
