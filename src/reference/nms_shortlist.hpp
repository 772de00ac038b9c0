// The reference as the back half of NMS on the host, behind a quick scan of the scores.
#pragma once

#include <cstdint>
#include <vector>

#include "cldet/reference/nms.hpp"
#include "reference/nms_scores.hpp"

namespace cldet::reference {

/// For each image or tile of the inputs, the boxes worth looking at, each once.
using Shortlists = std::vector<std::vector<Listed>>;

/// `nms` on arguments that have been checked already. It looks at all boxes if `shortlists` is
/// null. Lists that have every score that passes, and any others, give the same result.
NmsResult nms_among(const Task& task, const Shortlists* shortlists);

}  // namespace cldet::reference
