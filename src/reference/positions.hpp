// Visiting and filling an output, element by element in C order.
#pragma once

#include <cstdint>

#include "cldet/reference/output.hpp"

namespace cldet::reference {

Output zeros(Type type, const Dims& shape);

/// Calls `visit(index, position)`, where `index` counts from 0.
template <class Visit>
void for_each_position(const Dims& shape, const Visit& visit) {
  Dims position;
  for (const std::int64_t size : shape) {
    if (size == 0) return;
    position.push_back(0);
  }
  for (std::size_t index = 0;; ++index) {
    visit(index, position);
    std::size_t axis = shape.size();
    while (axis > 0 && ++position[axis - 1] == shape[axis - 1]) position[--axis] = 0;
    if (axis == 0) return;
  }
}

/// The element that NumPy's broadcasting puts at `position` of a larger shape.
float broadcast_at(const HostTensor& view, const Dims& position);

/// Rounds to the nearest, halves to even. Integers saturate, and take NaN as 0.
void store(Output& output, std::size_t index, float value);

}  // namespace cldet::reference
