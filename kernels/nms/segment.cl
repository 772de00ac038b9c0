// A segment's candidates as geometry, and arrays of them in the scratch.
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
