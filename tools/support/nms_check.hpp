#pragma once

#include <string>

#include "cldet/reference/nms.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::support {

/// Compares every slot of each output that is present with the CPU reference, padding and batch
/// layout included. Describes the first difference, or is empty. `tolerance` applies to scores,
/// boxes and keypoints as in compare.hpp. Leave `records` out if boxes were converted into it.
std::string first_difference(const NmsArrays& got, const HostNmsInputs& inputs,
                             const NmsOptions& options, double tolerance = 0);

/// The same, where the reference has already run on these inputs and options.
std::string first_difference(const NmsArrays& got, const reference::NmsResult& expected,
                             const HostNmsInputs& inputs, const NmsOptions& options,
                             double tolerance = 0);

}  // namespace cldet::support
