#pragma once

#include <cstddef>
#include <vector>

#include "cldet/tensor.hpp"

namespace cldet::reference {

/// A tensor that a reference has computed, densely packed in C order.
struct Output {
  Type type = Type::f32;
  Dims shape;
  std::vector<std::byte> bytes;

  [[nodiscard]] HostTensor view() const { return {bytes.data(), type, shape}; }
};

}  // namespace cldet::reference
