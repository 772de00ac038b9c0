#include "streaming.hpp"

#include <algorithm>

namespace cldet::bench {

using support::Array;

Array repeated(const Array& pattern, const Dims& shape) {
  Array array(pattern.type(), shape);
  const std::size_t total = array.bytes().size();
  const std::size_t period = pattern.bytes().size();
  for (std::size_t at = 0; at < total; at += period) {
    std::copy_n(pattern.data(), std::min(period, total - at), array.data() + at);
  }
  return array;
}

Run device_copy(support::Queue& queue, std::int64_t traffic) {
  const auto bytes = static_cast<std::size_t>(traffic / 2);
  cl_mem from = queue.allocate(bytes);
  cl_mem to = queue.allocate(bytes);
  queue.fill(from, 1);
  return {[=](cl_command_queue target, const EnqueueOptions&) {
            support::check(clEnqueueCopyBuffer(target, from, to, 0, 0, bytes, 0, nullptr, nullptr),
                           "clEnqueueCopyBuffer");
          },
          {{"bytes", static_cast<double>(traffic)}}};
}

}  // namespace cldet::bench
