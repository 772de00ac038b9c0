// Scores as the engine compares them.
// Needs SCORE_TYPE, and SCORE_FACTORS: 1 if there is objectness or a sigmoid to apply.
#include "nms/job.cl"

// These take scalars and vectors.
#define SIGMOID(logit) (1.0f / (1.0f + exp(-(logit))))
#define DEQUANTIZED(job, stored)                             \
  (SCORE_TYPE == TYPE_I8 || SCORE_TYPE == TYPE_U8            \
       ? (stored - job->p->score_zero) * job->p->score_scale \
       : stored)
#define DECODED(job, stored)                                                    \
  (SCORE_FACTORS && job->p->sigmoid_on_load ? SIGMOID(DEQUANTIZED(job, stored)) \
                                            : DEQUANTIZED(job, stored))

INLINE float load_objectness(const Job* job, uint image, uint box) {
  const float stored =
      load_float(SCORE_TYPE, job->objectness, AT(job->p->objectness, image, box, 0));
  return DECODED(job, stored);
}

INLINE float load_score(const Job* job, uint image, uint class_index, uint box) {
  const float stored =
      load_float(SCORE_TYPE, job->scores, AT(job->p->scores, image, class_index, box));
  const float score = DECODED(job, stored);
  return SCORE_FACTORS && IS_PRESENT(job->p->objectness) ? load_objectness(job, image, box) * score
                                                         : score;
}

#define SCORE_BYTES (SCORE_TYPE == TYPE_F32 ? 4 : SCORE_TYPE == TYPE_F16 ? 2 : 1)

// The elements between the last 16-byte boundary and element `at`.
INLINE uint past_alignment(__global const void* data, uint at) {
  return ((uint)(size_t)data / SCORE_BYTES + at) % (16 / SCORE_BYTES);
}

// CHUNK stored values from a 16-byte boundary on.
INLINE float16 load_aligned_chunk(__global const void* data, uint at) {
  __global const uint4* words =
      (__global const uint4*)((__global const uchar*)data + (size_t)at * SCORE_BYTES);
  return SCORE_TYPE == TYPE_F16  ? (float16)(unpack_halves(words[0]), unpack_halves(words[1]))
         : SCORE_TYPE == TYPE_I8 ? convert_float16(as_char16(words[0]))
         : SCORE_TYPE == TYPE_U8 ? convert_float16(as_uchar16(words[0]))
                                 : as_float16((uint16)(words[0], words[1], words[2], words[3]));
}

// CHUNK values of a row that starts at `at`, from position `first` on; NaN outside `range`.
INLINE float16 load_chunk(const Job* job, __global const void* data, uint at, uint stride,
                          int first, int2 range) {
  float16 values;
  if (stride == 1 && first >= range.x && first + CHUNK <= range.y &&
      past_alignment(data, at + first) == 0) {
    values = load_aligned_chunk(data, at + first);
  } else {
    float singles[CHUNK];
#pragma unroll
    for (int i = 0; i < CHUNK; ++i) {
      const bool inside = (uint)(first + i - range.x) < (uint)(range.y - range.x);
      singles[i] = inside ? load_float(SCORE_TYPE, data, at + (first + i) * stride) : NAN;
    }
    values = vload16(0, singles);
  }
  return DECODED(job, values);
}

// As `load_score`, along the classes of a box or the boxes of a class.
INLINE float16 load_score_chunk(const Job* job, uint image, uint class_index, uint box,
                                bool along_classes, int first, uint2 range) {
  const Params* p = job->p;
  const float16 scores =
      load_chunk(job, job->scores, AT(p->scores, image, class_index, box),
                 along_classes ? p->scores.stride[1] : p->scores.stride[2], first, as_int2(range));
  if (!SCORE_FACTORS || !IS_PRESENT(p->objectness)) return scores;
  if (along_classes) return load_objectness(job, image, box) * scores;
  return scores * load_chunk(job, job->objectness, AT(p->objectness, image, 0, 0),
                             p->objectness.stride[1], first, as_int2(range));
}

// The image's boxes: from x to before y.
INLINE uint2 box_range(const Job* job, uint image) {
  const Params* p = job->p;
  if (!IS_PRESENT(p->valid_boxes)) return (uint2)(0, p->box_count);
  uint2 range = 0;
#pragma unroll 1
  for (uint i = p->consecutive_images ? 0 : image; i <= image; ++i) {
    const long count =
        load_integer(p->valid_boxes.type, job->valid_boxes, AT(p->valid_boxes, i, 0, 0));
    range = (uint2)(range.y, range.y + (uint)clamp(count, 0l, (long)(p->box_count - range.y)));
  }
  return range;
}
