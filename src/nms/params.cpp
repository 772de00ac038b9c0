#include "nms/params.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "runtime/half.hpp"
#include "runtime/integers.hpp"

namespace cldet::engine {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

template <class Value>
int as_int(Value value) {
  return static_cast<int>(value);
}

/// A tensor of less than `rank` lacks `optional_axis`, which gets stride 0.
Layout layout_of(const Tensor& tensor, std::size_t rank = 0, std::size_t optional_axis = 0) {
  Layout layout{as_int(tensor.type), static_cast<unsigned>(tensor.offset), {}};
  for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    const bool shifts = tensor.shape.size() < rank && axis >= optional_axis;
    layout.stride[axis + (shifts ? 1 : 0)] = static_cast<unsigned>(tensor.strides[axis]);
  }
  return layout;
}

Layout layout_of(const std::optional<Tensor>& tensor, std::size_t rank = 0) {
  return tensor ? layout_of(*tensor, rank) : Layout{ABSENT, 0, {}};
}

bool is_quantized(const Tensor& tensor) {
  return tensor.type == Type::i8 || tensor.type == Type::u8;
}

/// As in common/key.cl.
unsigned ordered_bits(float value) {
  unsigned bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits > 0x80000000U ? ~bits : bits | 0x80000000U;
}

float logit(float probability) {
  if (probability <= 0 || probability >= 1) return probability <= 0 ? -infinity : infinity;
  return static_cast<float>(std::log(probability / (1.0 - probability)));
}

void describe_segments(Params& params, const Schedule& schedule) {
  params.segments_per_image = static_cast<unsigned>(schedule.segments_per_image);
  params.keep_limit = static_cast<unsigned>(schedule.keep_limit);
  params.class_quota = static_cast<unsigned>(schedule.class_quota);
  params.candidates.per_image = params.segments_per_image;
  params.candidates.length_word = STATE_CANDIDATES;
  params.candidates.limit = static_cast<unsigned>(schedule.entrants);
}

void describe_keys(Params& params, const Problem& problem, const Rules& rules) {
  const int class_bits = runtime::bits_for(problem.classes);
  const int box_bits = runtime::bits_for(problem.boxes);
  params.class_mask = (1U << class_bits) - 1;
  params.box_mask = (1U << box_bits) - 1;
  params.class_shift = rules.ties_by_box ? 0 : box_bits;
  params.box_shift = rules.ties_by_box ? class_bits : 0;
  params.ids_break_ties = as_int(!rules.ties_by_box);
}

void describe_boxes(Params& params, const NmsOptions& options, const Rules& rules) {
  params.box_scale = options.box_quantization.scale;
  params.box_zero = static_cast<float>(options.box_quantization.zero_point);
  params.box_format = as_int(options.box_format);
  params.anchor_format = as_int(options.anchor_coding.anchor_format);
  std::copy_n(options.anchor_coding.variances.begin(), 4, params.variances);
  params.max_log_scale = options.anchor_coding.max_log_scale;
  params.reorder_corners = as_int(rules.reorder_corners && options.box_format == BoxFormat::corner);
}

void describe_scores(Params& params, const NmsInputs& inputs, const NmsOptions& options,
                     const Rules& rules) {
  params.score_scale = options.score_quantization.scale;
  params.score_zero = static_cast<float>(options.score_quantization.zero_point);
  params.sigmoid_on_load = as_int(applies_sigmoid_on_load(inputs, options));
  params.score_at_least = as_int(rules.score_at_least);
  params.score_bound = -infinity;
  params.score_floor = 0;
  if (options.score_threshold) {
    auto bound = static_cast<float>(*options.score_threshold);
    if (rules.threshold_in_score_type && inputs.scores.type == Type::f16) {
      bound = runtime::round_to_half(bound);
    }
    params.score_bound = options.logits && params.sigmoid_on_load == 0 ? logit(bound) : bound;
    params.score_floor = ordered_bits(params.score_bound) + (rules.score_at_least ? 0 : 1);
  }
  const std::optional<double> decayed =
      options.decayed_threshold ? options.decayed_threshold : options.score_threshold;
  params.decayed_floor = decayed ? ordered_bits(static_cast<float>(*decayed)) + 1 : 0;
  params.has_background = as_int(options.background_class.has_value());
  params.background = options.background_class.value_or(0);
}

void describe_suppression(Params& params, const NmsOptions& options, const Rules& rules) {
  auto threshold = static_cast<float>(options.iou_threshold);
  if (rules.iou_test == IouTest::above_double && threshold > options.iou_threshold) {
    threshold = std::nextafter(threshold, 0.0F);
  }
  params.iou_threshold = std::abs(threshold);  // Kernels read its bits, so no -0.
  params.iou_at_least = as_int(rules.iou_test == IouTest::at_least);
  params.iou_as_product = as_int(rules.iou_test == IouTest::product_above);
  params.eta = std::abs(static_cast<float>(options.eta));
  params.pad = options.plus_one ? 1 : -0.0F;  // As in `assume_plain`.

  // The first box is always kept, so the threshold that counts is the one after it.
  const float in_effect = threshold > 0.5F ? threshold * params.eta : threshold;
  params.overlap = OVERLAP_MEASURED;
  if (options.method == NmsMethod::none) params.overlap = OVERLAP_NEVER;
  if (options.method == NmsMethod::greedy) {
    // Only an area that is not measured between the corners lets an IoU pass 1.
    if (params.iou_at_least == 0 && in_effect == 1 && !rules.area_from_size)
      params.overlap = OVERLAP_NEVER;
    if (params.iou_at_least != 0 && in_effect == 0) params.overlap = OVERLAP_ALWAYS;
  }

  params.gaussian = as_int(options.method == NmsMethod::soft_gaussian ||
                           options.method == NmsMethod::matrix_gaussian);
  params.sigma_factor = is_soft(options.method) ? -0.5F / static_cast<float>(options.soft_sigma)
                                                : static_cast<float>(options.matrix_sigma);
}

}  // namespace

void describe_inputs(Params& params, const NmsInputs& inputs, const NmsOptions& options,
                     const Problem& problem, const Schedule& schedule) {
  describe_segments(params, schedule);
  params.boxes = layout_of(inputs.boxes, 4, 2);
  params.scores = layout_of(inputs.scores, 3, 1);
  params.classes = layout_of(inputs.classes);
  params.valid_boxes = layout_of(inputs.valid_boxes);
  params.class_thresholds = layout_of(inputs.class_thresholds);
  params.objectness = layout_of(inputs.objectness);
  params.anchors = layout_of(inputs.anchors, 3);
  params.image_sizes = layout_of(inputs.image_sizes);
  params.letterbox = layout_of(inputs.letterbox);
  params.records = layout_of(inputs.records);
  params.images = static_cast<unsigned>(problem.images);
  params.class_count = static_cast<unsigned>(problem.classes);
  params.box_count = static_cast<unsigned>(problem.boxes);

  const Rules& rules = rules_of(options.rules);
  const bool many_classes = !problem.is_single_class();
  params.consecutive_images = as_int(rules.consecutive_images);
  params.best_class_only = as_int(options.best_class_only && problem.classes > 1);
  params.classes_are_inner =
      as_int(problem.classes > 1 && params.scores.stride[1] < params.scores.stride[2]);
  params.compare_classes = as_int(many_classes && params.segments_per_image == 1 &&
                                  options.class_mode != ClassMode::agnostic);
  params.offset_classes = as_int(many_classes && options.class_mode == ClassMode::offset);
  params.appends_singly =
      as_int(options.background_class || inputs.class_thresholds || params.offset_classes != 0 ||
             (params.classes_are_inner != 0 && params.segments_per_image > 1));
  params.offset_up_to = static_cast<unsigned>(std::min<std::int64_t>(rules.offset_up_to, ~0U));
  describe_keys(params, problem, rules);
  describe_boxes(params, options, rules);
  describe_scores(params, inputs, options, rules);
  describe_suppression(params, options, rules);
}

WriteParams describe_outputs(const NmsOutputs& outputs, const NmsInputs& inputs,
                             const NmsOptions& options, const Problem& problem) {
  WriteParams params{};
  params.count = layout_of(outputs.count);
  params.indices = layout_of(outputs.indices);
  params.classes = layout_of(outputs.classes);
  params.scores = layout_of(outputs.scores);
  params.boxes = layout_of(outputs.boxes);
  params.rows = layout_of(outputs.rows);
  params.batch_count = layout_of(outputs.batch_count);
  params.records = layout_of(outputs.records);
  params.slots = static_cast<unsigned>(problem.slots);
  if (outputs.count) {
    const Dims& shape = outputs.count->shape;
    params.count_copies = shape.size() == 2 ? static_cast<unsigned>(shape[1]) : 1;
  }
  if (outputs.records) params.record_width = static_cast<unsigned>(outputs.records->shape[2]);

  const Rules& rules = rules_of(options.rules);
  params.padding = as_int(options.padding);
  params.minus_one_value = rules.minus_one_value;
  params.filler_from_first_box = as_int(rules.filler_from_first_box);
  params.batch_layout = problem.images > 1 ? as_int(options.batch_layout) : LAYOUT_BLOCKS;

  params.scores_are_decayed = as_int(decays_scores(options.method));
  params.scores_are_stored =
      as_int(!is_quantized(inputs.scores) && !inputs.objectness && !options.logits);
  params.sigmoid_on_write = as_int(options.logits && !applies_sigmoid_on_load(inputs, options));

  const BoxFormat format =
      options.output_format.value_or(inputs.anchors ? BoxFormat::corner : options.box_format);
  params.box_format = as_int(format);
  params.clip_to_unit = as_int(rules.clip_to_unit);
  params.boxes_are_stored =
      as_int(!is_quantized(inputs.boxes) && format == options.box_format && !inputs.anchors &&
             !inputs.image_sizes && !inputs.letterbox && !rules.clip_to_unit);
  return params;
}

bool is_plain(const NmsInputs& inputs, const NmsOptions& options, const Problem& problem,
              const Schedule& schedule) {
  struct Both {
    Params params;
    WriteParams write;
  };
  Both actual{{}, describe_outputs({}, inputs, options, problem)};
  describe_inputs(actual.params, inputs, options, problem, schedule);
  Both plain = actual;
  assume_plain(&plain.params, &plain.write);
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): no padding, and equal bits are meant.
  return std::memcmp(&actual, &plain, sizeof actual) == 0;
}

}  // namespace cldet::engine
