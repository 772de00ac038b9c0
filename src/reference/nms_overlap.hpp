// How much two boxes overlap.
#pragma once

#include <algorithm>
#include <array>

namespace cldet::reference {

/// A box as suppression sees it.
struct Shape {
  std::array<float, 4> values{};  ///< x1, y1, x2, y2; or cx, cy, width, height if rotated.
  float angle = 0;
  float area = 0;
  bool empty = true;
};

/// The default stands for boxes that are apart or empty.
struct Overlap {
  float intersection = 0;
  float united = 1;

  [[nodiscard]] float iou() const { return intersection / united; }
};

/// In FP32, with one rounding an operation. `pixel` is added to every side.
inline Overlap upright_overlap(const Shape& a, const Shape& b, float pixel) {
  const auto shared_side = [&](int axis) {
    const float high = std::min(a.values[axis + 2], b.values[axis + 2]);
    return (high - std::max(a.values[axis], b.values[axis])) + pixel;
  };
  const float width = shared_side(0);
  const float height = shared_side(1);
  if (std::min(width, height) <= 0 || a.empty || b.empty) return {};
  const float intersection = width * height;
  const float united = (a.area + b.area) - intersection;
  // Only areas that are not measured between the corners can leave no union.
  if (intersection == 0 || united <= 0) return {};
  return {intersection, united};
}

/// Of the two polygons, in double, scaled to a union of 1.
Overlap rotated_overlap(const Shape& a, const Shape& b);

}  // namespace cldet::reference
