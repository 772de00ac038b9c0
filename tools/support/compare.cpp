#include "support/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace cldet::support {
namespace {

bool close_enough(double got, double expected, Type type, double tolerance) {
  if (std::isnan(got) && std::isnan(expected)) return true;
  if (tolerance == 0 || !is_float(type) || !std::isfinite(expected)) return false;
  const double half_step = type == Type::f16 ? std::max(std::abs(expected) * 0x1p-10, 0x1p-24) : 0;
  return std::abs(got - expected) <= tolerance * std::max(1.0, std::abs(expected)) + half_step;
}

Dims position_of(std::int64_t index, const Dims& shape) {
  Dims position = shape;
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    position[axis] = index % shape[axis];
  }
  return position;
}

}  // namespace

std::string first_difference(const Array& got, const Array& expected, double tolerance) {
  if (got.type() != expected.type() || got.shape() != expected.shape()) {
    return "expected " + to_string(expected.type()) + to_string(expected.shape()) + ", got " +
           to_string(got.type()) + to_string(got.shape());
  }
  if (got == expected) return {};
  const std::size_t width = size_of(got.type());
  for (std::int64_t i = 0, count = got.size(); i < count; ++i) {
    if (std::memcmp(got.data() + i * width, expected.data() + i * width, width) == 0) continue;
    if (close_enough(got.get(i), expected.get(i), got.type(), tolerance)) continue;
    std::ostringstream text;
    text << std::setprecision(10) << "at " << to_string(position_of(i, got.shape()))
         << ": expected " << expected.get(i) << ", got " << got.get(i);
    return text.str();
  }
  return {};
}

}  // namespace cldet::support
