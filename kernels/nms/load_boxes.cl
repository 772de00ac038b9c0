// Boxes from their stored form to corners. Only candidates are ever decoded.
// Needs BOX_TYPE, and ANCHORS and ROTATED: 1 if in use.
#include "common/rotated_box.cl"
#include "nms/job.cl"

INLINE float4 load_four(int type, __global const void* data, uint at, uint stride) {
  return (float4)(load_float(type, data, at), load_float(type, data, at + stride),
                  load_float(type, data, at + 2 * stride), load_float(type, data, at + 3 * stride));
}

INLINE uint box_address(const Job* job, uint image, uint index) {
  return AT(job->p->boxes, image, box_of(job, index), class_index_of(job, index));
}

INLINE float4 load_box_values(const Job* job, uint image, uint index) {
  const Params* p = job->p;
  const float4 stored =
      load_four(BOX_TYPE, job->boxes, box_address(job, image, index), p->boxes.stride[3]);
  const bool quantized = BOX_TYPE == TYPE_I8 || BOX_TYPE == TYPE_U8;
  return quantized ? (stored - p->box_zero) * p->box_scale : stored;
}

INLINE RotatedBox load_rotated_box(const Job* job, uint image, uint index) {
  const float4 values = load_box_values(job, image, index);
  const uint angle_at = box_address(job, image, index) + 4 * job->p->boxes.stride[3];
  const RotatedBox box = {values.xy, values.zw, load_float(BOX_TYPE, job->boxes, angle_at)};
  return box;
}

INLINE float4 to_corners(float4 values, int format) {
  if (format == FORMAT_CENTER) return center_to_corners(values);
  return format == FORMAT_CORNER_SIZE ? (float4)(values.xy, values.xy + values.zw) : values;
}

INLINE float4 apply_deltas(const Job* job, uint image, uint index, float4 deltas) {
  const Params* p = job->p;
  const float4 anchor =
      load_four(p->anchors.type, job->anchors, AT(p->anchors, image, box_of(job, index), 0),
                p->anchors.stride[2]);
  deltas *= (float4)(p->variances[0], p->variances[1], p->variances[2], p->variances[3]);
  if (p->box_format == FORMAT_CORNER) return to_corners(anchor, p->anchor_format) + deltas;

  const float2 size = p->anchor_format == FORMAT_CORNER ? anchor.zw - anchor.xy : anchor.zw;
  const float2 center = p->anchor_format == FORMAT_CENTER ? anchor.xy : anchor.xy + size * 0.5f;
  const float2 most = p->max_log_scale;
  const float2 scale = exp(select(deltas.zw, most, deltas.zw > most));
  return center_to_corners((float4)(deltas.xy * size + center, scale * size));
}

// Decoded and clipped to the image, but not put in order.
INLINE float4 load_corners(const Job* job, uint image, uint index) {
  const Params* p = job->p;
  const float4 values = load_box_values(job, image, index);
  const float4 corners =
      ANCHORS ? apply_deltas(job, image, index, values) : to_corners(values, p->box_format);
  if (!IS_PRESENT(p->image_sizes)) return corners;
  return clip_corners(corners, (float2)(job->image_sizes[AT(p->image_sizes, image, 0, 0)],
                                        job->image_sizes[AT(p->image_sizes, image, 1, 0)]));
}
