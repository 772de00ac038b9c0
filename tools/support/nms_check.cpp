#include "support/nms_check.hpp"

#include <array>
#include <vector>

#include "support/compare.hpp"

namespace cldet::support {
namespace {

struct Slot {
  Detection detection;
  bool is_padding;
  std::size_t number;  ///< Among the detections, followed by the images' padding.
};

/// The contents of all B x K slots. Empty if the detections do not fit.
std::vector<Slot> lay_out(const reference::NmsResult& result, std::int64_t slots_per_image,
                          BatchLayout layout) {
  std::vector<Slot> slots;
  std::size_t number = result.detections.size();
  for (const Detection& padding : result.padding) {
    slots.insert(slots.end(), slots_per_image, {padding, true, number++});
  }
  std::vector<std::int64_t> used(result.padding.size());
  number = 0;
  for (const Detection& detection : result.detections) {
    const std::int64_t rank = used[detection.image]++;
    if (rank >= slots_per_image) return {};
    const bool blocks = layout == BatchLayout::blocks;
    slots[blocks ? detection.image * slots_per_image + rank : number] = {detection, false, number};
    ++number;
  }
  return slots;
}

/// The elements in each slot of a [B,K,...] output.
std::int64_t width_of(const Array& output) {
  std::int64_t width = 1;
  for (std::size_t axis = 2; axis < output.shape().size(); ++axis) width *= output.shape()[axis];
  return width;
}

/// Keeps the first difference among the outputs that it is shown.
class Comparison {
 public:
  Comparison(const reference::NmsResult& result, BatchLayout layout)
      : result_(result), layout_(layout) {}

  /// `got` is [B,K,...]; `value(slot, column)` gives each element.
  template <class Value>
  void slots(const char* name, const std::optional<Array>& got, Value value, double tolerance = 0) {
    if (!got || !difference.empty()) return;
    const std::int64_t width = width_of(*got);
    const std::vector<Slot> slots = lay_out(result_, got->shape()[1], layout_);
    if (static_cast<std::int64_t>(slots.size()) * width != got->size() ||
        (slots.empty() && !result_.detections.empty())) {
      difference = name + (": expected a slot for each detection, got " + to_string(got->shape()));
      return;
    }
    elements(
        name, got, [&](std::int64_t i) { return value(slots[i / width], i % width); }, tolerance);
  }

  /// `values` holds a row for each `Slot::number`.
  void rows(const char* name, const std::optional<Array>& got, const std::vector<float>& values,
            double tolerance) {
    if (!got) return;
    const std::size_t width = width_of(*got);
    expect_size(name, values.size(), (result_.detections.size() + result_.padding.size()) * width);
    const auto value = [&](const Slot& slot, std::int64_t column) {
      return values[slot.number * width + column];
    };
    slots(name, got, value, tolerance);
  }

  void expect_size(const char* name, std::size_t expected, std::size_t got) {
    if (expected == got || !difference.empty()) return;
    difference =
        name + (": expected " + std::to_string(expected) + " values, got " + std::to_string(got));
  }

  template <class Value>
  void elements(const char* name, const std::optional<Array>& got, Value value,
                double tolerance = 0) {
    if (!got || !difference.empty()) return;
    Array expected(got->type(), got->shape());
    for (std::int64_t i = 0, count = expected.size(); i < count; ++i) expected.set(i, value(i));
    const std::string found = first_difference(*got, expected, tolerance);
    if (!found.empty()) difference = name + (' ' + found);
  }

  std::string difference;

 private:
  const reference::NmsResult& result_;
  BatchLayout layout_;
};

}  // namespace

std::string first_difference(const NmsArrays& got, const HostNmsInputs& inputs,
                             const NmsOptions& options, double tolerance) {
  return first_difference(got, reference::nms(inputs, options), inputs, options, tolerance);
}

std::string first_difference(const NmsArrays& got, const reference::NmsResult& expected,
                             const HostNmsInputs& inputs, const NmsOptions& options,
                             double tolerance) {
  std::vector<double> counts(expected.padding.size());
  for (const Detection& detection : expected.detections) ++counts[detection.image];

  const auto count = [&](std::int64_t i) {
    return counts.at(i / (got.count->size() / got.count->shape()[0]));
  };
  const auto total = [&](std::int64_t) { return static_cast<double>(expected.detections.size()); };
  const auto index = [](const Slot& slot, std::int64_t) { return slot.detection.index; };
  const auto class_id = [](const Slot& slot, std::int64_t) { return slot.detection.class_id; };
  const auto score = [](const Slot& slot, std::int64_t) { return slot.detection.score; };
  const auto box = [](const Slot& slot, std::int64_t column) {
    return column < 4 ? slot.detection.box[column] : slot.detection.angle;
  };
  const auto row = [](const Slot& slot, std::int64_t column) {
    return std::array{slot.detection.image, slot.detection.class_id, slot.detection.index}[column];
  };
  const auto record = [&](const Slot& slot, std::int64_t column) -> double {
    const Detection& detection = slot.detection;
    const bool constant =
        slot.is_padding && (options.padding != Padding::min_score || detection.image < 0);
    if (constant) return detection.score;
    const HostTensor& records = inputs.records.value();
    // Tiles number their boxes through.
    const std::int64_t boxes = records.shape[1];
    return value_at(records,
                    {detection.image + detection.index / boxes, detection.index % boxes, column});
  };

  Comparison compare(expected, options.batch_layout);
  compare.elements("count", got.count, count);
  compare.elements("batch_count", got.batch_count, total);
  compare.slots("indices", got.indices, index);
  compare.slots("classes", got.classes, class_id);
  compare.slots("scores", got.scores, score, tolerance);
  compare.slots("boxes", got.boxes, box, tolerance);
  compare.slots("rows", got.rows, row);
  compare.slots("records", got.records, record);
  compare.rows("keypoints", got.keypoints, expected.keypoints, tolerance);
  compare.rows("network_boxes", got.network_boxes, expected.network_boxes, tolerance);
  if (got.owners) compare.expect_size("owners", expected.owners.size(), got.owners->size());
  compare.elements("owners", got.owners, [&](std::int64_t i) { return expected.owners[i]; });
  return compare.difference;
}

}  // namespace cldet::support
