#include "cldet/reference/masks.hpp"

#include "cli/checks.hpp"
#include "support/compare.hpp"
#include "support/mask_scene.hpp"

namespace cldet::cli {
namespace {

std::string check_masks(const Device& device, const MaskOptions& options) {
  const support::MaskScene scene({3, 32, 40, 48}, 200, 21);
  const support::Array expected(reference::masks(scene.inputs(), options).view());
  support::Queue queue(device);
  const MaskInputs inputs = upload(queue, scene.inputs());
  const Tensor masks = queue.allocate(Type::u8, expected.shape());
  MaskPlan(device, inputs, options).enqueue(queue.get(), inputs, masks);
  return support::first_difference(queue.download(masks), expected);
}

}  // namespace

void add_masks_checks(std::vector<Check>& checks) {
  checks.push_back({"instance masks through CLBlast",
                    [](const Device& device) { return check_masks(device, {}); }});
  checks.push_back({"instance masks at the input's size", [](const Device& device) {
                      MaskOptions options;
                      options.size = {192, 160};
                      return check_masks(device, options);
                    }});
}

}  // namespace cldet::cli
