#pragma once

#include <cstdint>
#include <random>

#include "support/array.hpp"

namespace cldet::support {

/// Seeded numbers that are the same with every standard library, as its distributions' are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// In [low, high).
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }

  /// In [0, count).
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(count));
  }

  /// Uniform elements, rounded to the type.
  Array array(Type type, const Dims& shape, double low = 0, double high = 1) {
    Array result(type, shape);
    for (std::int64_t i = 0, count = result.size(); i < count; ++i) {
      result.set(i, uniform(low, high));
    }
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cldet::support
