#include "reference/nms_image.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "reference/elements.hpp"
#include "runtime/half.hpp"

namespace cldet::reference {
namespace {

using Box = std::array<float, 4>;

constexpr float infinity = std::numeric_limits<float>::infinity();

bool is_quantized(const HostTensor& view) {
  return view.type == Type::i8 || view.type == Type::u8;
}

float dequantized(const HostTensor& view, const Dims& index, const Quantization& quantization) {
  if (!is_quantized(view)) return float_at(view, index);
  return static_cast<float>(integer_at(view, index) - quantization.zero_point) * quantization.scale;
}

float sigmoid(float logit) {
  return 1 / (1 + std::exp(-logit));
}

/// NaN stays NaN.
float clipped(float value, float most) {
  return std::min(std::max(value, 0.0F), most);
}

Box to_corners(const Box& box, BoxFormat format) {
  const auto [x, y, width, height] = box;
  if (format == BoxFormat::corner) return box;
  if (format == BoxFormat::corner_size) return {x, y, x + width, y + height};
  return {x - width * 0.5F, y - height * 0.5F, x + width * 0.5F, y + height * 0.5F};
}

Box from_corners(const Box& box, BoxFormat format) {
  const auto [x1, y1, x2, y2] = box;
  if (format == BoxFormat::corner) return box;
  if (format == BoxFormat::corner_size) return {x1, y1, x2 - x1, y2 - y1};
  return {(x1 + x2) * 0.5F, (y1 + y2) * 0.5F, x2 - x1, y2 - y1};
}

Box anchor_in_centre_form(const Box& anchor, BoxFormat format) {
  if (format == BoxFormat::center) return anchor;
  const auto [x1, y1, x2, y2] = to_corners(anchor, format);
  return {x1 + (x2 - x1) * 0.5F, y1 + (y2 - y1) * 0.5F, x2 - x1, y2 - y1};
}

bool is_empty(float width, float height) {
  return !(width > 0 && height > 0 && width * height < infinity);
}

}  // namespace

Image::Image(const HostNmsInputs& inputs, const NmsOptions& options, std::int32_t image)
    : inputs_(inputs),
      options_(options),
      rules_(engine::rules_of(options.rules)),
      image_(image),
      class_count_(
          inputs.scores.shape.size() == 3 ? static_cast<std::int32_t>(inputs.scores.shape[1]) : 1) {
  const std::int64_t boxes = inputs.boxes.shape[1];
  for (std::int32_t i = rules_.consecutive_images ? 0 : image; i <= image; ++i) {
    first_box_ = inputs.valid_boxes ? end_box_ : 0;
    const std::int64_t valid = inputs.valid_boxes ? integer_at(*inputs.valid_boxes, {i}) : boxes;
    end_box_ = first_box_ +
               static_cast<std::int32_t>(std::clamp<std::int64_t>(valid, 0, boxes - first_box_));
  }
}

// Scores

bool Image::ranks_logits() const {
  return options_.logits && !inputs_.objectness && !inputs_.class_thresholds &&
         (options_.method == NmsMethod::greedy || options_.method == NmsMethod::none);
}

float Image::score_threshold() const {
  auto threshold = static_cast<float>(options_.score_threshold.value_or(0));
  if (rules_.threshold_in_score_type && inputs_.scores.type == Type::f16) {
    threshold = runtime::round_to_half(threshold);
  }
  if (!ranks_logits()) return threshold;
  if (threshold <= 0) return -infinity;
  if (threshold >= 1) return infinity;
  return static_cast<float>(std::log(threshold / (1.0 - threshold)));
}

float Image::probability(const HostTensor& view, const Dims& index) const {
  const float value = dequantized(view, index, options_.score_quantization);
  return options_.logits && !ranks_logits() ? sigmoid(value) : value;
}

Candidate Image::pair(std::int32_t box, std::int32_t row) const {
  const bool has_rows = inputs_.scores.shape.size() == 3;
  float score = probability(inputs_.scores, has_rows ? Dims{image_, row, box} : Dims{image_, box});
  if (inputs_.objectness) score = probability(*inputs_.objectness, {image_, box}) * score;
  const std::int64_t id = inputs_.classes ? integer_at(*inputs_.classes, {image_, box}) : row;
  return {image_, box, static_cast<std::int32_t>(id), score};
}

Candidate Image::first_pair() const {
  const bool skips_class =
      options_.background_class == 0 && class_count_ > 1 && !rules_.filler_from_first_box;
  return pair(first_box_, skips_class ? 1 : 0);
}

Candidates Image::candidates() const {
  const float threshold = score_threshold();
  const auto passes = [&](const Candidate& candidate) {
    const auto clears = [&](float least) {
      return rules_.score_at_least ? candidate.score >= least : candidate.score > least;
    };
    return (!options_.score_threshold || clears(threshold)) &&
           (!inputs_.class_thresholds ||
            clears(float_at(*inputs_.class_thresholds, {candidate.class_id})));
  };
  const auto scores_less = [](const auto& a, const auto& b) { return a.score < b.score; };

  Candidates found;
  Candidates of_box;
  for (std::int32_t box = first_box_; box < end_box_; ++box) {
    of_box.clear();
    for (std::int32_t row = 0; row < class_count_; ++row) {
      const Candidate candidate = pair(box, row);
      if (!std::isnan(candidate.score) && candidate.class_id != options_.background_class) {
        of_box.push_back(candidate);
      }
    }
    if (options_.best_class_only && !of_box.empty()) {
      of_box = {*std::max_element(of_box.begin(), of_box.end(), scores_less)};
    }
    std::copy_if(of_box.begin(), of_box.end(), std::back_inserter(found), passes);
  }
  return found;
}

// Boxes

float Image::box_value(const Candidate& candidate, std::int64_t value) const {
  const bool per_class = inputs_.boxes.shape.size() == 4;
  return dequantized(inputs_.boxes,
                     per_class ? Dims{image_, candidate.index, candidate.class_id, value}
                               : Dims{image_, candidate.index, value},
                     options_.box_quantization);
}

Box Image::stored_box(const Candidate& candidate) const {
  return {box_value(candidate, 0), box_value(candidate, 1), box_value(candidate, 2),
          box_value(candidate, 3)};
}

Box Image::decoded_box(const Candidate& candidate) const {
  const AnchorCoding& coding = options_.anchor_coding;
  const HostTensor anchors =
      inputs_.anchors->shape.size() == 3 ? inputs_.anchors->select(0, image_) : *inputs_.anchors;
  Box anchor;
  Box delta = stored_box(candidate);
  for (int i = 0; i < 4; ++i) {
    anchor[i] = float_at(anchors, {candidate.index, i});
    delta[i] *= coding.variances[i];
  }
  if (options_.box_format == BoxFormat::corner) {
    const auto [x1, y1, x2, y2] = to_corners(anchor, coding.anchor_format);
    return {x1 + delta[0], y1 + delta[1], x2 + delta[2], y2 + delta[3]};
  }
  const auto [x, y, width, height] = anchor_in_centre_form(anchor, coding.anchor_format);
  return {delta[0] * width + x, delta[1] * height + y,
          std::exp(std::min(delta[2], coding.max_log_scale)) * width,
          std::exp(std::min(delta[3], coding.max_log_scale)) * height};
}

Box Image::corners(const Candidate& candidate) const {
  Box box = to_corners(inputs_.anchors ? decoded_box(candidate) : stored_box(candidate),
                       options_.box_format);
  for (int i = 0; inputs_.image_sizes && i < 4; ++i) {
    box[i] = clipped(box[i], float_at(*inputs_.image_sizes, {image_, i % 2}));
  }
  return box;
}

void Image::add_shapes(Candidates& candidates, bool offset) const {
  if (options_.box_format == BoxFormat::rotated) {
    for (Candidate& candidate : candidates) {
      const Box box = stored_box(candidate);
      candidate.shape = {box, box_value(candidate, 4), 0, is_empty(box[2], box[3])};
    }
    return;
  }

  const bool reorder = options_.box_format == BoxFormat::corner && rules_.reorder_corners;
  float largest = -infinity;
  for (Candidate& candidate : candidates) {
    Box& box = candidate.shape.values = corners(candidate);
    if (reorder && box[0] > box[2]) std::swap(box[0], box[2]);
    if (reorder && box[1] > box[3]) std::swap(box[1], box[3]);
    for (const float value : box) largest = std::max(largest, value);
  }

  const float pixel = options_.plus_one ? 1 : 0;
  const bool area_from_size = rules_.area_from_size && options_.box_format == BoxFormat::center &&
                              !inputs_.anchors && !inputs_.image_sizes && !options_.plus_one;
  for (Candidate& candidate : candidates) {
    Shape& shape = candidate.shape;
    if (offset) {
      for (float& value : shape.values) {
        value += static_cast<float>(candidate.class_id) * (largest + 1);
      }
    }
    const float width = (shape.values[2] - shape.values[0]) + pixel;
    const float height = (shape.values[3] - shape.values[1]) + pixel;
    shape.empty = is_empty(width, height);
    shape.area =
        area_from_size ? box_value(candidate, 2) * box_value(candidate, 3) : width * height;
  }
}

// Output

Box Image::output_box(const Candidate& candidate) const {
  const BoxFormat format =
      options_.output_format.value_or(inputs_.anchors ? BoxFormat::corner : options_.box_format);
  const bool changes = inputs_.anchors || is_quantized(inputs_.boxes) || inputs_.image_sizes ||
                       inputs_.letterbox || rules_.clip_to_unit || format != options_.box_format;
  if (!changes || format == BoxFormat::rotated) return stored_box(candidate);

  Box box = corners(candidate);
  for (int i = 0; i < 4; ++i) {
    if (inputs_.letterbox) {
      const auto entry = [&](int at) { return float_at(*inputs_.letterbox, {image_, at + i % 2}); };
      box[i] = clipped((box[i] - entry(2)) / entry(0), entry(4));
    }
    if (rules_.clip_to_unit) box[i] = clipped(box[i], 1);
  }
  return from_corners(box, format);
}

Detection Image::detection(const Candidate& candidate) const {
  return {image_,
          candidate.index,
          candidate.class_id,
          ranks_logits() ? sigmoid(candidate.score) : candidate.score,
          output_box(candidate),
          options_.box_format == BoxFormat::rotated ? box_value(candidate, 4) : 0};
}

}  // namespace cldet::reference
