// How much two boxes overlap, by each measure. Unless it says otherwise, a measure is computed in
// FP32 with one rounding an operation, and `pixel` is added to every side.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "cldet/nms_options.hpp"

namespace cldet::reference {

/// A box as suppression sees it.
struct Shape {
  std::array<float, 4> values{};  ///< x1, y1, x2, y2; or cx, cy, width, height if rotated.
  float angle = 0;                ///< In radians.
  float area = 0;
  bool empty = true;
};

inline bool is_empty(float width, float height) {
  return !(width > 0 && height > 0 && width * height < std::numeric_limits<float>::infinity());
}

inline Shape upright_shape(const std::array<float, 4>& corners, float pixel) {
  const float width = (corners[2] - corners[0]) + pixel;
  const float height = (corners[3] - corners[1]) + pixel;
  return {corners, 0, width * height, is_empty(width, height)};
}

/// A quotient that is yet to be divided. The default stands for no overlap.
struct Overlap {
  float part = 0;
  float whole = 1;

  [[nodiscard]] float value() const { return part / whole; }
};

/// 0 for boxes that are apart or empty.
inline float intersection(const Shape& a, const Shape& b, float pixel) {
  const auto shared_side = [&](int axis) {
    const float high = std::min(a.values[axis + 2], b.values[axis + 2]);
    return (high - std::max(a.values[axis], b.values[axis])) + pixel;
  };
  const float width = shared_side(0);
  const float height = shared_side(1);
  return std::min(width, height) <= 0 || a.empty || b.empty ? 0 : width * height;
}

inline Overlap iou(const Shape& a, const Shape& b, float pixel) {
  const float shared = intersection(a, b, pixel);
  if (shared == 0) return {};
  const float united = (a.area + b.area) - shared;
  // Only areas that are not measured between the corners can leave no union.
  return united <= 0 ? Overlap{} : Overlap{shared, united};
}

inline Overlap ios(const Shape& a, const Shape& b, float pixel) {
  const float shared = intersection(a, b, pixel);
  const float smaller = std::min(a.area, b.area);
  return shared == 0 || smaller <= 0 ? Overlap{} : Overlap{shared, smaller};
}

Overlap diou(const Shape& a, const Shape& b, float pixel, float exponent);

/// The IoU or IoS of the two polygons, in double.
Overlap rotated_overlap(const Shape& a, const Shape& b, OverlapMeasure measure);

Overlap probiou(const Shape& a, const Shape& b);

}  // namespace cldet::reference
