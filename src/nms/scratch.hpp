#pragma once

#include <cstdint>

#include "nms/kernels.hpp"
#include "nms/params.hpp"

namespace cldet::engine {

/// Where a plan's arrays lie. Smaller runs use the same places.
struct ScratchMap {
  Params params{};          ///< With only its scratch fields set.
  unsigned spare_keys = 0;  ///< The second array of the candidates' sort.
  std::int64_t bytes = 0;
};

ScratchMap map_scratch(const Problem& largest, const NmsOptions& options, const Schedule& schedule,
                       const Kernels& kernels, const Tuning& tuning);

}  // namespace cldet::engine
