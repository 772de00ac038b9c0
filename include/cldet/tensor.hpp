#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "cldet/export.hpp"
#include "cldet/opencl.hpp"

namespace cldet {

/// Element types. Each operation states which it takes.
enum class Type { f16, f32, f64, i8, u8, i16, u16, i32, u32, i64, u64 };

/// Bytes in one element.
CLDET_API std::size_t size_of(Type type);

/// The enumerator's name, such as "f16".
CLDET_API std::string to_string(Type type);

/// A shape or its strides: up to eight numbers, held without allocation.
class CLDET_API Dims {
 public:
  static constexpr std::size_t max_rank = 8;

  Dims() = default;
  Dims(std::initializer_list<std::int64_t> values);

  /// Throws past `max_rank`.
  void push_back(std::int64_t value);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const std::int64_t* begin() const { return values_.data(); }
  [[nodiscard]] const std::int64_t* end() const { return values_.data() + size_; }
  std::int64_t operator[](std::size_t axis) const { return values_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return values_[axis]; }
  bool operator==(const Dims& other) const {
    return size_ == other.size_ && values_ == other.values_;
  }
  bool operator!=(const Dims& other) const { return !(*this == other); }

 private:
  std::array<std::int64_t, max_rank> values_{};
  std::size_t size_ = 0;
};

/// Such as "[1,8400,4]".
CLDET_API std::string to_string(const Dims& dims);

/// A strided view of memory that it does not own. Element (i, j, ...) lies
/// `offset + i * strides[0] + j * strides[1] + ...` elements from the start of `data`.
/// Strides are never negative; 0 repeats an input along an axis.
template <class Memory>
struct CLDET_API View {
  Memory data = nullptr;
  Type type = Type::f32;
  Dims shape;
  Dims strides;
  std::int64_t offset = 0;

  View() = default;

  /// Densely packed in C order.
  View(Memory memory, Type element, const Dims& sizes);

  View(Memory memory, Type element, const Dims& sizes, const Dims& steps, std::int64_t start = 0)
      : data(memory), type(element), shape(sizes), strides(steps), offset(start) {}

  /// `count` entries of `axis`, from `start` on.
  [[nodiscard]] View slice(std::size_t axis, std::int64_t start, std::int64_t count) const;

  /// One entry of `axis`, which disappears.
  [[nodiscard]] View select(std::size_t axis, std::int64_t index) const;

  /// Two axes swapped.
  [[nodiscard]] View transpose(std::size_t first, std::size_t second) const;

  /// A new axis at position `axis`, along which the view repeats `count` times.
  [[nodiscard]] View expand(std::size_t axis, std::int64_t count = 1) const;
};

/// A view of an OpenCL buffer. Plans read only its type, shape and strides, so `data` may be null
/// when planning, and whenever the view has no elements.
using Tensor = View<cl_mem>;

/// A view of host memory.
using HostTensor = View<const void*>;

extern template struct CLDET_API View<cl_mem>;
extern template struct CLDET_API View<const void*>;

}  // namespace cldet
