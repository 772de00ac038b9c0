// Checked arguments as the gather kernels see them.
#pragma once

#include "cldet/gather.hpp"
#include "gather/arguments.hpp"
#include "strided/walk.hpp"

namespace cldet::gather {

/// The views of gather.h, over the output's shape with its batch axes apart.
strided::WalkBuilder views_of(const GatherInputs& inputs, const Tensor& output,
                              const GatherOptions& options);

Lookup lookup_of(const GatherInputs& inputs, const GatherOutputs& outputs,
                 const GatherOptions& options);

}  // namespace cldet::gather
