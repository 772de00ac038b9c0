#pragma once

#include <vector>

#include "cldet/nms.hpp"

namespace cldet::reference {

struct NmsResult {
  /// The detections of all images, in output order.
  std::vector<Detection> detections;

  /// For each image, what its unused slots hold. `image` is the value in `NmsOutputs::rows`: -1
  /// for `Padding::minus_one` and for an image without boxes, 0 for `Padding::zero`.
  std::vector<Detection> padding;

  /// The P x 2 or 3 values of each detection's keypoints, then those of each image's padding.
  std::vector<float> keypoints{};

  /// Likewise the four values of `NmsOutputs::network_boxes`, unless the boxes are rotated.
  std::vector<float> network_boxes{};

  /// With `find_owners`: the elements of `NmsOutputs::owners`, in C order.
  std::vector<std::int32_t> owners{};
};

/// What `NmsPlan` computes, on the CPU and with none of its logic: the specification, and a way to
/// check a device. Refuses what a plan refuses. Its time grows with candidates times detections.
CLDET_API NmsResult nms(const HostNmsInputs& inputs, const NmsOptions& options = {});

}  // namespace cldet::reference
