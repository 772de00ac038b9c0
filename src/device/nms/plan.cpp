#include <utility>

#include "cldet/nms.hpp"
#include "device/nms/pipeline.hpp"
#include "device/nms/run_checks.hpp"
#include "device/nms/warm_up.hpp"
#include "device/runtime/device_state.hpp"
#include "device/runtime/memory.hpp"

namespace cldet {
namespace {

engine::Setup prepare(const Device& device, const NmsInputs& largest, const Spec& spec) {
  for (engine::Tuning tuning(runtime::tuning_of(device));;) {
    const engine::Schedule schedule = engine::plan_schedule(spec, largest, tuning);
    const engine::Variant variant = engine::variant_of(spec, largest, schedule, tuning);
    engine::Kernels kernels = engine::build_kernels(device, spec, schedule, variant, tuning);
    // The device may grant a kernel a smaller group than the schedule has counted on.
    if (schedule.banded > 0 && kernels.settle_band.group_size < engine::least_band_group) {
      tuning.band = 0;
    } else if (schedule.sweep_filters &&
               kernels.suppress.group_size < engine::sweep_group(tuning)) {
      tuning.team_group = kernels.suppress.group_size;
    } else {
      const engine::ScratchMap scratch = map_scratch(spec, schedule, variant, kernels, tuning);
      return {tuning, schedule, variant, std::move(kernels), scratch};
    }
  }
}

}  // namespace

struct NmsPlan::State {
  State(Device target, NmsInputs inputs, const NmsOptions& given, Scratch owner)
      : device(std::move(target)),
        checks(std::move(inputs), given),
        setup(prepare(device, checks.largest(), checks.planned())),
        table(device, checks.planned(), checks.largest()),
        scratch(device, setup.scratch.bytes, owner) {
    const std::int64_t bytes =
        checks.planned().images * setup.schedule.segments_per_image * engine::STATE_WORDS * 4;
    if (owner == Scratch::caller) segments = runtime::allocate(device, "state", bytes);
    runtime::write_zeros(device, owner == Scratch::caller ? segments.get() : scratch.own(), bytes);
  }

  Device device;
  engine::RunChecks checks;
  engine::Setup setup;
  engine::Schedule schedule;  ///< Of the last run.
  engine::HeadTable table;
  runtime::ScratchBuffer scratch;

  /// Each run leaves its counters at zero for the next. So they head the plan's own scratch,
  /// but beside the caller's they need this buffer.
  runtime::Buffer segments;
  bool run_was_cut_short = false;
};

NmsPlan::NmsPlan(const Device& device, const NmsInputs& largest, const NmsOptions& options,
                 Scratch scratch)
    : state_(std::make_unique<State>(device, largest, options, scratch)) {}

NmsPlan::NmsPlan(NmsPlan&& other) noexcept = default;
NmsPlan& NmsPlan::operator=(NmsPlan&& other) noexcept = default;
NmsPlan::~NmsPlan() = default;

std::int64_t NmsPlan::slots() const {
  return state_of(state_).checks.planned().slots;
}

std::size_t NmsPlan::scratch_bytes() const {
  return static_cast<std::size_t>(state_of(state_).scratch.bytes());
}

void NmsPlan::set_thresholds(double iou_threshold, std::optional<double> score_threshold) {
  state_of(state_).checks.set_thresholds(iou_threshold, score_threshold);
}

void NmsPlan::warm_up() {
  State& state = state_of(state_);
  state.table.forget();  // So that the kernel that stores levels is launched too.
  engine::warm_up(*this, state.device, state.checks.largest(), state.checks.options(),
                  state.scratch.owner());
}

void NmsPlan::enqueue(cl_command_queue queue, const NmsInputs& inputs, const NmsOutputs& outputs,
                      const EnqueueOptions& options) {
  State& state = state_of(state_);
  const engine::Setup& setup = state.setup;
  runtime::Launcher launcher(state.device, queue, options);
  const Spec& spec = state.checks.current();
  if (state.checks.describe(inputs, outputs))
    state.schedule = run_schedule(setup.schedule, spec, setup.tuning);
  engine::check_buffers(inputs, outputs, launcher);
  const engine::Run run{setup,
                        spec,
                        inputs,
                        outputs,
                        state.schedule,
                        state.scratch.for_run(launcher),
                        state.segments.get()};
  engine::Pipeline pipeline(run, state.table, launcher);
  const bool resets = std::exchange(state.run_was_cut_short, true);
  if (resets) {
    pipeline.reset_state(state.checks.planned().images);
    state.table.forget();
  }
  state.table.update(spec.source, state.checks.lies_as_planned(), setup.kernels.store_level,
                     launcher);
  pipeline.enqueue();
  state.run_was_cut_short = resets && launcher.is_capturing();  // Nothing has run then.
  launcher.finish();
}

}  // namespace cldet
