#include "support/nms_buffers.hpp"

#include <algorithm>
#include <map>

namespace cldet::support {
namespace {

/// Calls `action(host view, device view)` for each input that is present.
template <class Action>
void for_each_input(const HostNmsInputs& host, NmsInputs& device, Action action) {
  const auto if_present = [&](const std::optional<HostTensor>& from, std::optional<Tensor>& to) {
    if (from) action(*from, to.emplace());
  };
  // Beside a head these two are left as they were made, without axes or memory.
  if (!host.head || host.boxes.data != nullptr) action(host.boxes, device.boxes);
  if (!host.head || host.scores.data != nullptr) action(host.scores, device.scores);
  if_present(host.classes, device.classes);
  if_present(host.valid_boxes, device.valid_boxes);
  if_present(host.class_thresholds, device.class_thresholds);
  if_present(host.objectness, device.objectness);
  if_present(host.anchors, device.anchors);
  if_present(host.image_sizes, device.image_sizes);
  if_present(host.letterbox, device.letterbox);
  if_present(host.records, device.records);
  if_present(host.keypoints, device.keypoints);
  if_present(host.tiles, device.tiles);
  if (!host.head) return;
  device.head = Head{host.head->model, {}, host.head->allowed_classes};
  for (const auto& [view, part, quantization] : host.head->tensors) {
    device.head->tensors.push_back({{}, part, quantization});
    action(view, device.head->tensors.back().view);
  }
}

Type output_type(const Tensor& input) {
  return input.type == Type::f16 ? Type::f16 : Type::f32;
}

}  // namespace

NmsInputs upload(Queue& queue, const HostNmsInputs& host) {
  struct Shared {
    std::int64_t bytes = 0;
    cl_mem buffer = nullptr;
  };
  std::map<const void*, Shared> memories;
  NmsInputs device;
  for_each_input(host, device, [&](const HostTensor& from, Tensor& /*to*/) {
    std::int64_t& bytes = memories[from.data].bytes;
    bytes = std::max(bytes, static_cast<std::int64_t>(bytes_spanned(from)));
  });
  for (auto& [data, shared] : memories) {
    shared.buffer = queue.upload(HostTensor(data, Type::u8, {shared.bytes})).data;
  }
  for_each_input(host, device, [&](const HostTensor& from, Tensor& to) {
    to = {memories[from.data].buffer, from.type, from.shape, from.strides, from.offset};
  });
  return device;
}

NmsOutputs allocate_outputs(Queue& queue, const NmsInputs& inputs, std::int64_t slots) {
  const auto allocate = [&](Type type, const Dims& shape) { return queue.allocate(type, shape); };
  return allocate_outputs(allocate, inputs, slots);
}

NmsOutputs allocate_outputs(const std::function<Tensor(Type, const Dims&)>& allocate,
                            const NmsInputs& inputs, std::int64_t slots) {
  const std::int64_t images = inputs.scores.shape[0];
  const std::int64_t box_values = inputs.boxes.shape[inputs.boxes.shape.size() - 1];
  NmsOutputs outputs;
  outputs.count = allocate(Type::i32, {images});
  outputs.indices = allocate(Type::i32, {images, slots});
  outputs.classes = allocate(Type::i32, {images, slots});
  outputs.scores = allocate(output_type(inputs.scores), {images, slots});
  outputs.boxes = allocate(output_type(inputs.boxes), {images, slots, box_values});
  outputs.rows = allocate(Type::i64, {images, slots, 3});
  outputs.batch_count = allocate(Type::i32, {1});
  if (const auto& records = inputs.records) {
    outputs.records = allocate(records->type, {images, slots, records->shape[2]});
  }
  return outputs;
}

NmsArrays download(const Queue& queue, const NmsOutputs& outputs) {
  const auto fetch = [&](const std::optional<Tensor>& tensor) {
    return tensor ? std::optional(queue.download(*tensor)) : std::nullopt;
  };
  return {fetch(outputs.count),         fetch(outputs.indices), fetch(outputs.classes),
          fetch(outputs.scores),        fetch(outputs.boxes),   fetch(outputs.rows),
          fetch(outputs.batch_count),   fetch(outputs.records), fetch(outputs.keypoints),
          fetch(outputs.network_boxes), fetch(outputs.owners)};
}

}  // namespace cldet::support
