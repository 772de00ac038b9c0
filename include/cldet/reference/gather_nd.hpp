#pragma once

#include "cldet/gather_nd.hpp"
#include "cldet/reference/output.hpp"

namespace cldet::reference {

struct GatherNdResult {
  Output output;
  bool out_of_range = false;  ///< What `GatherNdOutputs::status` reports.
};

/// What `GatherNdPlan` computes, in plain loops on the CPU. Refuses what a plan refuses.
CLDET_API GatherNdResult gather_nd(const HostGatherNdInputs& inputs,
                                   const GatherNdOptions& options = {});

}  // namespace cldet::reference
