#pragma once

#include "cldet/nms.hpp"
#include "cli/command.hpp"
#include "cli/plot.hpp"

namespace cldet::cli {

/// The masks of a run's slots, and where they lie among its boxes.
struct MaskImages {
  Array pixels;  ///< [B,K,H,W] u8

  /// [B,6], as in `NmsInputs`, if the masks are in the input's frame and the boxes in the photo's.
  std::optional<HostTensor> letterbox;
};

/// The candidates and detections of one image, with any keypoints and masks. Runs NMS twice more,
/// the first time without suppression, so that both are decoded as the options say.
Panel nms_panel(Command& command, const NmsInputs& inputs, NmsOptions options, std::int64_t image,
                const std::optional<MaskImages>& masks);

}  // namespace cldet::cli
