#pragma once

#include "cldet/gather.hpp"
#include "cldet/reference/output.hpp"

namespace cldet::reference {

struct GatherResult {
  Output output;
  bool out_of_range = false;  ///< What `GatherOutputs::status` reports.
};

/// What `GatherPlan` computes, in plain loops on the CPU. Refuses what a plan refuses.
CLDET_API GatherResult gather_nd(const HostGatherInputs& inputs, const GatherOptions& options = {});

}  // namespace cldet::reference
