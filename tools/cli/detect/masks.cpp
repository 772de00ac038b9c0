#include "cldet/head.hpp"
#include "cli/detect/mask_request.hpp"

namespace cldet::cli {

MaskImages MaskRequest::assemble(Command& command, const NmsRun& run) const {
  support::Queue& queue = command.queue();
  const NmsOutputs& kept = run.outputs;
  MaskInputs inputs{queue.upload(prototypes_), mask_coefficients(run.inputs.head.value()),
                    kept.indices.value(), kept.network_boxes.value(),
                    kept.count.value().select(1, 0)};
  if (frame_ == Frame::photo) inputs.letterbox = run.inputs.letterbox;
  const Tensor masks = queue.allocate(Type::u8, masks_shape(inputs, options_));
  MaskPlan plan(command.device(), inputs, options_);
  plan.enqueue(queue.get(), inputs, masks, command.timed());
  return {queue.download(masks), frame_ == Frame::input ? letterbox_ : std::nullopt};
}

}  // namespace cldet::cli
