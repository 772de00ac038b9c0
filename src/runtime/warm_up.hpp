#pragma once

#include <cstddef>
#include <vector>

#include "cldet/device.hpp"
#include "cldet/enqueue.hpp"
#include "cldet/tensor.hpp"
#include "runtime/bindings.hpp"

namespace cldet::runtime {

/// The queue and the buffers of a run whose results nobody reads.
class WarmUp {
 public:
  explicit WarmUp(const Device& device);

  /// The same view of a new buffer, full of NaN or of integer zeros: no score passes.
  Tensor blank(Tensor view);

  /// Options with scratch, if the plan takes the caller's.
  EnqueueOptions options(Scratch owner, std::size_t scratch_bytes);

  [[nodiscard]] cl_command_queue queue() const { return queue_(); }
  void finish() const;

 private:
  const Device& device_;
  cl::CommandQueue queue_;
  std::vector<cl::Buffer> buffers_;
};

}  // namespace cldet::runtime
