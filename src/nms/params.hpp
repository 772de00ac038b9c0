// The kernels' view of a run.
#pragma once

#include "nms/schedule.hpp"

namespace cldet::engine {

#include "nms/params.h"

/// Sets all that follows from the arguments: everything but the places in the scratch.
void describe_inputs(Params& params, const NmsInputs& inputs, const NmsOptions& options,
                     const Problem& problem, const Schedule& schedule);

WriteParams describe_outputs(const NmsOutputs& outputs, const NmsInputs& inputs,
                             const NmsOptions& options, const Problem& problem);

/// Whether `assume_plain` holds for every run of such a plan.
bool is_plain(const NmsInputs& inputs, const NmsOptions& options, const Problem& problem,
              const Schedule& schedule);

}  // namespace cldet::engine
