#include <algorithm>
#include <vector>

#include "cldet/nms.hpp"
#include "nms/spec/names.hpp"
#include "nms/spec/spec.hpp"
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
  Tensor upload(const char* name, const HostTensor& host) {
    runtime::check_memory(name, host);
    Tensor tensor(nullptr, host.type, host.shape, host.strides);
    if (const std::int64_t elements = runtime::extent(tensor); elements != 0) {
      tensor.data = keep(name, bytes_of(host.type, elements),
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
  const engine::Spec spec = engine::resolve(inputs, options);
  Buffers buffers(device);
  NmsInputs tensors;
  if (inputs.head) {
    Head& head = tensors.head.emplace(Head{inputs.head->model, {}, inputs.head->allowed_classes});
    for (const auto& [view, part, quantization] : inputs.head->tensors) {
      head.tensors.push_back({buffers.upload("head", view), part, quantization});
    }
  } else {
    tensors = {buffers.upload("boxes", inputs.boxes), buffers.upload("scores", inputs.scores)};
  }
  engine::for_each_optional_input(
      [&](const char* name, const auto& from, auto& to) {
        if (from) to = buffers.upload(name, *from);
      },
      inputs, tensors);

  // Without gaps between the images, only the detections need to be read.
  NmsOptions packed = options;
  if (packed.batch_layout == BatchLayout::blocks) packed.batch_layout = BatchLayout::packed;
  packed.max_total = std::min(spec.slots, spec.classes * spec.boxes);
  NmsPlan plan(device, tensors, packed);
  const std::int64_t slots = plan.slots();
  const std::int64_t values = spec.box_values();
  NmsOutputs outputs;
  outputs.batch_count = buffers.allocate("batch_count", Type::i32, {});
  outputs.rows = buffers.allocate("rows", Type::i32, {spec.images, slots, 3});
  outputs.scores = buffers.allocate("scores", Type::f32, {spec.images, slots});
  outputs.boxes = buffers.allocate("boxes", Type::f32, {spec.images, slots, values});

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
