#include <algorithm>

#include "nms/each_input.hpp"
#include "nms/validate.hpp"
#include "runtime/check.hpp"
#include "runtime/integers.hpp"
#include "runtime/views.hpp"

namespace cldet::engine {
namespace {

using runtime::check_type;
using runtime::require;
using runtime::saturating_multiply;

constexpr std::int64_t max_axis = 65535;  // Images and classes are dimensions of a launch.
constexpr std::int64_t max_boxes = 1 << 26;
constexpr std::int64_t max_image_classes = 1 << 24;
constexpr int max_index_bits = 31;
constexpr std::int64_t max_all_slots = 0x7FFFFFFF;
constexpr std::int64_t max_idle_slots = 1 << 24;

template <class Memory>
void check_optional(const char* name, const std::optional<View<Memory>>& view, const Dims& shape,
                    std::initializer_list<Type> types) {
  if (!view) return;
  require(view->shape == shape, name, ": expected shape ", shape, ", got ", view->shape);
  check_type(name, view->type, types);
}

template <class Memory>
Problem check_boxes_and_scores(const NmsViews<Memory>& inputs, std::int64_t values) {
  const Dims& boxes = inputs.boxes.shape;
  const Dims& scores = inputs.scores.shape;
  check_type("boxes", inputs.boxes.type, {Type::f16, Type::f32, Type::i8, Type::u8});
  check_type("scores", inputs.scores.type, {Type::f16, Type::f32, Type::i8, Type::u8});
  require((boxes.size() == 3 || boxes.size() == 4) && boxes[boxes.size() - 1] == values,
          "boxes: expected shape [B,N,", values, "] or [B,N,C,", values, "], got ", boxes);

  const Problem problem{boxes[0], scores.size() == 3 ? scores[1] : 1, boxes[1], 0,
                        inputs.classes.has_value()};
  const Dims per_box{problem.images, problem.boxes};
  require(!problem.has_ids || (scores == per_box && boxes.size() == 3),
          "classes: expected boxes [B,N,", values, "] and scores [B,N] beside them, got ", boxes,
          " and ", scores);
  const bool looks_transposed = scores.size() == 3 && scores[1] == problem.boxes;
  require(scores == per_box || scores == Dims{problem.images, problem.classes, problem.boxes},
          "scores: expected shape [", problem.images, ",C,", problem.boxes, "] or ", per_box,
          " for boxes ", boxes, ", got ", scores,
          looks_transposed ? "; transpose its last two axes" : "");
  require(boxes.size() == 3 || boxes[2] == problem.classes, "boxes: expected a box for each of ",
          problem.classes, " classes, got shape ", boxes);
  return problem;
}

template <class Memory>
void check_extras(const NmsViews<Memory>& inputs, const Problem& problem) {
  const std::int64_t images = problem.images;
  const Dims per_box{images, problem.boxes};
  check_optional("classes", inputs.classes, per_box, {Type::i32, Type::i64, Type::f16, Type::f32});
  check_optional("valid_boxes", inputs.valid_boxes, {images}, {Type::i32, Type::i64});
  check_optional("class_thresholds", inputs.class_thresholds, {problem.classes}, {Type::f32});
  check_optional("objectness", inputs.objectness, per_box, {inputs.scores.type});
  const bool shared_anchors = inputs.anchors && inputs.anchors->shape.size() == 2;
  check_optional("anchors", inputs.anchors,
                 shared_anchors ? Dims{problem.boxes, 4} : Dims{images, problem.boxes, 4},
                 {Type::f16, Type::f32});
  check_optional("image_sizes", inputs.image_sizes, {images, 2}, {Type::f32});
  check_optional("letterbox", inputs.letterbox, {images, 6}, {Type::f32});
  if (inputs.records) {
    const Dims& shape = inputs.records->shape;
    check_optional("records", inputs.records,
                   {images, problem.boxes, shape.size() == 3 ? shape[2] : 1},
                   {Type::f16, Type::f32});
  }
  require(!(problem.has_ids && inputs.class_thresholds),
          "class_thresholds: expected scores [B,C,N], got class ids");
}

template <class Memory>
void check_decoding(const NmsViews<Memory>& inputs, BoxFormat format) {
  require(!inputs.anchors || format == BoxFormat::center || format == BoxFormat::corner,
          "anchors: expected box_format center or corner for their deltas, got another");
  if (format != BoxFormat::rotated) return;
  check_type("rotated boxes", inputs.boxes.type, {Type::f16, Type::f32});
  require(!inputs.image_sizes && !inputs.letterbox, inputs.letterbox ? "letterbox" : "image_sizes",
          ": expected upright boxes, got rotated ones");
}

void check_size_limits(const Problem& problem) {
  require(problem.images <= max_axis && problem.classes <= max_axis &&
              problem.images * problem.classes <= max_image_classes,
          "scores: expected at most ", max_axis, " images, as many classes and ", max_image_classes,
          " of both multiplied, got ", problem.images, " and ", problem.classes);
  require(problem.boxes <= max_boxes, "boxes: expected at most ", max_boxes, " an image, got ",
          problem.boxes);
  require(runtime::bits_for(problem.classes) + runtime::bits_for(problem.boxes) <= max_index_bits,
          "scores: expected at most 2^", max_index_bits,
          " an image, with classes and boxes rounded up to powers of two, got ", problem.classes,
          " x ", problem.boxes);
}

std::int64_t slots_for(const Problem& problem, const NmsOptions& options) {
  const std::int64_t total = options.max_total;
  // A huge limit stands for none, as in ONNX exports.
  if (total <= std::max(max_idle_slots, problem.classes * problem.boxes)) return total;
  if (problem.has_ids) return problem.boxes;
  const std::int64_t limit = class_limit(options);
  const bool beyond_boxes = rules_of(options.rules).static_class_slots && limit <= max_idle_slots;
  const std::int64_t slots =
      problem.classes * (beyond_boxes ? limit : std::min(limit, problem.boxes));
  return options.best_class_only ? std::min(slots, problem.boxes) : slots;
}

void check_outputs(const NmsOutputs& outputs, const NmsInputs& inputs, const Problem& problem,
                   std::int64_t values, cl_context context) {
  const auto check = [&](const char* name, const std::optional<Tensor>& tensor, const Dims& shape,
                         std::initializer_list<Type> types) {
    if (!tensor) return;
    check_type(name, tensor->type, types);
    runtime::check_output(name, *tensor, shape, context);
  };
  const std::int64_t images = problem.images;
  const std::int64_t slots = problem.slots;
  const bool repeats = outputs.count && outputs.count->shape.size() == 2;
  check("output count", outputs.count,
        repeats ? Dims{images, outputs.count->shape[1]} : Dims{images}, {Type::i32});
  check("output indices", outputs.indices, {images, slots}, {Type::i32});
  check("output classes", outputs.classes, {images, slots}, {Type::i32});
  check("output scores", outputs.scores, {images, slots}, {Type::f16, Type::f32});
  check("output boxes", outputs.boxes, {images, slots, values}, {Type::f16, Type::f32});
  check("output rows", outputs.rows, {images, slots, 3}, {Type::i32, Type::i64});
  const bool is_scalar = outputs.batch_count && outputs.batch_count->shape.size() == 0;
  check("output batch_count", outputs.batch_count, is_scalar ? Dims{} : Dims{1}, {Type::i32});
  if (outputs.records) {
    require(inputs.records.has_value(), "output records: expected input records, got none");
    check("output records", outputs.records, {images, slots, inputs.records->shape[2]},
          {inputs.records->type});
  }
}

}  // namespace

template <class Memory>
Problem check_inputs(const NmsViews<Memory>& inputs, const NmsOptions& options) {
  for (const auto& [name, view, role] : each_input(inputs)) {
    if (view != nullptr) runtime::check_layout(name, *view);
  }
  Problem problem = check_boxes_and_scores(inputs, box_values(options));
  check_extras(inputs, problem);
  check_decoding(inputs, options.box_format);
  check_size_limits(problem);

  require(options.max_total >= 0, "max_total: expected at least 0, got ", options.max_total);
  require(options.max_per_class >= 0, "max_per_class: expected at least 0, got ",
          options.max_per_class);
  problem.slots = slots_for(problem, options);
  require(saturating_multiply(std::max<std::int64_t>(problem.images, 1), problem.slots) <=
              max_all_slots,
          "max_total: expected at most ", max_all_slots, " slots in all, got ", problem.images,
          " x ", problem.slots);
  return problem;
}

template Problem check_inputs(const NmsInputs&, const NmsOptions&);
template Problem check_inputs(const HostNmsInputs&, const NmsOptions&);

Problem check_run(const NmsInputs& inputs, const NmsOutputs& outputs, const NmsInputs& largest,
                  const Problem& planned, const NmsOptions& options, cl_context context) {
  Problem problem = check_inputs(inputs, options);
  require(problem.images <= planned.images && problem.boxes <= planned.boxes &&
              problem.classes == planned.classes,
          "scores: expected at most ", planned.images, " images and ", planned.boxes,
          " boxes, with ", planned.classes, " classes as planned, got shape ", inputs.scores.shape);
  problem.slots = planned.slots;

  const auto given = each_input(inputs);
  const auto expected = each_input(largest);
  for (std::size_t i = 0; i < input_count; ++i) {
    const auto& [name, view, role] = given[i];
    const Tensor* model = expected[i].view;
    require(view != nullptr || model == nullptr, name, ": expected a tensor as planned, got none");
    if (view == nullptr) continue;
    require(model != nullptr, name, ": expected none as planned, got a tensor");
    if (model != nullptr) check_type(name, view->type, {model->type});
    runtime::check_input(name, *view, context);
  }
  check_outputs(outputs, inputs, problem, box_values(options), context);
  return problem;
}

}  // namespace cldet::engine
