#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cldet/reference/nms.hpp"
#include "harness.hpp"
#include "support/array.hpp"

namespace cldet::bench {

/// The inputs and options of an NMS workload.
struct Problem {
  support::Array boxes;
  support::Array scores;
  NmsOptions options;
  std::optional<support::Array> classes{};

  /// In place of the arrays above: any inputs, over arrays that are `held`.
  std::optional<HostNmsInputs> views{};
  std::vector<std::shared_ptr<support::Array>> held{};

  /// For scores and boxes that pass through exp.
  double tolerance = 0;

  /// Scores pass through exp, whose last bits vary by device, and may swap where they all but tie.
  /// Gaussian methods imply it.
  bool may_swap_ranks = false;

  /// False where the reference would take too long. The run then has no counter "kept".
  bool is_checked = true;

  /// The right answer, where the reference alone would take minutes.
  std::optional<reference::NmsResult> answer{};

  HostTensor hold(support::Array array);
  [[nodiscard]] HostNmsInputs inputs() const;
};

using MakeProblem = std::function<Problem()>;

/// The right answer, from the CPU reference or, where that would take minutes, from `grid_nms`.
reference::NmsResult expected_result(const Problem& problem);

/// Whether two detections have the same image, class and box index.
bool same_choice(const Detection& a, const Detection& b);

/// The library's run. Its counters are "kept", "scratch_bytes" and, where one is promised,
/// "scratch_limit".
Prepare prepare_nms(const MakeProblem& make);

/// Registers the library's run under `name`.
void add_nms(const std::string& name, const MakeProblem& make);

}  // namespace cldet::bench
