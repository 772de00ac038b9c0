#include "cldet/reference/masks.hpp"

#include <memory>
#include <string>

#include "harness.hpp"
#include "support/compare.hpp"
#include "support/mask_scene.hpp"

namespace cldet::bench {
namespace {

Run prepare(support::Queue& queue) {
  const support::MaskScene scene({1, 32, 160, 160}, 8400, 100);
  const support::Array expected(reference::masks(scene.inputs()).view());
  const MaskInputs inputs = upload(queue, scene.inputs());
  const Tensor masks = queue.allocate(Type::u8, expected.shape());
  const auto plan = std::make_shared<MaskPlan>(device(), inputs);

  plan->enqueue(queue.get(), inputs, masks);
  const std::string difference = support::first_difference(queue.download(masks), expected);
  expect(difference.empty(), difference);
  return {[=](cl_command_queue target, const EnqueueOptions& options) {
            plan->enqueue(target, inputs, masks, options);
          },
          {{"scratch_bytes", static_cast<double>(plan->scratch_bytes())}}};
}

const Suite suite([] { add("masks", prepare); });

}  // namespace
}  // namespace cldet::bench
