#include "nms/grid_nms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nms/overlap.hpp"

namespace cldet::bench {
namespace {

/// Negated scores with their boxes' indices.
using Candidates = std::vector<std::pair<float, std::int32_t>>;

/// Kept boxes, listed in every cell that they touch. Boxes that intersect share a cell.
class Grid {
 public:
  /// Cells are about twice the mean box, and no more numerous than the candidates.
  Grid(const float* boxes, const Candidates& candidates) {
    Corners bounds = corners_at(boxes + 4 * std::int64_t{candidates[0].second});
    double sides = 0;
    for (const auto& [negated, index] : candidates) {
      const float* box = boxes + 4 * std::int64_t{index};
      bounds = {std::min(bounds[0], box[0]), std::min(bounds[1], box[1]),
                std::max(bounds[2], box[2]), std::max(bounds[3], box[3])};
      sides += box[2] - box[0] + box[3] - box[1];
    }
    const double area = (bounds[2] - bounds[0]) * (bounds[3] - bounds[1]);
    const auto n = static_cast<double>(candidates.size());
    origin_ = {bounds[0], bounds[1]};
    scale_ = static_cast<float>(1 / std::max({sides / n, std::sqrt(area / n), 1e-6}));
    columns_ = cell(bounds, 2) + 1;
    cells_.resize(columns_ * (cell(bounds, 3) + 1));
  }

  /// Keeps the box unless a kept one overlaps it by more than `threshold`.
  bool try_keep(const Corners& box, float threshold) {
    const auto suppresses = [&](const Corners& kept) { return iou(kept, box) > threshold; };
    if (any_cell(box,
                 [&](auto& kept) { return std::any_of(kept.begin(), kept.end(), suppresses); })) {
      return false;
    }
    any_cell(box, [&](auto& kept) {
      kept.push_back(box);
      return false;
    });
    return true;
  }

 private:
  [[nodiscard]] std::size_t cell(const Corners& box, std::size_t value) const {
    return static_cast<std::size_t>((box[value] - origin_[value % 2]) * scale_);
  }

  template <class Visit>
  bool any_cell(const Corners& box, Visit visit) {
    for (std::size_t y = cell(box, 1); y <= cell(box, 3); ++y) {
      for (std::size_t x = cell(box, 0); x <= cell(box, 2); ++x) {
        if (visit(cells_[y * columns_ + x])) return true;
      }
    }
    return false;
  }

  std::array<float, 2> origin_{};
  float scale_ = 1;
  std::size_t columns_ = 0;
  std::vector<std::vector<Corners>> cells_;
};

}  // namespace

std::vector<Detection> grid_nms(const float* boxes, const float* scores, std::int64_t count,
                                const NmsOptions& options) {
  const auto least = static_cast<float>(options.score_threshold.value_or(-HUGE_VAL));
  Candidates order;
  order.reserve(count);
  for (std::int32_t i = 0; i < count; ++i) {
    if (scores[i] > least) order.emplace_back(-scores[i], i);
  }
  if (order.empty()) return {};
  Grid grid(boxes, order);
  std::sort(order.begin(), order.end());

  std::vector<Detection> kept;
  for (const auto& [negated, index] : order) {
    if (static_cast<std::int64_t>(kept.size()) == options.max_total) break;
    const Corners box = corners_at(boxes + 4 * std::int64_t{index});
    if (grid.try_keep(box, static_cast<float>(options.iou_threshold))) {
      kept.push_back({0, index, 0, -negated, box});
    }
  }
  return kept;
}

}  // namespace cldet::bench
