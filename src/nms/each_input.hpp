#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "cldet/nms.hpp"

namespace cldet::engine {

inline constexpr std::size_t input_count = 10;

template <class Memory>
const View<Memory>* if_present(const std::optional<View<Memory>>& view) {
  return view ? &*view : nullptr;
}

template <class Memory>
struct NamedView {
  const char* name;
  const View<Memory>* view;  ///< Null if absent.
};

/// In the order of the struct's fields, which is also that of the kernels' arguments.
template <class Memory>
std::array<NamedView<Memory>, input_count> each_input(const NmsViews<Memory>& inputs) {
  return {{{"boxes", &inputs.boxes},
           {"scores", &inputs.scores},
           {"classes", if_present(inputs.classes)},
           {"valid_boxes", if_present(inputs.valid_boxes)},
           {"class_thresholds", if_present(inputs.class_thresholds)},
           {"objectness", if_present(inputs.objectness)},
           {"anchors", if_present(inputs.anchors)},
           {"image_sizes", if_present(inputs.image_sizes)},
           {"letterbox", if_present(inputs.letterbox)},
           {"records", if_present(inputs.records)}}};
}

}  // namespace cldet::engine
