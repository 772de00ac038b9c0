// The search behind `cldet tune`.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cldet/device.hpp"

namespace cldet::support {

inline constexpr std::array tuned_workloads = {"one frame", "batch of 4", "crowd"};

struct Trial {
  std::string setting;  ///< Tuning keys; empty for the defaults.
  std::string failure;  ///< An error, or a difference from the reference. Then there are no times.
  std::array<double, tuned_workloads.size()> microseconds{};

  /// The mean ratio of its times to those of the best setting before it, timed by turns.
  double ratio = 1;
};

/// A tuning key and the values to try.
struct Knob {
  std::string key;
  std::vector<std::int64_t> values;
};

/// What is worth trying on a device, most promising first.
std::vector<Knob> knobs_for(const Device& device);

struct Tuner {
  /// The device with these tuning keys.
  std::function<Device(const std::string&)> open;

  /// Is asked before each trial but that of the defaults; false ends the search.
  std::function<bool(const std::string& setting, double share_done)> proceed;

  std::function<void(const Trial&)> report;

  /// Turns one knob at a time, and keeps a value that is right and clearly faster. The result has a
  /// failure only if every trial had one.
  [[nodiscard]] Trial search(const std::vector<Knob>& knobs) const;
};

}  // namespace cldet::support
