// Scores as the engine compares them.
// Needs SCORE_TYPE.
#include "common/vendors.cl"
#include "nms/source/source.cl"

// The largest groups run one to a compute unit, where no others hide their waiting.
#define LOADS_AT_ONCE (GROUP_SIZE >= 512 ? 16 : 8)
#define TERMS_AT_ONCE (GROUP_SIZE >= 512 ? 8 : 2)

// 0 for NaN, and so for nothing that can be a candidate.
INLINE uint score_bits_of(float score) {
  return isnan(score) ? 0 : ordered_bits(score);
}

INLINE float load_objectness(const Source* source, Position at, bool is_lone) {
  const Strip strip = open_strip(&source->tensors, PART_OBJECTNESS, at);
  const int type = type_of(SCORE_TYPE, strip);
  const float stored = is_lone ? load_lone_float(type, strip.data, strip.at)
                               : load_float(type, strip.data, strip.at);
  const float value = DEQUANTIZED(SCORE_TYPE, strip, stored);
  return USES(source->job, SIGMOID) ? sigmoid(value) : value;
}

// A box's scores, with what they have in common.
typedef struct {
  Strip strip;
  float objectness;
  float most;  // These two are of a softmax.
  float total;
} BoxScores;

INLINE BoxScores open_scores(const Source* source, Position at) {
  BoxScores scores = {open_strip(&source->tensors, PART_SCORES, at), 1.0f, -INFINITY, 0.0f};
  if (USES(source->job, OBJECTNESS)) scores.objectness = load_objectness(source, at, false);
  if (!USES(source->job, SOFTMAX)) return scores;
  const uint count = source->p->class_count + (USES(source->job, BACKGROUND_IS_A_CLASS) ? 0 : 1);
  Strip all = scores.strip;
  if (USES(source->job, BACKGROUND_FIRST)) all.at -= all.step;
#pragma unroll 4
  for (uint i = 0; i < count; ++i) {
    scores.most = fmax(scores.most, strip_value(SCORE_TYPE, all, i));
  }
#pragma unroll 1
  for (uint first = 0; first < count; first += TERMS_AT_ONCE) {
#pragma unroll
    for (uint i = 0; i < TERMS_AT_ONCE; ++i) {
      const float term = exp(strip_value(SCORE_TYPE, all, min(first + i, count - 1)) - scores.most);
      scores.total += first + i < count ? term : 0.0f;
    }
  }
  return scores;
}

INLINE float score_of(const Job* job, const BoxScores* scores, uint class_index) {
  float score = strip_value(SCORE_TYPE, scores->strip, class_index);
  if (USES(job, SIGMOID)) score = sigmoid(score);
  if (USES(job, SOFTMAX)) score = exp(score - scores->most) / scores->total;
  if (USES(job, GEOMETRIC_MEAN)) {
    const float2 both = clip_point((float2)(scores->objectness, score), 1.0f);
    return sqrt(both.x * both.y);
  }
  return USES(job, OBJECTNESS) ? scores->objectness * score : score;
}

OUTLINED float load_score(const Source* source, Position at) {
  const BoxScores scores = open_scores(source, at);
  return score_of(source->job, &scores, at.class_index);
}
