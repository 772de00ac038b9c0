// NMS problems of any size at one density, one for each source of boxes and scores.
#pragma once

#include <cstdint>

#include "nms/problem.hpp"

namespace cldet::bench {

/// A box is a candidate for one class in four, and the image's area grows with the boxes.
struct Size {
  std::int64_t images = 1;
  std::int64_t classes = 4;
  std::int64_t boxes = 5000;
};

/// Clustered boxes [B,N,V] with scores [B,C,N], and no limit.
Problem upright_boxes(const Size& size);
Problem rotated_boxes(const Size& size);
Problem boxes_per_class(const Size& size);
Problem anchor_deltas(const Size& size);

/// Each of the candidates as a box of its own, with a class id.
Problem boxes_with_ids(const Size& size);

/// The images as overlapping tiles of one photo.
Problem photo_tiles(const Size& size);

/// The usual job on one FP16 tensor: best class, and a limit of 300.
Problem yolov8_tensor(const Size& size);

// Raw heads of random values. Their input size grows with the boxes.
Problem int8_distance_levels(const Size& size);
Problem offset_levels_with_keypoints(const Size& size);
Problem anchor_levels(const Size& size);
Problem softmax_queries(const Size& size);

}  // namespace cldet::bench
