// From a device without compiled kernels to a YOLOv8 frame's result. Turn the driver's own cache
// off to include the compiler: CUDA_CACHE_DISABLE=1 for NVIDIA's, POCL_KERNEL_CACHE=0 for PoCL.
#include <memory>
#include <optional>
#include <string>

#include "nms/workloads.hpp"
#include "support/nms_buffers.hpp"
#include "support/nms_check.hpp"

namespace cldet::bench {
namespace {

Run prepare_first_plan(support::Queue& queue) {
  const Problem problem = coco_head(Type::f16);
  const NmsOptions options = problem.options;
  const NmsInputs inputs = support::upload(queue, problem.inputs);
  NmsOutputs outputs = support::allocate_outputs(queue, inputs, options);
  outputs.batch_count.reset();
  const auto plan = std::make_shared<std::optional<NmsPlan>>();  // It outlives its run.
  Run run{[=](cl_command_queue on, const EnqueueOptions& enqueue_options) {
    const Device fresh = device().info().is_cuda ? Device(DeviceOptions{})
                                                 : Device(device().context(), device().info().id);
    plan->emplace(fresh, inputs, options).enqueue(on, inputs, outputs, enqueue_options);
  }};
  run.enqueue(queue.get(), {});
  const std::string difference = support::first_difference(
      support::download(queue, outputs), problem.inputs, options, problem.tolerance);
  expect(difference.empty(), difference);
  return run;
}

const Suite suite([] { add("first-plan", prepare_first_plan); });

}  // namespace
}  // namespace cldet::bench
