#pragma once

#include "cldet/host.hpp"
#include "host/scan.hpp"

namespace cldet::host {

/// `nms_on_host` in two steps, so that a caller can learn the price before it pays.
class NmsOnHost {
 public:
  /// Scans. The inputs must have been checked, and must outlive this.
  NmsOnHost(const HostNmsInputs& inputs, const NmsOptions& options);

  /// A rough guess of what `run` will take on a desktop's core.
  [[nodiscard]] double microseconds() const;

  [[nodiscard]] std::int64_t candidates() const { return scan_.candidates; }

  [[nodiscard]] HostNmsResult run() const;

 private:
  reference::Task task_;
  Scan scan_;
};

}  // namespace cldet::host
