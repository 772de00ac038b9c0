#include "reference/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "runtime/half.hpp"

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
    case Type::f16: return convert(runtime::from_half(load<cl_half>(address)));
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
