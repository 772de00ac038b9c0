#pragma once

#include <cstdint>

#include "cldet/nms.hpp"
#include "support/array.hpp"

namespace cldet::support {

struct SceneOptions {
  std::int64_t images = 1;
  std::int64_t classes = 1;
  std::int64_t boxes = 1000;
  std::uint64_t seed = 1;
  Type box_type = Type::f32;
  Type score_type = Type::f32;
  BoxFormat format = BoxFormat::corner;

  /// Boxes that crowd around each object, on average.
  std::int64_t boxes_per_object = 10;

  /// The share of boxes that score high for their object's class. All other scores are below 0.01.
  double confident = 1;

  /// The side of the image. Objects measure 16 to 160.
  double extent = 640;
};

/// What a detector might give: boxes in clusters, scoring higher the closer they fit their object.
struct Scene {
  Array boxes;       ///< [B,N,V]
  Array scores;      ///< [B,C,N]
  Array box_scores;  ///< [B,N]: the score of each box for its object's class.
  Array class_ids;   ///< [B,N] i32: that class.

  [[nodiscard]] HostNmsInputs multiclass() const { return {boxes.view(), scores.view()}; }
  [[nodiscard]] HostNmsInputs batched() const {
    return {boxes.view(), box_scores.view(), class_ids.view()};
  }
};

Scene make_scene(const SceneOptions& options);

}  // namespace cldet::support
