// A slot's keypoints: its box's own or, given `members`, their mean weighted by score.
#include "nms/sink/slot.cl"
#include "nms/suppress/merge.cl"

INLINE float4 mean_keypoint(const Source* source, const ExtraParams* p, const Members* members,
                            bool averages, uint keypoint) {
  float4 own = 0.0f;
  float4 sum = 0.0f;
  float weight = 0.0f;
  uint count = 0;
  for (ulong key = members->owner; key != NO_KEY;
       key = averages ? member_key(members, count) : NO_KEY) {
    const float4 point = load_keypoint(source, position_of(source->job, members->image, (uint)key),
                                       p->keypoint_coding, p->keypoint_values, keypoint);
    if (count++ == 0) own = point;
    sum += key_score(key) * point;
    weight += key_score(key);
  }
  return count > 1 && weight > 0.0f ? rounded_quotients(sum, weight) : own;
}

OUTLINED void write_keypoint(const Sink* sink, const ExtraParams* p, __global void* keypoints,
                             uint block, uint slot, Occupant occupant, const Members* members,
                             bool averages, uint keypoint) {
  float4 values = sink->p->blank;
  if (!occupant.is_blank) {
    values = mean_keypoint(sink->source, p, members, averages, keypoint);
    const bool clips = USES(sink->source->job, CLIPS_KEYPOINTS);
    values = (float4)(output_point(sink, occupant.image, values.xy, clips), values.zw);
  }
#pragma unroll 1
  for (uint i = 0; i < p->keypoint_values; ++i) {
    store_float(p->keypoints.type, keypoints,
                AT3(p->keypoints, block, slot, keypoint) + i * p->keypoint_value_stride, values.x);
    values = values.yzwx;
  }
}
