#pragma once

#include <cstdint>
#include <string>

#include "support/nms_check.hpp"
#include "support/scene.hpp"

namespace cldet::test {

inline NmsOptions limited_to(std::int64_t detections) {
  NmsOptions options;
  options.score_threshold = .05;
  options.max_total = detections;
  return options;
}

/// A small NMS with its queue, buffers and plan, for tests of what surrounds an operation.
struct Workload {
  explicit Workload(const Device& device, cl_command_queue_properties properties = 0,
                    std::uint64_t seed = 1)
      : queue(device, properties),
        scene(support::make_scene({2, 3, 48, seed})),
        options(limited_to(40)),
        inputs(support::upload(queue, scene.multiclass())),
        plan(device, inputs, options),
        outputs(support::allocate_outputs(queue, inputs, options)) {}

  void enqueue(const EnqueueOptions& how = {}) { plan.enqueue(queue.get(), inputs, outputs, how); }

  /// Waits. Empty if the outputs are right.
  [[nodiscard]] std::string difference() const {
    return support::first_difference(support::download(queue, outputs), scene.multiclass(),
                                     options);
  }

  /// Runs and waits.
  std::string run() {
    enqueue();
    return difference();
  }

  support::Queue queue;
  support::Scene scene;
  NmsOptions options;
  NmsInputs inputs;
  NmsPlan plan;
  NmsOutputs outputs;
};

}  // namespace cldet::test
