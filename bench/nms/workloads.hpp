// The inputs of the NMS benchmarks.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "nms/data.hpp"
#include "nms/problem.hpp"

namespace cldet::bench {

/// The array's images over and over, until there are `count`.
support::Array repeat_images(const support::Array& array, std::int64_t count);

std::array<float, 4> center_form(const float* box);

Problem multiclass(const DataSet& data, std::optional<double> score, double iou,
                   std::int64_t limit = no_limit);

/// The first `count` images of `coco_yolox`, repeated as needed.
DataSet coco_images(std::int64_t count);

/// The (box, class) pairs of `coco_yolox`'s second image that score above 0.001, with class ids.
Problem coco_pairs();

/// The first image of `coco_yolox` as an FP16 YOLOv8 head, with the options of `like`.
Problem coco_head(const NmsOptions& like, bool best_class_only);

/// The first `count` boxes of `faces_1280` laid 4 x 4, like the tiles of a microscope slide.
DataSet tiled_faces(std::int64_t count = 1128000);

/// The same boxes in centre form, each turned by up to 15 degrees either way.
Problem rotated(Problem problem);

/// Boxes and scores rounded to FP16, then stored as `type`.
Problem stored_as(Problem problem, Type type);

/// Clusters of boxes on an image that grows with their number.
DataSet constant_density(std::int64_t count);

/// Boxes of 10 x 10, `step` apart in rows of `columns`. Scores fall in that order, or all tie.
DataSet raster(std::int64_t count, std::int64_t columns, float step, bool tied);

}  // namespace cldet::bench
