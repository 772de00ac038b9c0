// Conversions between the formats of upright boxes.
#pragma once

#include "reference/nms_source.hpp"

namespace cldet::reference {

inline Box to_corners(const Box& box, BoxFormat format) {
  const auto [x, y, width, height, angle] = box;
  if (format == BoxFormat::corner) return box;
  if (format == BoxFormat::corner_size) return {x, y, x + width, y + height};
  return {x - width * 0.5F, y - height * 0.5F, x + width * 0.5F, y + height * 0.5F};
}

inline Box from_corners(const Box& box, BoxFormat format) {
  const auto [x1, y1, x2, y2, angle] = box;
  if (format == BoxFormat::corner) return box;
  if (format == BoxFormat::corner_size) return {x1, y1, x2 - x1, y2 - y1};
  return {(x1 + x2) * 0.5F, (y1 + y2) * 0.5F, x2 - x1, y2 - y1};
}

}  // namespace cldet::reference
