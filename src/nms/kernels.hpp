#pragma once

#include <algorithm>

#include "nms/schedule.hpp"
#include "runtime/kernel.hpp"

namespace cldet::engine {

/// Those that a schedule has no use for stay empty.
struct Kernels {
  runtime::Kernel filter;
  runtime::Kernel sort_tiles;
  runtime::Kernel merge_runs;
  runtime::Kernel stage_boxes;
  runtime::Kernel test_band;
  runtime::Kernel settle_band;
  runtime::Kernel suppress;  ///< The sweep, or the soft or matrix method.
  runtime::Kernel collect_classes;
  runtime::Kernel write_results;
};

/// The most rows of a band that one item settles. More would not fit the local memory.
inline std::int64_t band_steps(const Tuning& tuning) {
  return std::clamp<std::int64_t>(tuning.band / tuning.largest_team(), 1, 16);
}

/// The keys that the first launch of a sort puts in order.
inline std::int64_t sort_tile(const Tuning& tuning) {
  return tuning.serial != 0 ? 2048 : 1024;
}

Kernels build_kernels(const Device& device, const NmsInputs& inputs, const NmsOptions& options,
                      const Problem& problem, const Schedule& schedule);

}  // namespace cldet::engine
