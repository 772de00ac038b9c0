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

INLINE void store_box(Boxes boxes, uint i, Box box) {
  boxes.keys[i] = box.key;
  boxes.bounds[i] = box.bounds;
  boxes.labels[i] = box.label;
}

// Intersection and union. IoU counts as 0 unless `has_overlap`.
INLINE float2 measure_overlap(const Segment* s, Box a, Boxes others, uint i) {
  const Params* p = s->job->p;
  float intersection;
  float2 areas;
  if (ROTATED) {
    const RotatedBox first = load_rotated_box(s->job, s->image, (uint)others.keys[i]);
    const RotatedBox second = load_rotated_box(s->job, s->image, (uint)a.key);
    intersection = rotated_intersection(first, second);
    areas = (float2)(first.size.x * first.size.y, second.size.x * second.size.y);
  } else {
    const float4 other = others.bounds[i];
    intersection = box_intersection(a.bounds, other, p->pad);
    areas = (float2)(box_area(a.bounds, p->pad), box_area(other, p->pad));
    if (AREA_FROM_SIZE) {
      const float4 first = load_box_values(s->job, s->image, (uint)others.keys[i]);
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
                       is_empty(box) ? (float4)(NAN) : box_reach(box.bounds, pad, share)};
  return probe;
}

// IoU >= t is IoU > the float below t.
INLINE float strict_threshold(const Params* p, float threshold) {
  return p->iou_at_least ? as_float(sub_sat(as_uint(threshold), 1u)) : threshold;
}

INLINE bool is_near(const Probe* probe, Boxes others, uint i) {
  return is_within_reach(probe->reach, others.bounds[i]) & (others.labels[i] == probe->box.label);
}

// For a box that `is_near`.
INLINE bool suppresses(const Segment* s, const Probe* probe, Boxes others, uint i) {
  if (s->job->p->overlap == OVERLAP_ALWAYS) return true;
  const float2 overlap = measure_overlap(s, probe->box, others, i);
  if (!has_overlap(overlap)) return false;
  return s->job->p->iou_as_product ? overlap.x > probe->threshold * overlap.y
                                   : quotient_exceeds(overlap.x, overlap.y, probe->threshold);
}

// A bit for each near box among the 32 from `first` on that lie before `end`. This is the inner
// loop of all pair tests: it has no branch, and leaves the costly test to the few bits that it
// sets.
INLINE uint near_bits(const Segment* s, const Probe* probe, Boxes others, uint first, uint end) {
  __global const float4* bounds = others.bounds + first;
  uint bits = 0;
  if (first + 32 > end) {
#pragma unroll 4
    for (uint i = first; i < end; ++i) bits |= (uint)is_near(probe, others, i) << (i - first);
    return bits;
  }
#pragma unroll
  for (uint i = 0; i < 32; ++i) bits |= is_within_reach(probe->reach, bounds[i]) ? 1u << i : 0;
  if (!s->labels_classes) return bits;
  __global const int4* labels = (__global const int4*)(others.labels + first);
  uint same = 0;
#pragma unroll
  for (uint i = 0; i < 8; ++i) {
    const int4 match = (labels[i] == probe->box.label) & (int4)(1, 2, 4, 8);
    same |= (uint)(match.x | match.y | match.z | match.w) << 4 * i;
  }
  return bits & same;
}

// Of the 32 boxes from `first` on, those before `row` that would suppress it if kept.
OUTLINED uint suppressor_bits(const Segment* s, const Probe* probe, Boxes rows, uint row,
                              uint first, uint end) {
  uint bits = near_bits(s, probe, rows, first, end) & bits_before(row, first);
  FOR_EACH_BIT(i, bits) {
    if (!suppresses(s, probe, rows, first + i)) bits ^= 1u << i;
  }
  return bits;
}
