#pragma once

#include <optional>

#include "device/runtime/launcher.hpp"
#include "spec/spec.hpp"

namespace cldet::engine {

/// What a plan was made for, and the checks of each run against that.
class RunChecks {
 public:
  RunChecks(NmsInputs largest, const NmsOptions& options);
  RunChecks(const RunChecks&) = delete;
  RunChecks& operator=(const RunChecks&) = delete;

  [[nodiscard]] const NmsInputs& largest() const { return largest_; }
  [[nodiscard]] const NmsOptions& options() const { return options_; }
  [[nodiscard]] const Spec& planned() const { return planned_; }

  void set_thresholds(double iou_threshold, std::optional<double> score_threshold);

  /// Checks that the inputs are of the planned kind and no larger, and that the outputs suit them.
  /// Returns false if `current` is known to be as it was.
  bool describe(const NmsInputs& inputs, const NmsOutputs& outputs);

  /// Of the last run, with the plan's slots.
  [[nodiscard]] const Spec& current() const { return spec_; }
  [[nodiscard]] bool lies_as_planned() const { return outputs_.has_value(); }

 private:
  NmsInputs largest_;
  NmsOptions options_;
  Spec planned_;

  /// Of the last run. Its outputs are kept if its inputs lay as planned: a run that differs from
  /// it only in its buffers, as a video's next frame does, then has the same description.
  Spec spec_;
  std::optional<NmsOutputs> outputs_;
};

/// Of views whose layouts are valid: that their buffers hold them, and that no output overlaps an
/// input or another output.
void check_buffers(const NmsInputs& inputs, const NmsOutputs& outputs,
                   const runtime::Launcher& launcher);

}  // namespace cldet::engine
