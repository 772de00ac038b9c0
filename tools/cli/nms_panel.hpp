#pragma once

#include "cldet/nms.hpp"
#include "cli/plot.hpp"

namespace cldet::cli {

/// The candidates and detections of one image. Runs NMS twice more, the first time without
/// suppression, so that both are decoded as the options say.
Panel nms_panel(const Device& device, const HostNmsInputs& inputs, NmsOptions options,
                std::int64_t image);

}  // namespace cldet::cli
