#include "device/nms/run_checks.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "core/check.hpp"
#include "core/overlap.hpp"
#include "device/nms/layouts.hpp"
#include "device/runtime/views.hpp"
#include "spec/names.hpp"

namespace cldet::engine {
namespace {

/// What kernels are compiled for. The rest of a model may change between runs.
auto kind_of(const Source& source) {
  const Model& model = *source.model;
  return std::tuple(
      source.level_count > 0, source.box_format, source.score_coding, source.has_objectness,
      source.keypoint_values, model.box_coding, model.normalized, model.limits_pairs_to_boxes,
      model.final_rows, source.geometric_mean, model.clips_to_input, model.clips_keypoints,
      model.keeps_angles, model.angle_coding, model.clips_to_photo, model.y_first,
      model.background_channel, model.boxes_per_cell_by_level.empty(), model.cell_spacing,
      model.pixel_units, model.bins > 1, model.max_candidates_per_level,
      model.max_candidates_per_level == no_limit ? 0 : source.level_count);
}

void check_head(const Head& head, const Source& source, const Head& largest,
                const Source& planned) {
  const auto are_alike = [](const auto& a, const auto& b) {
    return a.part == b.part && a.view.type == b.view.type;
  };
  require(std::equal(head.tensors.begin(), head.tensors.end(), largest.tensors.begin(),
                     largest.tensors.end(), are_alike),
          "head: expected the planned parts and types in their order, got others");
  require(kind_of(source) == kind_of(planned),
          "head: expected the planned kind of model, got another");
  require(head.allowed_classes == largest.allowed_classes,
          "allowed_classes: expected the planned ones, got others");
}

void check_inputs(const NmsInputs& inputs, const Source& source, const NmsInputs& largest,
                  const Source& planned) {
  const auto check_presence = [](const char* name, const auto& given, const auto& expected) {
    require(given || !expected, name, ": expected a tensor as planned, got none");
    require(expected || !given, name, ": expected none as planned, got a tensor");
  };
  check_presence("head", inputs.head, largest.head);
  for_each_optional_input(
      [&](const char* name, const auto& given, const auto& expected) {
        check_presence(name, given, expected);
        if (given) check_type(name, given->type, {expected->type});
      },
      inputs, largest);
  if (inputs.head) {
    check_head(*inputs.head, source, *largest.head, planned);
  } else {
    check_type("boxes", inputs.boxes.type, {largest.boxes.type});
    check_type("scores", inputs.scores.type, {largest.scores.type});
  }
  require(source.images <= planned.images && source.boxes <= planned.boxes &&
              source.classes == planned.classes,
          inputs.head ? "head" : "scores", ": expected at most ", planned.images, " images and ",
          planned.boxes, " boxes, with ", planned.classes, " classes as planned, got ",
          source.images, ", ", source.boxes, " and ", source.classes);
}

void check_outputs(const NmsOutputs& outputs, const NmsInputs& inputs, const Spec& spec) {
  require(!outputs.records || inputs.records || spec.source.coefficients > 0,
          "output records: expected input records, got none");
  require(!outputs.keypoints || spec.source.keypoint_values > 0,
          "output keypoints: expected inputs with keypoints, got none");
  require(!outputs.network_boxes || !spec.is_rotated(),
          "output network_boxes: expected upright boxes, got rotated ones");
  require(!outputs.owners || spec.options.find_owners,
          "output owners: expected a plan with find_owners, got one without");

  NmsOutputs shapes = output_shapes(spec, inputs);
  if (outputs.count && outputs.count->shape.size() == 2) {
    shapes.count->shape.push_back(outputs.count->shape[1]);
  }
  if (outputs.batch_count && outputs.batch_count->shape.size() == 0) shapes.batch_count->shape = {};
  for_each_output(
      [&](const char* name, const auto& given, const auto& expected) {
        if (!given) return;
        if (&given == &outputs.rows) {
          check_type(name, given->type, {Type::i32, Type::i64});
        } else if (expected->type == Type::f32 && &given != &outputs.records) {
          check_type(name, given->type, {Type::f16, Type::f32});
        } else {
          check_type(name, given->type, {expected->type});
        }
        runtime::check_output_layout(name, *given, expected->shape);
      },
      outputs, shapes);
}

}  // namespace

RunChecks::RunChecks(NmsInputs largest, const NmsOptions& options)
    : largest_(std::move(largest)), options_(options), planned_(resolve(largest_, options_)) {}

void RunChecks::set_thresholds(double iou_threshold, std::optional<double> score_threshold) {
  check_thresholds(iou_threshold, score_threshold);
  if (iou_threshold != options_.iou_threshold || score_threshold != options_.score_threshold)
    outputs_.reset();
  options_.iou_threshold = iou_threshold;
  options_.score_threshold = score_threshold;
}

bool RunChecks::describe(const NmsInputs& inputs, const NmsOutputs& outputs) {
  const bool is_as_planned = lie_alike(inputs, largest_);
  if (is_as_planned && outputs_ && lie_alike(outputs, *outputs_)) return false;
  outputs_.reset();
  spec_ = resolve(is_as_planned ? largest_ : inputs, options_);
  check_inputs(inputs, spec_.source, largest_, planned_.source);
  spec_.slots = planned_.slots;
  check_outputs(outputs, inputs, spec_);
  if (is_as_planned) outputs_ = outputs;
  return true;
}

void check_buffers(const NmsInputs& inputs, const NmsOutputs& outputs,
                   const runtime::Launcher& launcher) {
  struct Span {
    const char* name;
    const Tensor* view;
    cl_mem memory;
    std::int64_t start, end;  ///< In bytes.
  };
  std::array<Span, most_head_tensors + (sizeof inputs + sizeof outputs) / sizeof(Tensor)> spans;
  std::size_t count = 0;
  const auto add = [&](const char* name, const Tensor& view) {
    const std::int64_t end = extent(view);
    runtime::check_buffer(name, view, end, launcher);
    const std::int64_t start = std::min(view.offset, end);  // An empty view's offset has no bound.
    return spans.at(count++) = {name, &view, memory_of(view), byte_of(view, start),
                                byte_of(view, end)};
  };
  for_each_input(add, inputs);
  for_each_output(
      [&](const char* name, const std::optional<Tensor>& output) {
        if (!output) return;
        const Span own = add(name, *output);
        const Tensor* may_share =
            &output == &outputs.records && outputs.boxes ? &*outputs.boxes : nullptr;
        for (std::size_t i = 0; i + 1 < count; ++i) {
          const Span& other = spans[i];
          if (other.memory == own.memory && other.start < own.end && own.start < other.end &&
              other.view != may_share)
            check_apart(other.name, *other.view, *output, name);
        }
      },
      outputs);
}

}  // namespace cldet::engine
