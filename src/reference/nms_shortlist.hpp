// The reference as the back half of NMS on the host, behind a quick scan of the scores.
#pragma once

#include <cstdint>
#include <vector>

#include "cldet/reference/nms.hpp"

namespace cldet::reference {

/// For each image or tile of the inputs, the numbers of the boxes worth looking at, each once.
using Shortlists = std::vector<std::vector<std::int32_t>>;

/// `nms` on arguments that have been checked already. It looks at all boxes if `shortlists` is
/// null. Lists that have every box with a candidate, and any others, give the same result.
NmsResult nms_among(const HostNmsInputs& inputs, const NmsOptions& options,
                    const Shortlists* shortlists);

}  // namespace cldet::reference
