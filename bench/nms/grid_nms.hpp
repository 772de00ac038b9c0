#pragma once

#include <cstdint>
#include <vector>

#include "cldet/nms.hpp"

namespace cldet::bench {

/// Exact greedy NMS of one image and class, which tests a box only against the kept boxes that
/// share a grid cell with it. Boxes are ordered, finite corners. Of the options it reads the
/// two thresholds and `max_total`.
std::vector<Detection> grid_nms(const float* boxes, const float* scores, std::int64_t count,
                                const NmsOptions& options);

}  // namespace cldet::bench
