#pragma once

#include <algorithm>
#include <cstdint>

#include "core/integers.hpp"
#include "device/nms/tuning.hpp"
#include "spec/spec.hpp"

namespace cldet::engine {

/// The least group that can settle a band: an item for each row of a word.
inline constexpr std::int64_t least_band_group = 32;

/// What a group on a serial device takes at least, to be worth its start.
inline constexpr std::int64_t serial_share = 4096;

/// Above 512, a group spends more on its idle items than it gains, and leaves each too few
/// registers. That many need 48 KiB of local memory.
inline std::int64_t sweep_group(const Tuning& tuning) {
  const std::int64_t fitting = tuning.local_bytes >= 49152 ? 512 : 256;
  return floor_power_of_two(std::min(tuning.largest_team(), fitting));
}

/// Which stages a run has, chosen from what the host knows. No choice changes a result.
struct Schedule {
  // A segment is what one chain of suppression works on: an image, or one class of an image.
  std::int64_t segments_per_image = 1;
  std::int64_t capacity = 0;     ///< The most candidates that a segment can have,
  std::int64_t entrants = 0;     ///< that enter suppression,
  std::int64_t keep_limit = 0;   ///< and that it keeps.
  std::int64_t class_quota = 0;  ///< The limit for each class within a segment; 0 for none.

  /// The candidates that a segment's list holds. The sweep takes any more in windows.
  std::int64_t room = 0;
  [[nodiscard]] bool may_overflow() const { return capacity > room; }

  /// If not 0, about how many candidates the filter lists, by a cutoff in place of a threshold.
  std::int64_t above_cutoff = 0;

  // These are fixed when planning, as kernels are compiled with or without them.
  bool filters_by_box = false;
  bool sweep_filters = false;
  bool sweep_limits = false;  ///< It applies the limit for each level.
  bool sweep_drops = false;   ///< It drops unusable boxes, which the filter then need not decode.
  bool sweep_prunes = false;
  bool sweep_owns = false;    ///< It notes the owners for merging, as it visits every entrant.
  bool sweep_writes = false;  ///< If it runs: bands may leave it nothing to do.

  bool sorts_candidates = false;
  bool uses_grid = false;
  std::int64_t banded = 0;  ///< The leading candidates that bands decide before the sweep.

  bool sorts_by_score = false;  ///< After the classes are collected.
  bool sorts_by_class = false;  ///< After that.
};

Schedule plan_schedule(const Spec& spec, const NmsInputs& inputs, const Tuning& tuning);

/// For a problem within the planned one: it needs no other kernel and no more scratch.
Schedule run_schedule(const Schedule& planned, const Spec& spec, const Tuning& tuning);

}  // namespace cldet::engine
