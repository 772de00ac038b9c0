#pragma once

#include <algorithm>
#include <array>

namespace cldet::bench {

using Corners = std::array<float, 4>;

inline Corners corners_at(const float* box) {
  return {box[0], box[1], box[2], box[3]};
}

/// For ordered corners, rounded as the library rounds it. Free of branches, so loops vectorise.
inline float iou(const Corners& a, const Corners& b) {
  const float width = std::max(std::min(a[2], b[2]) - std::max(a[0], b[0]), 0.F);
  const float height = std::max(std::min(a[3], b[3]) - std::max(a[1], b[1]), 0.F);
  const float shared = width * height;
  return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared);
}

}  // namespace cldet::bench
