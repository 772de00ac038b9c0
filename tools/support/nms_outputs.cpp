#include "support/nms_buffers.hpp"

namespace cldet::support {

NmsOutputs allocate_outputs(Queue& queue, const NmsInputs& inputs, const NmsOptions& options,
                            std::optional<std::int64_t> slots) {
  const auto allocate = [&](Type type, const Dims& shape) { return queue.allocate(type, shape); };
  return allocate_outputs(allocate, inputs, options, slots);
}

NmsOutputs allocate_outputs(const std::function<Tensor(Type, const Dims&)>& allocate,
                            const NmsInputs& inputs, const NmsOptions& options,
                            std::optional<std::int64_t> slots) {
  NmsOutputs outputs = nms_output_shapes(inputs, options);
  const auto per_slot = [&](std::optional<Tensor>& output, Type type) {
    if (!output) return;
    output->shape[1] = slots.value_or(output->shape[1]);
    output = allocate(type, output->shape);
  };
  const auto float_type = [](const std::optional<Tensor>& input) {
    return input && input->type == Type::f16 ? Type::f16 : Type::f32;
  };
  for (auto* output : {&outputs.count, &outputs.batch_count, &outputs.owners}) {
    if (*output) *output = allocate(Type::i32, (*output)->shape);
  }
  per_slot(outputs.indices, Type::i32);
  per_slot(outputs.classes, Type::i32);
  per_slot(outputs.scores, float_type(inputs.scores));
  per_slot(outputs.boxes, float_type(inputs.boxes));
  per_slot(outputs.rows, Type::i64);
  per_slot(outputs.records, float_type(inputs.records));
  per_slot(outputs.keypoints, float_type(inputs.keypoints));
  per_slot(outputs.network_boxes, Type::f32);
  return outputs;
}

}  // namespace cldet::support
