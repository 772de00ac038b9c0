#include "nms/head_sample.hpp"

#include <algorithm>

#include "reference/elements.hpp"
#include "runtime/views.hpp"

namespace cldet::engine {
namespace {

constexpr std::int64_t leading_rows = 8;  // Where a list of final detections has its best.
constexpr std::int64_t most_rows = 256;
constexpr std::int64_t usual_values = 8192;
constexpr std::int64_t most_channels = 1 << 17;

/// Tensors are sampled as [B,H,W,boxes of a cell,channels].
constexpr std::size_t channel_axis = 4;

HostTensor as_cells(const HostTensor& rows) {
  return rows.expand(1).expand(3);
}

std::optional<HostTensor> as_cells(const HostTensor& tensor, const Model& model) {
  if (tensor.shape.size() == 3) return as_cells(model.boxes_last ? tensor.transpose(1, 2) : tensor);
  if (tensor.shape.size() != 4 || model.boxes_per_cell < 1) return std::nullopt;
  const HostTensor last = model.channels_last ? tensor : tensor.transpose(1, 2).transpose(2, 3);
  HostTensor cells = last.expand(3, model.boxes_per_cell);
  cells.shape[channel_axis] /= model.boxes_per_cell;
  cells.strides[3] = cells.shape[channel_axis] * cells.strides[channel_axis];
  return cells;
}

/// Box `number`, counted over the whole batch.
Dims position_of(std::int64_t number, const Dims& shape) {
  Dims position{0, 0, 0, 0, 0};
  for (std::size_t axis = channel_axis; axis-- > 0;) {
    position[axis] = number % shape[axis];
    number /= shape[axis];
  }
  return position;
}

void add_rows(SampledValues& sample, const HostTensor& cells, Quantization quantization) {
  const std::int64_t channels = cells.shape[channel_axis];
  const bool fits = sample.values.empty() || sample.channels == channels;
  if (!fits || channels > most_channels || runtime::element_count(cells.shape) == 0) return;
  if (size_of(cells.type) == 1) {
    sample.step = std::max(sample.step, quantization.scale);
  } else {
    quantization = {};
  }
  sample.channels = channels;
  const std::int64_t boxes = runtime::element_count(cells.shape) / channels;
  const std::int64_t rows =
      std::min(boxes, std::clamp(usual_values / channels, 2 * leading_rows, most_rows));
  const std::int64_t gap = std::max<std::int64_t>(boxes / rows, 1);
  for (std::int64_t row = 0; row < rows; ++row) {
    // The shift keeps a gap that divides the grid's width from sampling one column of cells.
    Dims position = position_of(row < leading_rows ? row : row * gap + row * 7 % gap, cells.shape);
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      position[channel_axis] = channel;
      const float stored = reference::float_at(cells, position);
      sample.values.push_back((stored - static_cast<float>(quantization.zero_point)) *
                              quantization.scale);
    }
  }
}

void check_readable(const char* name, const HostTensor& view) {
  runtime::check_layout(name, view);
  runtime::check_memory(name, view);
}

void add_all_parts(HeadSample& sample, const HostTensor& cells, Quantization quantization) {
  const Model& model = sample.model;
  const std::int64_t box_channels = std::int64_t{4} * model.bins;
  const std::int64_t first_class = box_channels + (model.has_objectness ? 1 : 0);
  const std::int64_t after_classes = std::int64_t{model.keypoint_count} * model.keypoint_values +
                                     model.extra_channels + (model.rotated ? 1 : 0);
  const std::int64_t classes = cells.shape[channel_axis] - first_class - after_classes;
  if (box_channels < 4 || after_classes < 0 || classes < 1) return;
  add_rows(sample.boxes, cells.slice(channel_axis, 0, box_channels), quantization);
  if (model.has_objectness) {
    add_rows(sample.objectness, cells.slice(channel_axis, box_channels, 1), quantization);
  }
  add_rows(sample.scores, cells.slice(channel_axis, first_class, classes), quantization);
}

void add_head(HeadSample& sample, const HostHead& head) {
  sample.model = head.model;
  for (const auto& [view, part, quantization] : head.tensors) {
    check_readable("head", view);
    const std::optional<HostTensor> cells = as_cells(view, head.model);
    if (!cells) continue;
    if (part == HeadPart::head) add_all_parts(sample, *cells, quantization);
    if (part == HeadPart::boxes) add_rows(sample.boxes, *cells, quantization);
    if (part == HeadPart::objectness) add_rows(sample.objectness, *cells, quantization);
    if (part == HeadPart::scores) add_rows(sample.scores, *cells, quantization);
    if (head.tensors.size() == 1 && view.shape.size() == 3) {
      sample.boxes_in_one_tensor = cells->shape[2];
    }
  }
}

void add_views(HeadSample& sample, const HostNmsInputs& inputs, const NmsOptions& options) {
  check_readable("boxes", inputs.boxes);
  check_readable("scores", inputs.scores);
  const HostTensor scores =
      inputs.scores.shape.size() == 2 ? inputs.scores.expand(1) : inputs.scores;
  if (scores.shape.size() != 3) return;
  add_rows(sample.scores, as_cells(scores.transpose(1, 2)), options.score_quantization);
  if (inputs.objectness && inputs.objectness->shape.size() == 2) {
    check_readable("objectness", *inputs.objectness);
    add_rows(sample.objectness, as_cells(inputs.objectness->expand(2)), options.score_quantization);
  }
  // Only the views of `head_inputs` say anything about how their boxes were exported.
  if (inputs.boxes.data == scores.data && inputs.boxes.shape.size() == 3 && !inputs.anchors &&
      options.box_format == BoxFormat::center) {
    add_rows(sample.boxes, as_cells(inputs.boxes), options.box_quantization);
    sample.boxes_in_one_tensor = scores.shape[2];
  }
}

}  // namespace

HeadSample sample_head(const HostNmsInputs& inputs, const NmsOptions& options) {
  HeadSample sample;
  if (inputs.head) {
    add_head(sample, *inputs.head);
  } else {
    add_views(sample, inputs, options);
  }
  if (options.logits) sample.model.score_coding = ScoreCoding::logits;
  return sample;
}

}  // namespace cldet::engine
