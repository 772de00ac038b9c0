// What the memory-bound workloads share.
#pragma once

#include <cstdint>

#include "harness.hpp"
#include "support/array.hpp"

namespace cldet::bench {

/// `pattern` over and over. Far quicker than a random number for each element.
support::Array repeated(const support::Array& pattern, const Dims& shape);

/// A prime length for patterns, so that no row or image repeats another.
inline constexpr std::int64_t pattern_length = 1000003;

/// The driver's buffer copy, reading and writing `traffic` bytes in all.
Run device_copy(support::Queue& queue, std::int64_t traffic);

}  // namespace cldet::bench
