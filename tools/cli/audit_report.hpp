#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "cli/plot.hpp"
#include "support/fp16_model.hpp"

namespace cldet::cli {

/// Runs images at each precision, and collects how the FP16 ones differ from FP32.
class AuditReport {
 public:
  explicit AuditReport(const NmsOptions& options) : options_(options) {}

  /// Audits an image, and draws it if `plot` is set. Returns the pairs kept with FP16 storage.
  std::vector<support::Pair> add_image(const HostNmsInputs& inputs, std::int64_t image, bool plot);

  /// Every difference with its cause, then the totals and the verdict.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] const std::vector<Panel>& panels() const { return panels_; }

 private:
  struct Tally {
    std::int64_t kept = 0;
    std::int64_t gained = 0;
    std::int64_t lost = 0;
    std::string differences;
  };

  NmsOptions options_;
  std::array<Tally, 4> tallies_;  ///< By `support::Precision`.
  std::vector<Panel> panels_;
};

}  // namespace cldet::cli
