// Reading the elements of host views.
#pragma once

#include <cstdint>

#include "cldet/tensor.hpp"

namespace cldet::reference {

/// The first byte of the element at `index`, which has an entry for each axis.
const void* address_of(const HostTensor& view, const Dims& index);

/// An element of any type, rounded to FP32.
float float_at(const HostTensor& view, const Dims& index);

/// An element of any type. Floating-point values are truncated and saturated to 32 bits; NaN is 0.
std::int64_t integer_at(const HostTensor& view, const Dims& index);
std::int64_t integer_at(const HostTensor& view, std::int64_t row, std::int64_t column);

}  // namespace cldet::reference
