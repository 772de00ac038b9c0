#include "core/broadcast.hpp"

#include <algorithm>

#include "core/check.hpp"
#include "core/handles.hpp"

namespace cldet {

void check_broadcast(const char* name, const Dims& shape, const Dims& target) {
  const auto repeats = [](std::int64_t size, std::int64_t wanted) {
    return size == wanted || size == 1;
  };
  require(shape.size() <= target.size() &&
              std::equal(shape.begin(), shape.end(), target.end() - shape.size(), repeats),
          name, ": expected a shape that broadcasts to ", target, ", got ", shape);
}

Tensor broadcast(const Tensor& view, const Dims& target) {
  const std::size_t missing = target.size() - view.shape.size();
  Dims strides;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    const bool repeats = axis < missing || view.shape[axis - missing] == 1;
    strides.push_back(repeats ? 0 : view.strides[axis - missing]);
  }
  return {view.data, view.type, target, strides, view.offset};
}

bool same_view(const Tensor& a, const Tensor& b) {
  return memory_of(a) == memory_of(b) && a.type == b.type &&
         byte_of(a, a.offset) == byte_of(b, b.offset) && a.shape == b.shape &&
         broadcast(a, a.shape).strides == broadcast(b, b.shape).strides;
}

}  // namespace cldet
