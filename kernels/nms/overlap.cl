// The test of whether one box suppresses another, and a quick one of whether it might.
// Needs AREA_FROM_SIZE: 1 if areas are those of the stored sizes, not of the corners.
#include "common/quotient.cl"
#include "nms/segment.cl"

// Intersection and union. IoU counts as 0 unless `has_overlap`.
INLINE float2 measure_overlap(const Segment* s, Box box, Box better) {
  const Params* p = s->job->p;
  float intersection;
  float2 areas;
  if (ROTATED) {
    const RotatedBox first = load_rotated_box(s->job, s->image, (uint)better.key);
    const RotatedBox second = load_rotated_box(s->job, s->image, (uint)box.key);
    intersection = rotated_intersection(first, second);
    areas = (float2)(first.size.x * first.size.y, second.size.x * second.size.y);
  } else {
    intersection = box_intersection(box.bounds, better.bounds, p->pad);
    areas = (float2)(box_area(box.bounds, p->pad), box_area(better.bounds, p->pad));
    if (AREA_FROM_SIZE) {
      const float4 first = load_box_values(s->job, s->image, (uint)better.key);
      const float4 second = load_box_values(s->job, s->image, (uint)box.key);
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
