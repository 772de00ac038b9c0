#include "harness/guarded.hpp"

#include <algorithm>

namespace cldet::test {

constexpr std::int64_t guard_bytes = 256;

Tensor Guarded::output(Type type, const Dims& shape, std::int64_t offset, std::int64_t step) {
  const auto size = static_cast<std::int64_t>(size_of(type));
  const std::int64_t count = support::element_count(shape);
  Tensor tensor(step == 1 ? add(offset * size, count * size, count * size, 1)
                          : add(offset * size, size, step * size, count),
                type, shape);
  tensor.offset = offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) tensor.strides[axis] *= step;
  return tensor;
}

cl_mem Guarded::scratch(std::size_t bytes) {
  return output(Type::u8, {static_cast<std::int64_t>(bytes)}, 0).data;
}

cl_mem Guarded::add(std::int64_t start, std::int64_t run_bytes, std::int64_t pitch,
                    std::int64_t runs) {
  const Tensor whole = queue_.allocate(Type::u8, {start + pitch * runs + guard_bytes});
  queue_.fill(whole.data, dirt_);
  regions_.push_back({whole, start, run_bytes, pitch, runs});
  return whole.data;
}

bool Guarded::intact() const {
  for (const Region& region : regions_) {
    support::Array contents = queue_.download(region.whole);
    auto* bytes = contents.data<unsigned char>();
    for (std::int64_t run = 0; run < region.runs; ++run) {
      std::fill_n(bytes + region.start + run * region.pitch, region.run_bytes, dirt_);
    }
    // Every byte equals the next.
    if (bytes[0] != dirt_ || !std::equal(bytes + 1, bytes + contents.size(), bytes)) return false;
  }
  return true;
}

}  // namespace cldet::test
