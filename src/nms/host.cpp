#include <algorithm>
#include <vector>

#include "cldet/nms.hpp"
#include "nms/each_input.hpp"
#include "nms/validate.hpp"
#include "runtime/check.hpp"
#include "runtime/memory.hpp"
#include "runtime/views.hpp"

namespace cldet {
namespace {

using runtime::check;

std::int64_t bytes_of(Type type, std::int64_t elements) {
  return elements * static_cast<std::int64_t>(size_of(type));
}

/// Device memory for one call.
class Buffers {
 public:
  explicit Buffers(const Device& device) : device_(device) {}

  Tensor allocate(const char* name, Type type, const Dims& shape) {
    return {keep(name, bytes_of(type, runtime::element_count(shape)), nullptr), type, shape};
  }

  /// Copies the view's own span, so that views of one large array stay cheap.
  std::optional<Tensor> upload(const engine::NamedView<const void*>& input) {
    if (input.view == nullptr) return std::nullopt;
    const HostTensor& host = *input.view;
    runtime::check_memory(input.name, host);
    Tensor tensor(nullptr, host.type, host.shape, host.strides);
    if (const std::int64_t elements = runtime::extent(tensor); elements != 0) {
      tensor.data = keep(input.name, bytes_of(host.type, elements),
                         static_cast<const char*>(host.data) + bytes_of(host.type, host.offset));
    }
    return tensor;
  }

 private:
  cl_mem keep(const char* name, std::int64_t bytes, const void* contents) {
    return buffers_.emplace_back(runtime::allocate(device_, name, bytes, contents))();
  }

  const Device& device_;
  std::vector<cl::Buffer> buffers_;
};

template <class Value>
std::vector<Value> read_leading(const cl::CommandQueue& queue, cl_mem buffer, std::int64_t count) {
  std::vector<Value> values(count);
  if (count == 0) return values;
  check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, values.size() * sizeof(Value),
                            values.data(), 0, nullptr, nullptr),
        "read the detections");
  return values;
}

}  // namespace

std::vector<Detection> nms(const Device& device, const HostNmsInputs& inputs,
                           const NmsOptions& options) {
  const engine::Problem problem = engine::check_problem(inputs, options);
  Buffers buffers(device);
  std::array<std::optional<Tensor>, engine::input_count> up;
  const auto views = engine::each_input(inputs);
  std::transform(views.begin(), views.end(), up.begin(),
                 [&](const auto& input) { return buffers.upload(input); });
  const NmsInputs tensors{*up[0], *up[1], up[2], up[3], up[4], up[5], up[6], up[7], up[8], up[9]};

  // Without gaps between the images, only the detections need to be read.
  NmsOptions packed = options;
  if (packed.batch_layout == BatchLayout::blocks) packed.batch_layout = BatchLayout::packed;
  packed.max_total = std::min(problem.slots, problem.classes * problem.boxes);
  NmsPlan plan(device, tensors, packed);
  const std::int64_t slots = plan.slots();
  const std::int64_t values = engine::box_values(options);
  NmsOutputs outputs;
  outputs.batch_count = buffers.allocate("batch_count", Type::i32, {});
  outputs.rows = buffers.allocate("rows", Type::i32, {problem.images, slots, 3});
  outputs.scores = buffers.allocate("scores", Type::f32, {problem.images, slots});
  outputs.boxes = buffers.allocate("boxes", Type::f32, {problem.images, slots, values});

  const cl::CommandQueue queue = runtime::make_queue(device);
  plan.enqueue(queue(), tensors, outputs);

  const std::int64_t total = read_leading<std::int32_t>(queue, outputs.batch_count->data, 1)[0];
  const auto rows = read_leading<std::int32_t>(queue, outputs.rows->data, 3 * total);
  const auto scores = read_leading<float>(queue, outputs.scores->data, total);
  const auto boxes = read_leading<float>(queue, outputs.boxes->data, values * total);
  std::vector<Detection> detections;
  for (std::int64_t i = 0; i < total; ++i) {
    const float* box = &boxes[values * i];
    detections.push_back({rows[3 * i],
                          rows[3 * i + 2],
                          rows[3 * i + 1],
                          scores[i],
                          {box[0], box[1], box[2], box[3]},
                          values == 5 ? box[4] : 0});
  }
  return detections;
}

}  // namespace cldet
