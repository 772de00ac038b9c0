// The kernels' view of a run.
#pragma once

#include "nms/problem.hpp"

namespace cldet::engine {

#include "nms/params.h"

/// Sets all that follows from the inputs and options: not the segments, limits or scratch.
void describe_inputs(Params& params, const NmsInputs& inputs, const NmsOptions& options,
                     const Problem& problem);

WriteParams describe_outputs(const NmsOutputs& outputs, const NmsInputs& inputs,
                             const NmsOptions& options, const Problem& problem);

}  // namespace cldet::engine
