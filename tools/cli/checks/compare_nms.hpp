#pragma once

#include <string>

#include "cli/checks.hpp"
#include "support/nms_check.hpp"

namespace cldet::cli {

/// For results that pass through the device's exp, sin, cos or division.
inline constexpr double transcendental = 1e-4;

/// The first difference between the device and the CPU reference in any output, or nothing.
inline std::string compare_nms(const Device& device, const HostNmsInputs& inputs,
                               const NmsOptions& options, double tolerance = 0) {
  support::Queue queue(device);
  const NmsInputs on_device = support::upload(queue, inputs);
  NmsPlan plan(device, on_device, options);
  const NmsOutputs outputs = support::allocate_outputs(queue, on_device, options);
  plan.enqueue(queue.get(), on_device, outputs);
  return support::first_difference(support::download(queue, outputs), inputs, options, tolerance);
}

}  // namespace cldet::cli
