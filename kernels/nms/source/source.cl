// Where a box's stored values lie. A layout is a file that defines TENSOR_ARGUMENTS,
// TENSORS_FROM_ARGUMENTS, `Tensors` and `open_strip`.
// Needs HEAD_TENSORS: the buffer arguments of a head with levels, else 0; RARE_BUFFERS: 1 if
// the plan reads any of the inputs that few plans have; and LETTERBOX_BUFFER: 1 if it reads that.
#include "common/box.cl"
#include "common/quotient.cl"
#include "nms/job.cl"
#include "nms/source/params.h"

#define RARE_ARGUMENT(Type, name) OPTIONAL_ARGUMENT(RARE_BUFFERS, Type, name)
#define RARE_VALUE(name) OPTIONAL_VALUE(RARE_BUFFERS, name)

// Evenly spaced stored values, such as those of one part of one box.
typedef struct {
  __global const void* data;
  uint at;
  uint step;
  float scale;
  float zero;
  int type;
} Strip;

INLINE Strip make_strip(__global const void* data, PartView view, uint image, uint cell,
                        uint variant) {
  const Strip strip = {data,
                       view.offset + image * view.image_stride + cell * view.cell_stride +
                           variant * view.variant_stride,
                       view.value_stride,
                       view.scale,
                       view.zero,
                       view.type};
  return strip;
}

// `type` is the one that the kernel is compiled for.
INLINE int type_of(int type, Strip strip) {
  return type == TYPE_MIXED ? strip.type : type;
}

// This takes scalars and vectors.
#define DEQUANTIZED(type, strip, stored) \
  (type_of(type, strip) >= TYPE_I8 ? ((stored) - (strip).zero) * (strip).scale : (stored))

INLINE float strip_value(int type, Strip strip, uint i) {
  const float stored = load_float(type_of(type, strip), strip.data, strip.at + i * strip.step);
  return DEQUANTIZED(type, strip, stored);
}

// Values 0, `apart`, 2 `apart` and 3 `apart`, counted from `first`.
INLINE float4 strip_values(int type, Strip strip, uint first, uint apart) {
  return (float4)(strip_value(type, strip, first), strip_value(type, strip, first + apart),
                  strip_value(type, strip, first + 2 * apart),
                  strip_value(type, strip, first + 3 * apart));
}

INLINE float2 load_pair(__global const float* data, UntypedView view, uint image, uint first) {
  return (float2)(data[AT(view, image, first)], data[AT(view, image, first + 1)]);
}

INLINE float sigmoid(float logit) {
  return 1.0f / (1.0f + exp(-logit));
}

INLINE float4 to_corners(float4 values, int format) {
  if (format == FORMAT_CENTER) return center_to_corners(values);
  return format == FORMAT_CORNER_SIZE ? (float4)(values.xy, values.xy + values.zw) : values;
}

INLINE float4 x_first(float4 values, bool y_first) {
  return y_first ? (float4)(values.y, values.x, values.w, values.z) : values;
}

#if HEAD_TENSORS == 0
#include "nms/source/flat.cl"
#else
#include "nms/source/pyramid.cl"
#endif

typedef struct {
  const Job* job;
  Tensors tensors;
  __global const void* valid_boxes;
  __global const float* image_sizes;
  __global const float* tiles;
  __global const float* letterbox;
  const SourceParams* p;
} Source;

#define SOURCE_ARGUMENTS                                                                    \
  TENSOR_ARGUMENTS,                                                                         \
      RARE_ARGUMENT(void, valid_boxes) RARE_ARGUMENT(float, image_sizes)                    \
          RARE_ARGUMENT(float, tiles) OPTIONAL_ARGUMENT(LETTERBOX_BUFFER, float, letterbox) \
              SourceParams source_params

#define SOURCE_FROM_ARGUMENTS(job)                                                     \
  {                                                                                    \
    job, TENSORS_FROM_ARGUMENTS, RARE_VALUE(valid_boxes), RARE_VALUE(image_sizes),     \
        RARE_VALUE(tiles), OPTIONAL_VALUE(LETTERBOX_BUFFER, letterbox), &source_params \
  }

// From `first` on: the scales, the pads, or the photo's size.
INLINE float2 letterbox_pair(const Source* source, uint image, uint first) {
  return load_pair(source->letterbox, source->p->letterbox, image, first);
}

INLINE float2 before_letterbox(const Source* source, uint image, float2 point) {
  return rounded_quotient_pair(point - letterbox_pair(source, image, 2),
                               letterbox_pair(source, image, 0));
}

// The boxes of an input image: from x to before y.
INLINE uint2 box_range(const Source* source, uint image) {
  const uint box_count = source->job->p->box_count;
  if (!USES(source->job, VALID_BOXES)) return (uint2)(0, box_count);
  const View2 valid = source->p->valid_boxes;
  uint2 range = 0;
#pragma unroll 1
  for (uint i = source->p->consecutive_images ? 0 : image; i <= image; ++i) {
    const long count = CLASS_IDS && valid.type == TYPE_F32
                           ? (long)load_id(TYPE_F32, source->valid_boxes, AT(valid, i, 0))
                           : load_integer(valid.type, source->valid_boxes, AT(valid, i, 0));
    range = (uint2)(range.y, range.y + (uint)clamp(count, 0l, (long)(box_count - range.y)));
  }
  return range;
}
