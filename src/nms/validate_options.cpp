#include <cmath>

#include "nms/validate.hpp"
#include "runtime/check.hpp"

namespace cldet::engine {
namespace {

using runtime::require;

template <class Enum>
void check_enum(const char* name, Enum value, Enum last) {
  require(static_cast<unsigned>(value) <= static_cast<unsigned>(last), name,
          ": expected one of its enumerators, got ", static_cast<int>(value));
}

void check_share(const char* name, double value) {
  require(value >= 0 && value <= 1, name, ": expected a number from 0 to 1, got ", value);
}

void check_number(const char* name, std::optional<double> value) {
  require(!std::isnan(value.value_or(0)), name, ": expected a number, got NaN");
}

void check_positive(const char* name, double value) {
  require(std::isnormal(static_cast<float>(value)) && value > 0, name,
          ": expected a positive, finite FP32 number, got ", value);
}

void check_values(const NmsOptions& options) {
  check_thresholds(options.iou_threshold, options.score_threshold);
  check_share("eta", options.eta);
  check_positive("soft_sigma", options.soft_sigma);
  check_positive("matrix_sigma", options.matrix_sigma);
  check_number("decayed_threshold", options.decayed_threshold);
  check_positive("box_quantization.scale", options.box_quantization.scale);
  check_positive("score_quantization.scale", options.score_quantization.scale);
  for (const float variance : options.anchor_coding.variances) check_number("variances", variance);
  check_number("max_log_scale", options.anchor_coding.max_log_scale);
  require(options.max_candidates >= 0, "max_candidates: expected at least 0, got ",
          options.max_candidates);
  require(options.max_candidates_per_class >= 0,
          "max_candidates_per_class: expected at least 0, got ", options.max_candidates_per_class);

  check_enum("class_mode", options.class_mode, ClassMode::agnostic);
  check_enum("box_format", options.box_format, BoxFormat::rotated);
  check_enum("output_format", options.output_format.value_or(BoxFormat{}), BoxFormat::rotated);
  check_enum("anchor_format", options.anchor_coding.anchor_format, BoxFormat::corner_size);
  check_enum("method", options.method, NmsMethod::matrix_gaussian);
  check_enum("order", options.order, NmsOrder::by_class);
  check_enum("padding", options.padding, Padding::zero);
  check_enum("batch_layout", options.batch_layout, BatchLayout::merged);
}

void check_rotation(const NmsOptions& options) {
  const bool rotated = options.box_format == BoxFormat::rotated;
  require(rotated == (options.output_format.value_or(options.box_format) == BoxFormat::rotated),
          "output_format: expected rotated exactly when box_format is, got a conversion");
  if (!rotated) return;
  require(!options.plus_one, "plus_one: expected upright boxes, got rotated ones");
  require(options.class_mode != ClassMode::offset,
          "class_mode: expected compare or agnostic for rotated boxes, got offset");
  require(!rules_of(options.rules).clip_to_unit,
          "rules: expected a peer that does not clip, as the boxes are rotated");
}

void check_class_options(const Problem& problem, const NmsOptions& options) {
  const bool independent = has_independent_classes(problem, options);
  const bool decays = decays_scores(options.method);
  if (options.max_candidates_per_class != no_limit) {
    require(options.max_candidates == no_limit,
            "max_candidates_per_class: expected it or max_candidates, got both");
    require(independent || problem.is_single_class(),
            "max_candidates_per_class: expected scores [B,C,N] in class mode compare, got ",
            problem.has_ids ? "class ids" : "another mode");
  }
  require(!adapts_threshold(options) || options.method == NmsMethod::greedy,
          "eta: expected 1 for a method other than greedy, got ", options.eta);
  if (problem.is_single_class() || independent) return;
  require(problem.has_ids || options.class_mode != ClassMode::compare ||
              !(decays || adapts_threshold(options)),
          "max_candidates: expected none where eta or the method works class by class, got ",
          options.max_candidates, "; use max_candidates_per_class");
  require(
      !decays || class_limit(options) == no_limit,
      "max_per_class: expected none where a soft or matrix method works on the whole image, got ",
      options.max_per_class);
}

}  // namespace

void check_thresholds(double iou_threshold, std::optional<double> score_threshold) {
  check_share("iou_threshold", iou_threshold);
  check_number("score_threshold", score_threshold);
}

void check_options(const Problem& problem, const NmsOptions& options) {
  check_values(options);
  check_rotation(options);
  check_class_options(problem, options);
}

}  // namespace cldet::engine
