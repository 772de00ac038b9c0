#pragma once

#include "cldet/masks.hpp"
#include "cldet/reference/output.hpp"

namespace cldet::reference {

/// What `MaskPlan` computes, in plain loops on the CPU; part of the core. It sums in FP64, so a
/// device may differ on pixels whose sum is within FP32 rounding of the threshold.
CLDET_API Output masks(const HostMaskInputs& inputs, const MaskOptions& options = {});

}  // namespace cldet::reference
