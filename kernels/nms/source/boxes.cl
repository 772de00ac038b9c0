// Boxes and keypoints, from their stored form to the frame in which they are suppressed. Only
// candidates are ever decoded.
// Needs BOX_TYPE, BOX_CODING and ROTATED.
#include "common/vendors.cl"
#include "nms/source/source.cl"

// Starts to load a box's first four values.
INLINE void fetch_box_early(const Source* source, Position at) {
  const Strip strip = open_strip(&source->tensors, PART_BOXES, at);
  const uint bytes = element_bytes(type_of(BOX_TYPE, strip));
#pragma unroll
  for (uint i = 0; i < 4; ++i) {
    fetch_line(true,
               (__global const uchar*)strip.data + (size_t)(strip.at + i * strip.step) * bytes);
  }
}

INLINE float2 input_size_of(const Source* source) {
  return (float2)(source->p->input_size[0], source->p->input_size[1]);
}

INLINE float2 in_pixels(const Source* source, float2 point) {
  return USES(source->job, NORMALIZED) ? point * input_size_of(source) : point;
}

INLINE float2 tile_scale(const Source* source, Position at) {
  return load_pair(source->tiles, source->p->tiles, at.image, 2);
}

INLINE float2 in_photo(const Source* source, Position at, float2 point) {
  if (!USES(source->job, TILES)) return point;
  return point * tile_scale(source, at) + load_pair(source->tiles, source->p->tiles, at.image, 0);
}

// For CODING_FORMAT: the first four values, in pixels.
INLINE float4 load_box_values(const Source* source, Position at) {
  const float4 values =
      x_first(strip_values(BOX_TYPE, open_strip(&source->tensors, PART_BOXES, at), 0, 1),
              USES(source->job, Y_FIRST));
  return (float4)(in_pixels(source, values.xy), in_pixels(source, values.zw));
}

OUTLINED float4 decode_corners(const Source* source, Position at) {
  const int format = source->p->box_format;
  if (BOX_CODING == CODING_FORMAT) return to_corners(load_box_values(source, at), format);
  return decode_box(&source->tensors, at, open_strip(&source->tensors, PART_BOXES, at), format,
                    USES(source->job, SIGMOID) || USES(source->job, LATE_SIGMOID),
                    USES(source->job, Y_FIRST));
}

// Its angle is in the input's unit.
INLINE RotatedBox decode_rotated_box(const Source* source, Position at) {
#if HEAD_TENSORS != 0
  if (BOX_CODING == CODING_DISTANCES) {
    const float4 corners = decode_corners(source, at);
    float angle = strip_value(TYPE_MIXED, open_strip(&source->tensors, PART_ANGLES, at), 0);
    if (USES(source->job, ANGLE_LOGITS)) angle = sigmoid(angle);
    if (USES(source->job, ANGLE_FRACTIONS)) angle = (angle - 0.25f) * 3.14159265f;
    const float2 point = point_of(&source->tensors, at);
    const float2 arm = (corners.xy + corners.zw) * 0.5f - point;
    const float2 turned = arm * cos(angle) + (float2)(-arm.y, arm.x) * sin(angle);
    const RotatedBox box = {point + turned, corners.zw - corners.xy, angle};
    return box;
  }
#endif
  const float4 values = load_box_values(source, at);
  const Strip strip = open_strip(&source->tensors, PART_BOXES, at);
  const RotatedBox box = {values.xy, values.zw,
                          strip_value(BOX_TYPE, strip, source->p->angle_value)};
  return box;
}

INLINE RotatedBox place_rotated_box(const Source* source, Position at, RotatedBox box) {
  box.center = in_photo(source, at, box.center);
  if (!USES(source->job, TILES)) return box;
  const float2 scale = tile_scale(source, at);
  if (scale.x == scale.y) {
    box.size *= scale;
  } else {
    const float3 change = stretch_rotated(box.angle * source->p->to_radians, scale);
    box.size *= change.xy;
    box.angle += change.z / source->p->to_radians;
  }
  return box;
}

INLINE RotatedBox load_rotated_box(const Source* source, Position at) {
  return place_rotated_box(source, at, decode_rotated_box(source, at));
}

INLINE bool lies_outside_photo(const Source* source, uint image, float4 corners) {
  if (!USES(source->job, DROPS_OUTSIDE)) return false;
  const float2 pad = letterbox_pair(source, image, 2);
  const float2 size = letterbox_pair(source, image, 4) * letterbox_pair(source, image, 0);
  const float2 low = fmin(corners.xy, corners.zw) - pad;
  const float2 high = fmax(corners.xy, corners.zw) - pad;
  return (high.x <= 0.0f) | (high.y <= 0.0f) | (low.x >= size.x) | (low.y >= size.y);
}

// Of a decoded box: its corners, or if it is rotated its centre, size and angle.
INLINE bool are_usable(const Source* source, uint image, float4 box, float angle) {
  const float2 size = ROTATED ? box.zw : box.zw - box.xy;
  const bool is_negative = USES(source->job, DROPS_NEGATIVE) && (size.x < 0.0f || size.y < 0.0f);
  const bool is_outside = lies_outside_photo(source, image, box);
  return isfinite(box.x) & isfinite(box.y) & isfinite(box.z) & isfinite(box.w) & isfinite(angle) &
         !is_negative & !is_outside;
}

// For DROPS_INFINITE: whether the box may be a candidate's.
OUTLINED bool is_usable(const Source* source, Position at) {
#if HEAD_TENSORS != 0 && !ROTATED
  // Bins of integers give a finite box around its point, which spares decoding them twice.
  if (BOX_CODING == CODING_DISTANCES && BOX_TYPE >= TYPE_I8 && source->tensors.p->bins > 1) {
    const float2 point = point_of(&source->tensors, at);
    if (!lies_outside_photo(source, at.image, (float4)(point, point))) return true;
  }
#endif
#if ROTATED
  const RotatedBox box = decode_rotated_box(source, at);
  return are_usable(source, at.image, (float4)(box.center, box.size), box.angle);
#else
  return are_usable(source, at.image, decode_corners(source, at), 0.0f);
#endif
}

// Clips decoded corners to the image, but does not put them in order.
INLINE float4 place_corners(const Source* source, Position at, float4 corners) {
  const SourceParams* p = source->p;
  if (USES(source->job, CLIPS_TO_INPUT)) corners = clip_corners(corners, input_size_of(source));
  if (USES(source->job, CLIPS_TO_PHOTO)) {
    const float2 low = letterbox_pair(source, at.image, 2);
    const float2 high =
        letterbox_pair(source, at.image, 4) * letterbox_pair(source, at.image, 0) + low;
    corners = fmin(fmax(corners, (float4)(low, low)), (float4)(high, high));
  }
  if (USES(source->job, IMAGE_SIZES)) {
    corners = clip_corners(corners, load_pair(source->image_sizes, p->image_sizes, at.image, 0));
  }
  return (float4)(in_photo(source, at, corners.xy), in_photo(source, at, corners.zw));
}

OUTLINED float4 load_corners(const Source* source, Position at) {
  return place_corners(source, at, decode_corners(source, at));
}

// The values of cldet::KeypointCoding.
enum {
  KEYPOINTS_DECODED,
  KEYPOINTS_OFFSETS,
  KEYPOINTS_DOUBLED_OFFSETS,
  KEYPOINTS_CENTERED_OFFSETS,
  KEYPOINTS_PIXELS,
  KEYPOINTS_LIKE_CENTERS
};

// x, y and, if it has 3 `values`, the visibility. As float3, Intel's CPU vectorizer garbles them.
OUTLINED float4 load_keypoint(const Source* source, Position at, int coding, uint values,
                              uint keypoint) {
  at.class_index = keypoint;
  const Strip strip = open_strip(&source->tensors, PART_KEYPOINTS, at);
  const uint first = HEAD_TENSORS != 0 ? keypoint * values : 0;
  float2 point =
      (float2)(strip_value(TYPE_MIXED, strip, first), strip_value(TYPE_MIXED, strip, first + 1));
  float visibility = values == 3 ? strip_value(TYPE_MIXED, strip, first + 2) : 0.0f;
  if (coding == KEYPOINTS_DECODED) point = in_pixels(source, point);
#if HEAD_TENSORS != 0
  if (coding == KEYPOINTS_LIKE_CENTERS) {
    point = decode_center(&source->tensors, at, point);
  } else if (coding != KEYPOINTS_DECODED && coding != KEYPOINTS_PIXELS) {
    const float4 cell = cell_at(&source->tensors, at);
    const float2 origin = cell.xy + (coding == KEYPOINTS_CENTERED_OFFSETS ? 0.5f : 0.0f);
    point = ((coding == KEYPOINTS_DOUBLED_OFFSETS ? 2.0f * point : point) + origin) * cell.zw;
    if (coding != KEYPOINTS_OFFSETS) visibility = sigmoid(visibility);
  }
#endif
  return (float4)(in_photo(source, at, point), visibility, 0.0f);
}
