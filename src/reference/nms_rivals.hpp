#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "reference/nms_overlap.hpp"

namespace cldet::reference {

/// A list of shapes to search. Nearly all of the time goes to pairs that hardly overlap, so the
/// shapes are also kept in blocks, which the compiler can rule out at once.
class Rivals {
 public:
  void push_back(const Shape& shape) {
    const std::size_t lane = shapes_.size() % lanes;
    if (lane == 0) blocks_.emplace_back();
    for (std::size_t i = 0; i < 4; ++i) blocks_.back()[i][lane] = shape.values[i];
    blocks_.back()[4][lane] = shape.area;
    shapes_.push_back(shape);
  }

  /// The position of the first shape that `matches`, or -1.
  template <class Matches>
  [[nodiscard]] std::int64_t find(const Matches& matches) const {
    const auto found = std::find_if(shapes_.begin(), shapes_.end(), matches);
    return found == shapes_.end() ? -1 : found - shapes_.begin();
  }

  /// The same for upright shapes, where one can match only if it shares more than `least` of its
  /// union with `shape`.
  template <class Matches>
  [[nodiscard]] std::int64_t find_near(const Shape& shape, float pixel, float least,
                                       const Matches& matches) const {
    const auto [x1, y1, x2, y2] = shape.values;
    for (std::size_t start = 0; start < shapes_.size(); start += lanes) {
      const Block& block = blocks_[start / lanes];
      std::uint32_t near_ones = 0;
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const float width = std::min(+block[2][lane], +x2) - std::max(+block[0][lane], +x1) + pixel;
        const float height =
            std::min(+block[3][lane], +y2) - std::max(+block[1][lane], +y1) + pixel;
        const float shared = width * height;
        const float united = (block[4][lane] + shape.area) - shared;
        near_ones |= bit_of_lane[lane] & (std::min(width, height) > 0 ? ~0U : 0U) &
                     (shared < least * united ? 0U : ~0U);
      }
      for (std::size_t i = start; near_ones != 0 && i < shapes_.size(); ++i, near_ones >>= 1) {
        if ((near_ones & 1) != 0 && matches(shapes_[i])) return static_cast<std::int64_t>(i);
      }
    }
    return -1;
  }

 private:
  static constexpr std::size_t lanes = 16;
  static constexpr std::array<std::uint32_t, lanes> bit_of_lane = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  using Block = std::array<std::array<float, lanes>, 5>;  ///< The corners and the area.

  std::vector<Shape> shapes_;
  std::vector<Block> blocks_;
};

}  // namespace cldet::reference
