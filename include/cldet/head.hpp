#pragma once

#include <cstdint>

#include "cldet/nms.hpp"

namespace cldet {

/// Raw detector outputs with C classes and E extra channels, such as mask coefficients.
enum class HeadLayout {
  yolov8,  ///< [B,4+C+E,N]: cx, cy, w, h, class scores. Also YOLO11.
  yolov5,  ///< [B,N,5+C+E]: cx, cy, w, h, objectness, class scores. Also YOLOv7, decoded YOLOX.
};

/// Views that read a head in place.
CLDET_API NmsInputs head_inputs(const Tensor& head, HeadLayout layout,
                                std::int64_t extra_channels = 0);
CLDET_API HostNmsInputs head_inputs(const HostTensor& head, HeadLayout layout,
                                    std::int64_t extra_channels = 0);

/// Options to go with them: centre boxes in, corners out, and each box's best class only.
CLDET_API NmsOptions head_options();

}  // namespace cldet
