// From a kept key to its slot of the count, indices, classes, scores, boxes and rows.
#include "nms/sink/params.h"
#include "nms/source/boxes.cl"
#include "nms/source/scores.cl"

typedef struct {
  const Source* source;
  __global int* count;
  __global int* indices;
  __global int* classes;
  __global void* scores;
  __global void* boxes;
  __global void* rows;
  __global void* network_boxes;
  const SinkParams* p;
} Sink;

#define SINK_ARGUMENTS                                                              \
  __global int *out_count, __global int *out_indices, __global int *out_classes,    \
      __global void *out_scores, __global void *out_boxes, __global void *out_rows, \
      __global void *out_network_boxes, SinkParams sink_params

#define SINK_FROM_ARGUMENTS(source)                                               \
  {                                                                               \
    source, out_count, out_indices, out_classes, out_scores, out_boxes, out_rows, \
        out_network_boxes, &sink_params                                           \
  }

// An image's detections.
typedef struct {
  uint image;
  __global const ulong* keys;
  uint count;
  ulong lowest;  // NO_KEY if there is none.

  // If not null, the detections' corners as they were decoded, or EMPTY_BOX.
  __global const float4* corners;
} Detections;

// What a slot holds: a (class, box) of an image or, if `is_blank`, constants.
typedef struct {
  uint image;
  ulong key;
  bool is_kept;
  bool is_blank;
} Occupant;

// Detection `i`, or from the count on the padding.
OUTLINED Occupant occupant_of(const Sink* sink, const Detections* detections, uint i) {
  const Source* source = sink->source;
  Occupant occupant = {detections->image,
                       i < detections->count ? detections->keys[i] : detections->lowest, true,
                       false};
  if (i < detections->count) return occupant;
  const uint2 valid = sink->p->padding == PAD_MIN_SCORE ? box_range(source, detections->image) : 0;
  const Occupant first_box = {detections->image,
                              make_index(source->job, sink->p->filler_class, valid.x), false,
                              valid.x == valid.y || source->p->class_count == 0};
  if (sink->p->padding != PAD_MIN_SCORE || detections->count == 0) return first_box;
  const Position at = {detections->image, 0, valid.x};
  const bool takes_first_box = USES(source->job, FIRST_BOX_FILLER) && !first_box.is_blank &&
                               !(key_score(detections->lowest) < load_score(source, at));
  return takes_first_box ? first_box : occupant;
}

// A corner or a keypoint.
INLINE float2 output_point(const Sink* sink, uint image, float2 point, bool clips) {
  if (USES(sink->source->job, LETTERBOX)) {
    point = before_letterbox(sink->source, image, point);
    if (clips) point = clip_point(point, letterbox_pair(sink->source, image, 4));
  }
  return USES(sink->source->job, UNIT_CLIP) ? clip_point(point, 1.0f) : point;
}

// A slot's numbers are all loaded before any is stored, so that the loads overlap. Each is held as
// bits: those of FP32 or, if it is a copy, of the type that input and output share.
typedef struct {
  uint4 box;
  uint4 network_box;
  uint angle;
  uint score;
  bool box_is_copy;
  bool score_is_copy;
} SlotNumbers;

INLINE uint4 output_box(const Sink* sink, uint image, float4 corners) {
  const bool clips = USES(sink->source->job, CLIPS_BOXES);
  const float2 low = output_point(sink, image, corners.xy, clips);
  const float2 high = output_point(sink, image, corners.zw, clips);
  const int format = sink->p->box_format;
  return as_uint4((float4)(format == FORMAT_CENTER ? (low + high) * 0.5f : low,
                           format == FORMAT_CORNER ? high : high - low));
}

INLINE RotatedBox output_rotated_box(const Sink* sink, uint image, RotatedBox box) {
  if (!USES(sink->source->job, LETTERBOX)) return box;
  const float2 scale = letterbox_pair(sink->source, image, 0);
  box.center = before_letterbox(sink->source, image, box.center);
  if (fabs(scale.x - scale.y) <= (USES(sink->source->job, KEEPS_ANGLES) ? 0.02f * scale.x : 0.0f)) {
    box.size = rounded_quotient_pair(box.size, scale);
  } else {
    const float to_radians = sink->source->p->to_radians;
    const float3 change = stretch_rotated(box.angle * to_radians, 1.0f / scale);
    box.size *= change.xy;
    box.angle += change.z / to_radians;
  }
  return box;
}

INLINE uint stored_bits(int type, Strip strip, uint i, bool is_copy) {
  return is_copy ? load_float_bits(type, strip.data, strip.at + i * strip.step)
                 : as_uint(strip_value(type, strip, i));
}

INLINE void load_box_numbers(const Sink* sink, Position at, float4 corners, SlotNumbers* numbers) {
  const Source* source = sink->source;
  const bool needs_corners = !USES(source->job, STORED_BOXES) || IS_PRESENT(sink->p->network_boxes);
  if (!ROTATED && needs_corners && corners.x == EMPTY_BOX.x) corners = load_corners(source, at);
  numbers->network_box = as_uint4(corners);
  if (USES(source->job, STORED_BOXES)) {
    const Strip strip = open_strip(&source->tensors, PART_BOXES, at);
    const bool is_copy = numbers->box_is_copy = sink->p->boxes.type == BOX_TYPE;
    numbers->box =
        (uint4)(stored_bits(BOX_TYPE, strip, 0, is_copy), stored_bits(BOX_TYPE, strip, 1, is_copy),
                stored_bits(BOX_TYPE, strip, 2, is_copy), stored_bits(BOX_TYPE, strip, 3, is_copy));
    if (ROTATED) numbers->angle = stored_bits(BOX_TYPE, strip, source->p->angle_value, is_copy);
  } else if (ROTATED) {
    const RotatedBox box = output_rotated_box(sink, at.image, load_rotated_box(source, at));
    numbers->box = as_uint4((float4)(box.center, box.size));
    numbers->angle = as_uint(box.angle);
  } else {
    numbers->box = output_box(sink, at.image, corners);
  }
}

INLINE void load_score_number(const Sink* sink, Occupant occupant, Position at,
                              SlotNumbers* numbers) {
  const Source* source = sink->source;
  // A key holds its score but for the sign of zero, which saves waiting for a load.
  float score = key_score(occupant.key);
  if (!occupant.is_kept || (as_uint(score) == 0 && sink->p->score_origin != SCORES_DECAYED)) {
    numbers->score_is_copy =
        sink->p->score_origin == SCORES_STORED && sink->p->scores.type == SCORE_TYPE;
    const Strip strip = open_strip(&source->tensors, PART_SCORES, at);
    score = numbers->score_is_copy ? as_float(stored_bits(SCORE_TYPE, strip, at.class_index, true))
                                   : load_score(source, at);
  }
  numbers->score = as_uint(USES(source->job, LATE_SIGMOID) ? sigmoid(score) : score);
}

// `corners` saves decoding the box again, unless it is EMPTY_BOX.
OUTLINED SlotNumbers numbers_of(const Sink* sink, Occupant occupant, float4 corners) {
  const uint blank = as_uint(sink->p->blank);
  SlotNumbers numbers = {(uint4)(blank), (uint4)(blank), blank, blank, false, false};
  if (occupant.is_blank) return numbers;
  const Position at = position_of(sink->source->job, occupant.image, (uint)occupant.key);
  if (IS_PRESENT(sink->p->boxes) || IS_PRESENT(sink->p->network_boxes)) {
    load_box_numbers(sink, at, corners, &numbers);
  }
  if (IS_PRESENT(sink->p->scores)) load_score_number(sink, occupant, at, &numbers);
  return numbers;
}

// `type` is F16 or F32.
INLINE void store_number(int type, __global void* data, uint at, uint bits, bool is_copy) {
  if (type == TYPE_F16 && !is_copy) {
    store_float(TYPE_F16, data, at, as_float(bits));
  } else {
    store_float_bits(type, data, at, bits);
  }
}

INLINE void store_box(View3 view, __global void* data, uint block, uint slot, uint4 bits,
                      uint angle, bool is_copy) {
  if (!IS_PRESENT(view)) return;
#pragma unroll
  for (uint i = 0; i < (ROTATED ? 5 : 4); ++i) {
    store_number(view.type, data, AT3(view, block, slot, i), bits.x, is_copy);
    bits = (uint4)(bits.yzw, angle);
  }
}

OUTLINED void store_slot(const Sink* sink, uint block, uint slot, Occupant occupant,
                         const SlotNumbers* numbers) {
  const SinkParams* p = sink->p;
  const Job* job = sink->source->job;
  int3 row = p->padding == PAD_ZERO ? 0 : -1;
  if (!occupant.is_blank) {
    row = (int3)(occupant.image, class_of(job, occupant.image, (uint)occupant.key),
                 box_of(job, (uint)occupant.key));
  }
  if (sink->indices != 0) sink->indices[AT(p->indices, block, slot)] = row.z;
  if (sink->classes != 0) sink->classes[AT(p->classes, block, slot)] = row.y;
  if (IS_PRESENT(p->scores)) {
    store_number(p->scores.type, sink->scores, AT(p->scores, block, slot), numbers->score,
                 numbers->score_is_copy);
  }
  store_box(p->boxes, sink->boxes, block, slot, numbers->box, numbers->angle, numbers->box_is_copy);
  if (!ROTATED) {
    store_box(p->network_boxes, sink->network_boxes, block, slot, numbers->network_box, 0, false);
  }
#pragma unroll 1
  for (uint i = 0; i < (IS_PRESENT(p->rows) ? 3 : 0); ++i) {
    store_integer(p->rows.type, sink->rows, AT3(p->rows, block, slot, i), row.x);
    row = row.yzx;
  }
}

// Writes the count and clears the counters. The items from `first` in steps of `step` share the
// work.
INLINE void close_image(const Sink* sink, const Detections* detections, uint first, uint step) {
  const Job* job = sink->source->job;
#pragma unroll 1
  for (uint i = first; i < sink->p->count_copies; i += step) {
    sink->count[AT(sink->p->count, detections->image, i)] = (int)detections->count;
  }
#pragma unroll 1
  for (uint i = first; i < segments_per_image(job); i += step) {
    clear_counters(state_of(job, detections->image * segments_per_image(job) + i));
  }
}

// One group writes an image into its own block of slots.
OUTLINED void write_block(const Sink* sink, const Detections* detections) {
  FOR_EACH_IN_GROUP(slot, sink->p->slots) {
    const Occupant occupant = occupant_of(sink, detections, slot);
    // Padding that is kept repeats the last detection.
    const bool has_corners =
        BOX_CODING != CODING_FORMAT && detections->corners != 0 && occupant.is_kept;
    const float4 corners =
        has_corners ? detections->corners[min(slot, detections->count - 1)] : EMPTY_BOX;
    const SlotNumbers numbers = numbers_of(sink, occupant, corners);
    store_slot(sink, detections->image, slot, occupant, &numbers);
  }
  close_image(sink, detections, ITEM, GROUP_SIZE);
}
