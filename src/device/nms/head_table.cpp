#include "device/nms/head_table.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "device/runtime/memory.hpp"
#include "spec/model.hpp"

namespace cldet::engine {
namespace {

Level level_of(const Source& source, std::size_t number) {
  const Model& model = *source.model;
  const LevelLayout& layout = source.levels.at(number);
  Level level{{view_of(layout.boxes), view_of(layout.scores), view_of(layout.objectness),
               view_of(turns_distances(model) ? layout.angles : layout.keypoints),
               view_of(layout.coefficients)},
              narrow(layout.columns),
              1,
              {},
              {},
              model.max_log_scale,
              {}};
  if (number >= model.strides.size()) return level;
  if (!model.pixel_units) level.unit = static_cast<float>(model.strides[number]);
  std::copy_n(spacing_of(model, number).begin(), 2, level.spacing);
  std::copy_n(model.variances.begin(), 4, level.variances);
  float* anchors = level.anchors;
  for (std::int32_t place = 0; has_anchors(model) && place < layout.boxes_per_cell; ++place) {
    anchors = std::copy_n(anchor_of(model, number, place).begin(), 2, anchors);
  }
  return level;
}

bool are_equal(const Level& a, const Level& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): no padding, and equal bits are meant.
  return std::memcmp(&a, &b, sizeof a) == 0;
}

}  // namespace

PartView view_of(const PartLayout& layout) {
  return {static_cast<unsigned short>(layout.tensor),
          static_cast<unsigned short>(layout.type),
          narrow(layout.offset),
          narrow(layout.image_stride),
          narrow(layout.cell_stride),
          narrow(layout.variant_stride),
          narrow(layout.value_stride),
          layout.quantization.scale,
          static_cast<float>(layout.quantization.zero_point)};
}

std::int64_t allowed_table_size(const NmsInputs& inputs) {
  if (!inputs.head || inputs.head->allowed_classes.empty()) return 0;
  const std::vector<std::int32_t>& allowed = inputs.head->allowed_classes;
  return *std::max_element(allowed.begin(), allowed.end()) + 1;
}

HeadTable::HeadTable(const Device& device, const Spec& spec, const NmsInputs& inputs) {
  const Source& source = spec.source;
  for (std::size_t i = 0; i < source.level_count; ++i) planned_.stored.at(i) = level_of(source, i);
  other_.stored = planned_.stored;
  if (source.level_count > 0) {
    for (Levels* levels : {&planned_, &other_}) {
      levels->buffer = runtime::allocate(device, "levels", sizeof levels->stored, &levels->stored);
    }
  }
  const std::int64_t size = allowed_table_size(inputs);
  if (size == 0) return;
  std::vector<cl_uchar> is_allowed(static_cast<std::size_t>(size));
  for (const std::int32_t id : inputs.head->allowed_classes) is_allowed[id] = 1;
  allowed_classes_ = runtime::allocate(device, "allowed_classes", size, is_allowed.data());
}

void HeadTable::update(const Source& source, bool lies_as_planned,
                       const runtime::Kernel& store_level, runtime::Launcher& launcher) {
  is_as_planned_ = !must_store_;
  if (is_as_planned_ && lies_as_planned) return;
  std::array<Level, most_levels> levels;
  for (std::size_t i = 0; i < source.level_count; ++i) {
    levels.at(i) = level_of(source, i);
    is_as_planned_ = is_as_planned_ && are_equal(levels[i], planned_.stored[i]);
  }
  if (is_as_planned_) return;
  is_in_a_graph_ = is_in_a_graph_ || launcher.is_capturing();
  for (std::size_t i = 0; i < source.level_count; ++i) {
    if (!must_store_ && !is_in_a_graph_ && are_equal(levels[i], other_.stored[i])) continue;
    launcher.launch(store_level, {}, other_.buffer.get(), narrow(i), levels[i]);
    other_.stored[i] = levels[i];
  }
  must_store_ = false;
}

}  // namespace cldet::engine
