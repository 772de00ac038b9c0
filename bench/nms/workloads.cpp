#include "nms/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cldet/head.hpp"
#include "nms/overlap.hpp"
#include "support/random.hpp"
#include "support/scene.hpp"

namespace cldet::bench {
namespace {

using support::Array;

DataSet one_class(std::int64_t count) {
  return {Array(Type::f32, {1, count, 4}), Array(Type::f32, {1, 1, count})};
}

void set_box(DataSet& data, std::int64_t index, const Corners& box, float score) {
  std::copy(box.begin(), box.end(), data.boxes.data<float>() + index * 4);
  data.scores.data<float>()[index] = score;
}

}  // namespace

Array repeat_images(const Array& array, std::int64_t count) {
  Dims shape = array.shape();
  const std::int64_t images = std::exchange(shape[0], count);
  const std::size_t bytes = array.bytes().size() / images;
  Array result(array.type(), shape);
  for (std::int64_t image = 0; image < count; ++image) {
    std::copy_n(array.data() + image % images * bytes, bytes, result.data() + image * bytes);
  }
  return result;
}

std::array<float, 4> center_form(const float* box) {
  return {(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[2] - box[0], box[3] - box[1]};
}

Problem multiclass(const DataSet& data, std::optional<double> score, double iou,
                   std::int64_t limit) {
  NmsOptions options;
  options.score_threshold = score;
  options.iou_threshold = iou;
  options.max_total = limit;
  return {data.boxes, data.scores, options};
}

DataSet coco_images(std::int64_t count) {
  return {repeat_images(coco_yolox().boxes, count), repeat_images(coco_yolox().scores, count)};
}

Problem coco_pairs() {
  const Array image_scores(coco_yolox().scores.view().select(0, 1));
  const Array image_boxes(coco_yolox().boxes.view().select(0, 1));
  const std::int64_t box_count = image_boxes.shape()[0];
  std::vector<double> boxes;
  std::vector<double> scores;
  std::vector<double> classes;
  for (std::int64_t box = 0; box < box_count; ++box) {
    for (std::int32_t class_id = 0; class_id < image_scores.shape()[0]; ++class_id) {
      const double score = image_scores.get(class_id * box_count + box);
      if (score <= 0.001F) continue;
      for (std::int64_t i = 0; i < 4; ++i) boxes.push_back(image_boxes.get(box * 4 + i));
      scores.push_back(score);
      classes.push_back(class_id);
    }
  }
  const auto count = static_cast<std::int64_t>(scores.size());
  return {Array(Type::f32, {1, count, 4}, boxes), Array(image_scores.type(), {1, count}, scores),
          NmsOptions(), Array(Type::i32, {1, count}, classes)};
}

Problem coco_head(const NmsOptions& like, bool best_class_only) {
  const DataSet image = coco_images(1);
  const std::int64_t boxes = image.boxes.shape()[1];
  Array head(Type::f16, {1, 4 + image.scores.shape()[1], boxes});
  for (std::int64_t box = 0; box < boxes; ++box) {
    const auto values = center_form(image.boxes.data<float>() + box * 4);
    for (std::int64_t i = 0; i < 4; ++i) head.set(i * boxes + box, values[i]);
  }
  std::copy_n(image.scores.data<std::uint16_t>(), image.scores.size(),
              head.data<std::uint16_t>() + 4 * boxes);

  Problem problem{{}, {}, head_options()};
  problem.views = head_inputs(problem.hold(std::move(head)), HeadLayout::yolov8);
  problem.options.score_threshold = like.score_threshold;
  problem.options.iou_threshold = like.iou_threshold;
  problem.options.max_total = like.max_total;
  problem.options.best_class_only = best_class_only;
  return problem;
}

DataSet tiled_faces(std::int64_t count) {
  const DataSet& faces = faces_1280();
  const std::int64_t per_tile = faces.scores.size();
  DataSet data = one_class(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t row = i / per_tile / 4;
    const std::int64_t column = i / per_tile % 4;
    const float x = 1280 * static_cast<float>(column);
    const float y = 960 * static_cast<float>(row);
    const float* box = faces.boxes.data<float>() + i % per_tile * 4;
    set_box(data, i, {box[0] + x, box[1] + y, box[2] + x, box[3] + y},
            faces.scores.data<float>()[i % per_tile]);
  }
  return data;
}

Problem rotated(Problem problem) {
  constexpr double max_angle = 0.2617993877991494;
  support::Random random(1);
  const Dims shape = problem.boxes.shape();
  Array boxes(Type::f32, {shape[0], shape[1], 5});
  for (std::int64_t box = 0; box < shape[0] * shape[1]; ++box) {
    const auto values = center_form(problem.boxes.data<float>() + box * 4);
    std::copy(values.begin(), values.end(), boxes.data<float>() + box * 5);
    boxes.set(box * 5 + 4, random.uniform(-max_angle, max_angle));
  }
  problem.boxes = std::move(boxes);
  problem.options.box_format = BoxFormat::rotated;
  return problem;
}

Problem stored_as(Problem problem, Type type) {
  for (Array* array : {&problem.boxes, &problem.scores}) {
    if (array->type() != Type::f16) *array = array->as(Type::f16);
    if (type != Type::f16) *array = array->as(type);
  }
  return problem;
}

DataSet constant_density(std::int64_t count) {
  support::SceneOptions options;
  options.boxes = count;
  options.extent = 640 * std::sqrt(static_cast<double>(count) / 1000);
  support::Scene scene = support::make_scene(options);
  return {std::move(scene.boxes), std::move(scene.scores)};
}

DataSet raster(std::int64_t count, std::int64_t columns, float step, bool tied) {
  DataSet data = one_class(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t row = i / columns;
    const std::int64_t column = i % columns;
    const float x = step * static_cast<float>(column);
    const float y = step * static_cast<float>(row);
    const float score = tied ? 0.5F : 1 - static_cast<float>(i) / static_cast<float>(2 * count);
    set_box(data, i, {x, y, x + 10, y + 10}, score);
  }
  return data;
}

}  // namespace cldet::bench
