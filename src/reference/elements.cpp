#include "reference/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace cldet::reference {
namespace {

template <class Value>
Value load(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof(Value));
  return value;
}

template <class Convert>
auto read(const HostTensor& view, const Dims& index, Convert convert) {
  const void* address = address_of(view, index);
  // clang-format off
  switch (view.type) {
    case Type::f16: return convert(half_to_float(load<std::uint16_t>(address)));
    case Type::f32: return convert(load<float>(address));
    case Type::f64: return convert(load<double>(address));
    case Type::i8:  return convert(load<std::int8_t>(address));
    case Type::u8:  return convert(load<std::uint8_t>(address));
    case Type::i16: return convert(load<std::int16_t>(address));
    case Type::u16: return convert(load<std::uint16_t>(address));
    case Type::i32: return convert(load<std::int32_t>(address));
    case Type::u32: return convert(load<std::uint32_t>(address));
    case Type::i64: return convert(load<std::int64_t>(address));
    case Type::u64: break;
  }
  // clang-format on
  return convert(load<std::uint64_t>(address));
}

}  // namespace

float half_to_float(std::uint16_t bits) {
  const std::uint32_t exponent = (bits >> 10) & 0x1FU;
  const std::uint32_t fraction = bits & 0x3FFU;
  const bool negative = (bits & 0x8000U) != 0;
  if (exponent == 0) return static_cast<float>(fraction) * (negative ? -0x1p-24F : 0x1p-24F);
  const std::uint32_t wide_exponent = exponent == 0x1F ? 0xFF : exponent + 127 - 15;
  const std::uint32_t wide = (negative ? 0x80000000U : 0) | wide_exponent << 23 | fraction << 13;
  return load<float>(&wide);
}

std::uint16_t float_to_half(float value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const float magnitude = std::abs(value);
  if (std::isnan(value)) return static_cast<std::uint16_t>(sign | 0x7E00);
  if (magnitude >= 65520) return static_cast<std::uint16_t>(sign | 0x7C00);
  // Each binade holds 1024 steps, and the subnormals share the step of the lowest.
  const int binade = std::ilogb(std::max(magnitude, 0x1p-14F));
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - binade)));
  return static_cast<std::uint16_t>(sign | ((binade + 14) * 1024 + steps));
}

const void* address_of(const HostTensor& view, const Dims& index) {
  std::int64_t element = view.offset;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    element += index[axis] * view.strides[axis];
  }
  return static_cast<const char*>(view.data) + element * size_of(view.type);
}

float float_at(const HostTensor& view, const Dims& index) {
  return read(view, index, [](auto value) { return static_cast<float>(value); });
}

std::int64_t integer_at(const HostTensor& view, const Dims& index) {
  return read(view, index, [](auto value) -> std::int64_t {
    if constexpr (std::is_floating_point_v<decltype(value)>) {
      using Limits = std::numeric_limits<std::int32_t>;
      if (std::isnan(value)) return 0;
      return static_cast<std::int64_t>(std::clamp<double>(value, Limits::min(), Limits::max()));
    } else {
      return static_cast<std::int64_t>(value);
    }
  });
}

}  // namespace cldet::reference
