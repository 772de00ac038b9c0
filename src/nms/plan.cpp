#include <utility>

#include "cldet/nms.hpp"
#include "nms/pipeline.hpp"
#include "nms/validate.hpp"
#include "runtime/device_state.hpp"
#include "runtime/memory.hpp"

namespace cldet {
namespace {

engine::Setup prepare(const Device& device, const NmsInputs& largest, const NmsOptions& options,
                      const engine::Problem& problem) {
  engine::Tuning tuning(runtime::tuning_of(device));
  engine::Schedule schedule = engine::plan_schedule(problem, options, tuning);
  engine::Kernels kernels = engine::build_kernels(device, largest, options, problem, schedule);
  if (schedule.banded > 0 && kernels.settle_band.group_size < engine::least_band_group) {
    // The device has granted this kernel a smaller group than it grants others.
    tuning.band = 0;
    schedule = engine::plan_schedule(problem, options, tuning);
    kernels = engine::build_kernels(device, largest, options, problem, schedule);
  }
  const engine::ScratchMap scratch = map_scratch(problem, options, schedule, kernels, tuning);
  return {options, tuning, schedule, std::move(kernels), scratch};
}

}  // namespace

struct NmsPlan::State {
  State(Device target, const NmsInputs& inputs, const NmsOptions& options, Scratch owner)
      : device(std::move(target)),
        largest(inputs),
        problem(engine::check_problem(inputs, options)),
        setup(prepare(device, inputs, options, problem)),
        scratch(device, setup.scratch.bytes, owner) {
    const std::int64_t bytes =
        problem.images * setup.schedule.segments_per_image * engine::STATE_WORDS * 4;
    if (owner == Scratch::caller) segments = runtime::allocate(device, "state", bytes);
    runtime::write_zeros(device, owner == Scratch::caller ? segments() : scratch.for_run({}),
                         bytes);
  }

  Device device;
  NmsInputs largest;
  engine::Problem problem;
  engine::Setup setup;
  runtime::ScratchBuffer scratch;

  /// Each run leaves its counters at zero for the next. So they head the plan's own scratch,
  /// but beside the caller's they need this buffer.
  cl::Buffer segments;
  bool run_was_cut_short = false;
};

NmsPlan::NmsPlan(const Device& device, const NmsInputs& largest, const NmsOptions& options,
                 Scratch scratch)
    : state_(std::make_unique<State>(device, largest, options, scratch)) {}

NmsPlan::NmsPlan(NmsPlan&& other) noexcept = default;
NmsPlan& NmsPlan::operator=(NmsPlan&& other) noexcept = default;
NmsPlan::~NmsPlan() = default;

std::int64_t NmsPlan::slots() const {
  return state_->problem.slots;
}

std::size_t NmsPlan::scratch_bytes() const {
  return static_cast<std::size_t>(state_->scratch.bytes());
}

void NmsPlan::set_thresholds(double iou_threshold, std::optional<double> score_threshold) {
  engine::check_thresholds(iou_threshold, score_threshold);
  state_->setup.options.iou_threshold = iou_threshold;
  state_->setup.options.score_threshold = score_threshold;
}

void NmsPlan::enqueue(cl_command_queue queue, const NmsInputs& inputs, const NmsOutputs& outputs,
                      const EnqueueOptions& options) {
  State& state = *state_;
  const engine::Problem problem = engine::check_run(inputs, outputs, state.largest, state.problem,
                                                    state.setup.options, state.device.context());
  runtime::Launcher launcher(state.device, queue, options);
  engine::Pipeline pipeline(state.setup, problem, inputs, outputs, state.scratch.for_run(options),
                            state.segments(), launcher);
  if (std::exchange(state.run_was_cut_short, true)) pipeline.reset_state(state.problem.images);
  pipeline.enqueue();
  state.run_was_cut_short = false;
  launcher.finish();
}

}  // namespace cldet
