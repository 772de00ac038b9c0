#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/queue.hpp"

namespace cldet::test {

/// Makes buffers that start out dirty, and notices writes outside the views that it handed out.
class Guarded {
 public:
  explicit Guarded(support::Queue& queue, unsigned char dirt = 0xA5) : queue_(queue), dirt_(dirt) {}

  /// A tensor that starts `offset` elements into its buffer, with its elements `step` apart.
  Tensor output(Type type, const Dims& shape, std::int64_t offset = 16, std::int64_t step = 1);

  /// A buffer whose first `bytes` may be written.
  cl_mem scratch(std::size_t bytes);

  /// Waits for the queue. True if all bytes before, between and after the views are untouched.
  [[nodiscard]] bool intact() const;

 private:
  struct Region {
    Tensor whole;  ///< Bytes.
    std::int64_t start, run_bytes, pitch, runs;
  };

  cl_mem add(std::int64_t start, std::int64_t run_bytes, std::int64_t pitch, std::int64_t runs);

  support::Queue& queue_;
  unsigned char dirt_;
  std::vector<Region> regions_;
};

}  // namespace cldet::test
