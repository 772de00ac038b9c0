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
  return as_float(excess(as_uint(threshold), p->iou_at_least));
}

// Whether a box may matter to the probe.
INLINE bool is_near(const Probe* probe, Box other) {
  return reaches(probe->reach, other.bounds) & (other.label == probe->box.label);
}

// Neither box is empty.
OUTLINED bool suppresses(const Segment* s, Box better, Box box, float threshold) {
  const Params* p = s->job->p;
  const bool same_label = better.label == box.label;
  if ((ROTATED || AREA_FROM_SIZE) && p->overlap == OVERLAP_ALWAYS) return same_label;
  if (ROTATED && !(same_label && reaches(box.bounds, better.bounds))) return false;
  const float2 overlap = measure_overlap(s, box, better);
  if (AREA_FROM_SIZE && !has_overlap(overlap)) return false;  // Its union may be negative.
  const float product = threshold * overlap.y;
  if (product_decides(overlap.x, product) || p->iou_as_product)
    return same_label & (overlap.x > product);
  return same_label && has_overlap(overlap) && quotient_exceeds(overlap.x, overlap.y, threshold);
}

// Of the 32 boxes from `first` on, a bit for each near one before `end`. It takes four at a time
// without a branch, and leaves the costly test to the few bits that it sets.
INLINE uint near_bits(const Probe* probe, Boxes others, uint first, uint end) {
  __global const float4* bounds = others.bounds + first;
  __global const int* labels = others.labels + first;
  const uint count = min(end - first, 32u);
  const float4 reach = probe->reach;
  uint4 near = 0;
  uint i = 0;
#pragma unroll 1
  for (; i + 4 <= count; i += 4) {
    const float16 four = (float16)(bounds[i], bounds[i + 1], bounds[i + 2], bounds[i + 3]);
    const int4 are_near = (four.s26ae >= reach.x) & (four.s37bf >= reach.y) &
                          (four.s048c <= reach.z) & (four.s159d <= reach.w) &
                          (*(__global const int4*)(labels + i) == probe->box.label);
    near |= as_uint4(are_near) & 1u << i;
  }
  uint bits = near.x | near.y << 1 | near.z << 2 | near.w << 3;
#pragma unroll 1
  for (; i < count; ++i) bits |= (uint)is_near(probe, box_at(others, first + i)) << i;
  return bits;
}
