// The arguments of the job, the source and the filter.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/half.hpp"
#include "core/integers.hpp"
#include "device/nms/arguments.hpp"
#include "spec/model.hpp"

namespace cldet::engine {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

float logit(float probability) {
  if (probability <= 0 || probability >= 1) return probability <= 0 ? -infinity : infinity;
  return static_cast<float>(std::log(probability / (1.0 - probability)));
}

float to_radians(AngleUnit unit) {
  constexpr auto degree = static_cast<float>(3.14159265358979323846 / 180);
  return unit == AngleUnit::radians ? 1 : unit == AngleUnit::degrees ? degree : -degree;
}

/// Calls `action(part, its layout)` for each part of a level that is read.
template <class Action>
void for_each_part(const Source& source, const LevelLayout& level, Reads reads, Action action) {
  if (reads.boxes) action(PART_BOXES, level.boxes);
  if (reads.boxes && source.model != nullptr && turns_distances(*source.model))
    action(PART_ANGLES, level.angles);
  if (reads.scores) action(PART_SCORES, level.scores);
  if (reads.scores && source.has_objectness) action(PART_OBJECTNESS, level.objectness);
  if (reads.keypoints && source.keypoint_values > 0) action(PART_KEYPOINTS, level.keypoints);
}

/// How many buffers the kernels take, of `usual` ones that `rare` ones follow.
std::size_t buffers_taken(const Run& run, std::size_t usual, std::size_t rare) {
  return usual + (run.setup.variant.rare_buffers ? rare : 0);
}

FlatArguments flat_arguments(const Run& run, Reads reads) {
  const NmsInputs& inputs = run.inputs;
  const std::array<cl_mem, PARTS_OF_A_BOX> own = {inputs.boxes.data, inputs.scores.data,
                                                  buffer_of(inputs.objectness),
                                                  buffer_of(inputs.keypoints)};
  FlatArguments arguments{};
  auto& [buffers, params] = arguments;
  buffers.count = buffers_taken(run, PART_KEYPOINTS, 2);
  const Source& source = run.spec.source;
  for_each_part(source, source.levels[0], reads,
                [&, &buffers = buffers, &params = params](int part, const PartLayout& layout) {
                  buffers.handles.at(part) =
                      inputs.head ? inputs.head->tensors[layout.tensor].view.data : own.at(part);
                  params.parts[part] = view_of(layout);
                });
  if (!inputs.anchors || !reads.boxes) return arguments;

  const AnchorCoding& coding = run.spec.options.anchor_coding;
  buffers.handles.back() = inputs.anchors->data;
  params.anchors = view_of<View3>(inputs.anchors->shape.size() == 2 ? inputs.anchors->expand(0)
                                                                    : inputs.anchors);
  params.anchor_format = static_cast<int>(coding.anchor_format);
  std::copy_n(coding.variances.begin(), 4, params.variances);
  params.max_log_scale = coding.max_log_scale;
  return arguments;
}

PyramidArguments pyramid_arguments(const Run& run, const HeadTable& table, Reads reads) {
  const Source& source = run.spec.source;
  const Model& model = *source.model;
  std::tuple_element_t<0, PyramidArguments> buffers;
  buffers.count = static_cast<std::size_t>(run.setup.variant.head_tensors);
  PyramidParams params{{}, 0, narrow(model.bins), model.cell_offset, model.pixel_offset};
  std::fill(std::begin(params.level_starts), std::end(params.level_starts), ~0U);
  std::int64_t start = 0;
  for (std::size_t i = 0; i < source.level_count; ++i) {
    if (i > 0) params.level_starts[i - 1] = narrow(start);
    start += source.levels.at(i).box_count;
    params.boxes_per_cell |= narrow(source.levels.at(i).boxes_per_cell) << i * BITS_OF_A_CELL;
    const auto take = [&](int /*part*/, const PartLayout& layout) {
      buffers.handles.at(layout.tensor) = run.inputs.head->tensors[layout.tensor].view.data;
    };
    for_each_part(source, source.levels.at(i), reads, take);
    if (reads.coefficients && source.coefficients > 0) {
      take(PART_COEFFICIENTS, source.levels.at(i).coefficients);
    }
  }
  return {buffers, table.levels(), params};
}

}  // namespace

unsigned ordered_bits(float value) {
  unsigned bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits > 0x80000000U ? ~bits : bits | 0x80000000U;
}

JobArguments job_arguments(const Run& run) {
  const Spec& spec = run.spec;
  const unsigned class_bits = narrow(bits_for(spec.classes));
  const unsigned box_bits = narrow(bits_for(spec.boxes));
  JobParams params{};
  std::copy_n(run.setup.variant.feature_bits.begin(), FEATURE_WORDS, params.features);
  params.segments_per_image = narrow(run.schedule.segments_per_image);
  params.box_count = narrow(spec.source.boxes);
  params.class_shift = spec.rules.ties_by_box ? 0 : box_bits;
  params.class_mask = (1U << class_bits) - 1;
  params.box_shift = spec.rules.ties_by_box ? class_bits : 0;
  params.box_mask = (1U << box_bits) - 1;
  params.candidates = run.setup.scratch.candidates;
  params.candidates_stride = run.setup.scratch.candidates_stride;
  const std::optional<Tensor> class_ids = class_ids_of(run.inputs);
  params.class_ids = view_of<View2>(class_ids);
  return {{{run.scratch, run.state, buffer_of(class_ids)}, spec.has_ids ? 3U : 2U}, params};
}

SourceArguments source_arguments(const Run& run, const HeadTable& table, Reads reads) {
  const Source& source = run.spec.source;
  const NmsInputs& inputs = run.inputs;
  SourceParams params{};
  params.class_count = narrow(source.classes);
  params.angle_value = narrow(source.angle_value);
  params.to_radians = to_radians(*run.spec.options.angles);
  for (std::size_t axis = 0; axis < 2 && source.model != nullptr; ++axis) {
    params.input_size[axis] = static_cast<float>(source.model->input_size.at(axis));
  }
  params.box_format = static_cast<unsigned short>(source.box_format);
  params.consecutive_images = run.spec.rules.consecutive_images ? 1 : 0;
  params.valid_boxes = view_of<View2>(inputs.valid_boxes);
  params.image_sizes = untyped_view_of(inputs.image_sizes);
  params.tiles = untyped_view_of(inputs.tiles);
  params.letterbox = untyped_view_of(inputs.letterbox);
  SourceArguments arguments{
      {},
      {{buffer_of(inputs.valid_boxes), buffer_of(inputs.image_sizes), buffer_of(inputs.tiles)},
       buffers_taken(run, 0, 3)},
      {{buffer_of(inputs.letterbox)}, run.setup.variant.letterbox_buffer ? 1U : 0U},
      params};
  if (source.level_count > 0) {
    std::get<0>(arguments) = pyramid_arguments(run, table, reads);
  } else {
    std::get<0>(arguments) = flat_arguments(run, reads);
  }
  return arguments;
}

FilterArguments filter_arguments(const Run& run, const HeadTable& table, const FilterShape& shape) {
  const Spec& spec = run.spec;
  const NmsOptions& options = spec.options;
  FilterParams params{};
  params.images = narrow(spec.source.images);
  params.share = narrow(shape.share);
  params.lane_bits = static_cast<unsigned short>(bits_for(shape.lanes));
  params.classes_are_inner = classes_are_inner(spec) ? 1 : 0;
  params.score_at_least = spec.rules.score_at_least ? 1 : 0;
  params.score_bound = -infinity;
  params.score_floor = ordered_bits(-infinity);
  if (options.score_threshold) {
    auto bound = static_cast<float>(*options.score_threshold);
    if (spec.rules.threshold_in_score_type && spec.source.levels[0].scores.type == Type::f16) {
      bound = round_to_half(bound);
    }
    params.score_bound = spec.ranks_logits ? logit(bound) : bound;
    params.score_floor = ordered_bits(params.score_bound) + (spec.rules.score_at_least ? 0 : 1);
  }
  params.level_limit = narrow(std::min(spec.level_limit, spec.boxes * spec.classes));
  params.has_background = options.background_class ? 1 : 0;
  params.background = options.background_class.value_or(0);
  params.allowed_count = narrow(allowed_table_size(run.inputs));
  params.finds_max_corner = spec.rules.class_offset == 0 ? 1 : 0;
  const std::optional<Tensor>& thresholds = run.inputs.class_thresholds;
  params.class_thresholds = untyped_view_of(thresholds);
  params.threshold_count = thresholds ? narrow(thresholds->shape[0]) : 0;
  return {
      {{buffer_of(run.inputs.class_thresholds), table.allowed_classes()}, buffers_taken(run, 0, 2)},
      params};
}

}  // namespace cldet::engine
