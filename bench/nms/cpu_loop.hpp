#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cldet/nms.hpp"

namespace cldet::bench {

/// NMS as a careful user would write it for one CPU core: a vectorised filter, a sort of only as
/// many candidates as are needed, and a vectorised greedy loop. It reuses its memory between runs.
///
/// Inputs are dense: f32 corners, f16 or f32 probabilities, and perhaps i32 class ids from 0 up.
/// Of the options it reads the two thresholds and `max_total`.
class CpuLoop {
 public:
  CpuLoop(const HostNmsInputs& inputs, const NmsOptions& options);

  /// Returns detections without their scores.
  const std::vector<Detection>& run();

 private:
  /// Kept boxes, one array for each coordinate. Unused lanes hold empty boxes.
  static constexpr std::size_t lanes = 32;
  using Block = std::array<std::array<float, lanes>, 4>;
  struct Kept {
    std::vector<Block> blocks;
    std::size_t count = 0;
  };

  template <class Bits>
  void filter(std::int64_t image);
  void suppress(std::int32_t image);
  bool try_keep(Kept& kept, const std::array<float, 4>& box) const;

  HostNmsInputs inputs_;
  NmsOptions options_;
  std::int64_t boxes_;
  std::int64_t scores_;  ///< Of one image.
  std::int32_t threshold_bits_;
  std::vector<std::uint64_t> keys_;
  std::vector<Kept> kept_by_class_;
  std::vector<Detection> detections_;
};

}  // namespace cldet::bench
