// Scores as the engine compares them.
// Needs SCORE_TYPE, and SCORE_FACTORS: 1 if there is objectness or a sigmoid to apply.
#include "nms/job.cl"

INLINE float sigmoid(float logit) {
  return 1.0f / (1.0f + exp(-logit));
}

INLINE float decode_score(const Job* job, float stored) {
  const bool quantized = SCORE_TYPE == TYPE_I8 || SCORE_TYPE == TYPE_U8;
  const float value = quantized ? (stored - job->p->score_zero) * job->p->score_scale : stored;
  return SCORE_FACTORS && job->p->sigmoid_on_load ? sigmoid(value) : value;
}

INLINE float score_from(const Job* job, uint image, uint box, float stored) {
  const float score = decode_score(job, stored);
  if (!SCORE_FACTORS || !IS_PRESENT(job->p->objectness)) return score;
  const uint at = AT(job->p->objectness, image, box, 0);
  return decode_score(job, load_float(SCORE_TYPE, job->objectness, at)) * score;
}

INLINE float load_score(const Job* job, uint image, uint class_index, uint box) {
  const uint at = AT(job->p->scores, image, class_index, box);
  return score_from(job, image, box, load_float(SCORE_TYPE, job->scores, at));
}

// The image's boxes: from x to before y.
INLINE uint2 box_range(const Job* job, uint image) {
  const Params* p = job->p;
  if (!IS_PRESENT(p->valid_boxes)) return (uint2)(0, p->box_count);
  uint2 range = 0;
  for (uint i = p->consecutive_images ? 0 : image; i <= image; ++i) {
    const long count =
        load_integer(p->valid_boxes.type, job->valid_boxes, AT(p->valid_boxes, i, 0, 0));
    range = (uint2)(range.y, range.y + (uint)clamp(count, 0l, (long)(p->box_count - range.y)));
  }
  return range;
}
