// From a device without compiled kernels to a YOLOv8 frame's result. Turn the driver's own cache
// off to include the compiler: CUDA_CACHE_DISABLE=1 for NVIDIA's, POCL_KERNEL_CACHE=0 for PoCL.
#include <memory>
#include <string>

#include "nms/workloads.hpp"
#include "support/planned_problem.hpp"

namespace cldet::bench {
namespace {

Run prepare_first_plan(support::Queue& /*queue*/) {
  const auto job = std::make_shared<support::PlannedProblem>(device(), coco_head(Type::f16));
  job->outputs.batch_count.reset();
  Run run{[job](cl_command_queue on, const EnqueueOptions& options) {
    const Device fresh = device().info().is_cuda ? Device(DeviceOptions{})
                                                 : Device(device().context(), device().info().id);
    job->plan = NmsPlan(fresh, job->inputs, job->problem.options);
    job->plan.enqueue(on, job->inputs, job->outputs, options);
  }};
  run.enqueue(job->queue.get(), {});
  const std::string difference = job->difference();
  expect(difference.empty(), difference);
  return run;
}

const Suite suite([] { add("first-plan", prepare_first_plan); });

}  // namespace
}  // namespace cldet::bench
