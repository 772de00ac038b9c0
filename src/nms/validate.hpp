#pragma once

#include <optional>

#include "nms/problem.hpp"

namespace cldet::engine {

void check_thresholds(double iou_threshold, std::optional<double> score_threshold);

/// Checks types, shapes and size limits. Looks at no memory.
template <class Memory>
Problem check_inputs(const NmsViews<Memory>& inputs, const NmsOptions& options);

/// Checks each option, and that they suit each other and the problem.
void check_options(const Problem& problem, const NmsOptions& options);

template <class Memory>
Problem check_problem(const NmsViews<Memory>& inputs, const NmsOptions& options) {
  const Problem problem = check_inputs(inputs, options);
  check_options(problem, options);
  return problem;
}

/// Checks that a run's inputs are of the planned kind and no larger, and checks all its buffers.
/// The problem returned has the plan's slots.
Problem check_run(const NmsInputs& inputs, const NmsOutputs& outputs, const NmsInputs& largest,
                  const Problem& planned, const NmsOptions& options, cl_context context);

}  // namespace cldet::engine
