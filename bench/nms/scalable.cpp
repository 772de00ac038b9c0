#include "nms/scalable.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "cldet/head.hpp"
#include "support/random.hpp"
#include "support/scene.hpp"

namespace cldet::bench {
namespace {

using support::Array;

constexpr std::int64_t distinct_classes = 4;

double extent_for(std::int64_t boxes) {
  return 640 * std::sqrt(static_cast<double>(boxes) / 1000);
}

/// Further classes repeat the first four, so that each has as many candidates.
Problem clusters(const Size& size, BoxFormat format) {
  support::SceneOptions wanted{size.images, std::min(size.classes, distinct_classes), size.boxes};
  wanted.format = format;
  wanted.extent = extent_for(size.boxes);
  support::Scene scene = support::make_scene(wanted);
  Problem problem{std::move(scene.boxes), Array(Type::f32, {size.images, size.classes, size.boxes}),
                  NmsOptions()};
  for (std::int64_t row = 0; row < size.images * size.classes; ++row) {
    const std::int64_t from =
        row / size.classes * wanted.classes + row % size.classes % wanted.classes;
    std::copy_n(scene.scores.data<float>() + from * size.boxes, size.boxes,
                problem.scores.data<float>() + row * size.boxes);
  }
  problem.options.box_format = format;
  problem.options.score_threshold = 0.02;
  return problem;
}

struct Part {
  HeadPart part;
  std::int64_t channels;
  double low, high;
};

Problem random_levels(const Size& size, Model model, Type type, const std::vector<Part>& parts,
                      Quantization quantization = {}) {
  // Strides of 8, 16 and 32 give 21 cells to a square of 32 pixels.
  const double squares = static_cast<double>(size.boxes) / 21 / model.boxes_per_cell;
  const auto side = static_cast<std::int32_t>(32 * std::lround(std::sqrt(squares)));
  model.input_size = {side, side};
  Problem problem{{}, {}, head_options()};
  problem.options.score_threshold = 0.75;
  problem.tolerance = 1e-4;
  support::Random random(1);
  HostHead& head = problem.views.emplace().head.emplace(HostHead{model});
  for (const auto& [part, channels, low, high] : parts) {
    for (const std::int32_t stride : model.strides) {
      const Dims shape{size.images, channels * model.boxes_per_cell, side / stride, side / stride};
      head.tensors.push_back(
          {problem.hold(random.array(type, shape, low, high)), part, quantization});
    }
  }
  return problem;
}

}  // namespace

Problem upright_boxes(const Size& size) {
  return clusters(size, BoxFormat::corner);
}

Problem rotated_boxes(const Size& size) {
  return clusters(size, BoxFormat::rotated);
}

Problem boxes_per_class(const Size& size) {
  Problem problem = upright_boxes(size);
  Array boxes(Type::f32, {size.images, size.boxes, size.classes, 4});
  for (std::int64_t box = 0; box < boxes.size() / 4; ++box) {
    std::copy_n(problem.boxes.data<float>() + box / size.classes * 4, 4,
                boxes.data<float>() + box * 4);
  }
  problem.boxes = std::move(boxes);
  return problem;
}

Problem anchor_deltas(const Size& size) {
  Problem problem = upright_boxes(size);
  const HostTensor deltas =
      problem.hold(support::Random(1).array(Type::f32, problem.boxes.shape(), -2, 2));
  problem.views = HostNmsInputs{deltas, problem.hold(std::move(problem.scores))};
  problem.views->anchors = problem.hold(std::move(problem.boxes));
  return problem;
}

Problem boxes_with_ids(const Size& size) {
  const Problem pairs = upright_boxes(size);
  const Dims shape{size.images, size.boxes * size.classes / distinct_classes};
  Problem problem{Array(Type::f32, {shape[0], shape[1], 4}), Array(Type::f32, shape), pairs.options,
                  Array(Type::i32, shape)};
  std::int64_t next = 0;
  for (std::int64_t i = 0, count = pairs.scores.size(); i < count; ++i) {
    const float score = pairs.scores.data<float>()[i];
    if (score <= pairs.options.score_threshold) continue;
    const std::int64_t box = i / size.boxes / size.classes * size.boxes + i % size.boxes;
    std::copy_n(pairs.boxes.data<float>() + box * 4, 4, problem.boxes.data<float>() + next * 4);
    problem.scores.data<float>()[next] = score;
    problem.classes->data<std::int32_t>()[next++] =
        static_cast<std::int32_t>(i / size.boxes % size.classes);
  }
  return problem;
}

Problem photo_tiles(const Size& size) {
  Problem problem = upright_boxes(size);
  const double step = std::round(0.8 * extent_for(size.boxes));
  std::vector<double> tiles;
  for (std::int64_t tile = 0; tile < size.images; ++tile) {
    tiles.insert(tiles.end(), {step * static_cast<double>(tile), 0, 1, 1});
  }
  problem.views = HostNmsInputs{problem.hold(std::move(problem.boxes)),
                                problem.hold(std::move(problem.scores))};
  problem.views->tiles = problem.hold(Array(Type::f32, {size.images, 4}, tiles));
  return problem;
}

Problem yolov8_tensor(const Size& size) {
  const Problem parts = clusters(size, BoxFormat::center);
  const std::int64_t channels = 4 + size.classes;
  Array head(Type::f16, {size.images, channels, size.boxes});
  for (std::int64_t i = 0, count = head.size(); i < count; ++i) {
    const std::int64_t box = i % size.boxes;
    const std::int64_t channel = i / size.boxes % channels;
    const std::int64_t image = i / size.boxes / channels;
    head.set(i, channel < 4
                    ? parts.boxes.get((image * size.boxes + box) * 4 + channel)
                    : parts.scores.get((image * size.classes + channel - 4) * size.boxes + box));
  }
  Problem problem{{}, {}, head_options()};
  problem.views = head_inputs(problem.hold(std::move(head)), HeadLayout::yolov8);
  problem.options.score_threshold = 0.25;
  problem.options.max_total = 300;
  return problem;
}

Problem int8_distance_levels(const Size& size) {
  return random_levels(
      size, model_of(HeadLayout::yolov8_levels), Type::i8,
      {{HeadPart::boxes, 64, -128, 127}, {HeadPart::scores, size.classes, -128, 40}}, {0.1F, 0});
}

Problem offset_levels_with_keypoints(const Size& size) {
  return random_levels(size, model_of(HeadLayout::yunet), Type::f16,
                       {{HeadPart::boxes, 4, 0.5, 1.5},
                        {HeadPart::scores, size.classes, 0, 1},
                        {HeadPart::objectness, 1, 0.7, 1},
                        {HeadPart::keypoints, 10, 0, 1}});
}

Problem anchor_levels(const Size& size) {
  Model model = model_of(HeadLayout::yolov5);
  model.strides = {8, 16, 32};
  model.anchor_sizes = {{32, 32}, {64, 64}, {128, 128}};
  model.box_coding = BoxCoding::anchors;
  return random_levels(size, model, Type::f32, {{HeadPart::head, 5 + size.classes, 0.3, 1}});
}

Problem softmax_queries(const Size& size) {
  support::Random random(1);
  Problem problem{{}, {}, head_options(HeadLayout::detr)};
  problem.options.max_total = 100;
  problem.tolerance = 1e-4;
  problem.may_swap_ranks = true;
  const auto values = [&](std::int64_t channels, double most) {
    return problem.hold(random.array(Type::f32, {size.images, size.boxes, channels}, 0, most));
  };
  problem.views.emplace().head =
      HostHead{model_of(HeadLayout::detr),
               {{values(4, 1), HeadPart::boxes}, {values(size.classes + 1, 4), HeadPart::scores}}};
  return problem;
}

}  // namespace cldet::bench
