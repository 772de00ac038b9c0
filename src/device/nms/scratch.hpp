#pragma once

#include <cstdint>

#include "device/nms/kernels.hpp"
#include "device/nms/params.hpp"

namespace cldet::engine {

/// Where a plan's arrays lie. Smaller runs use the same places.
struct ScratchMap {
  unsigned candidates = 0;
  unsigned candidates_stride = 0;
  unsigned spare_keys = 0;  ///< The second array of the candidates' sort.
  StagedParams staged{};
  BandParams band{};
  BoxArrays kept{};
  unsigned grid_heads = 0;
  unsigned grid_links = 0;
  unsigned grid_buckets = 0;
  unsigned grid_stride = 0;
  unsigned tallies = 0;
  unsigned heaps = 0;
  unsigned batch_keys = 0;
  unsigned spare_batch_keys = 0;
  unsigned members = 0;
  unsigned member_keys = 0;    ///< If the sweep finds the owners.
  unsigned spare_members = 0;  ///< Later the second array of the kept keys' sort.
  std::int64_t bytes = 0;
};

ScratchMap map_scratch(const Spec& largest, const Schedule& schedule, const Variant& variant,
                       const Kernels& kernels, const Tuning& tuning);

}  // namespace cldet::engine
