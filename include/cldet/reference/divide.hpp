#pragma once

#include "cldet/divide.hpp"
#include "cldet/reference/output.hpp"

namespace cldet::reference {

/// What `DividePlan` computes, in plain loops on the CPU. Refuses what a plan refuses.
CLDET_API Output divide(const HostTensor& x, const HostTensor& y,
                        const DivideOptions& options = {});

}  // namespace cldet::reference
