#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "cldet/nms.hpp"

namespace cldet::engine {

inline constexpr std::size_t input_count = 10;

template <class Memory>
const View<Memory>* if_present(const std::optional<View<Memory>>& view) {
  return view ? &*view : nullptr;
}

/// Which stages read an input.
enum InputRole : std::uint8_t {
  holds_ids = 1,
  holds_geometry = 2,
  holds_scoring = 4,
  holds_output = 8
};

template <class Memory>
struct NamedView {
  const char* name;
  const View<Memory>* view;  ///< Null if absent.
  InputRole role;
};

/// In the order of the struct's fields, which is also that of the kernels' arguments.
template <class Memory>
std::array<NamedView<Memory>, input_count> each_input(const NmsViews<Memory>& inputs) {
  return {{{"boxes", &inputs.boxes, holds_geometry},
           {"scores", &inputs.scores, holds_scoring},
           {"classes", if_present(inputs.classes), holds_ids},
           {"valid_boxes", if_present(inputs.valid_boxes), holds_scoring},
           {"class_thresholds", if_present(inputs.class_thresholds), holds_scoring},
           {"objectness", if_present(inputs.objectness), holds_scoring},
           {"anchors", if_present(inputs.anchors), holds_geometry},
           {"image_sizes", if_present(inputs.image_sizes), holds_geometry},
           {"letterbox", if_present(inputs.letterbox), holds_output},
           {"records", if_present(inputs.records), holds_output}}};
}

}  // namespace cldet::engine
