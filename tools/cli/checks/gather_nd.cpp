#include "cldet/reference/gather_nd.hpp"
#include "cli/checks.hpp"
#include "support/compare.hpp"
#include "support/queue.hpp"
#include "support/random.hpp"

namespace cldet::cli {
namespace {

using support::Array;

/// Rows of 20 FP16 values take the vector and the scalar path by turns. Some indices are negative,
/// and some out of range.
std::string check_gather(const Device& device, const GatherNdOptions& options) {
  support::Random random(1);
  const Array data = random.array(Type::f16, {2, 3, 9, 9, 20}, -4, 4);
  const Array indices = random.array(Type::i64, {2, 3, 25, 2}, -10, 10);
  const Array scales = random.array(Type::f32, {20}, -2, 2);
  const reference::GatherNdResult expected =
      reference::gather_nd({data.view(), indices.view(), {scales.view()}}, options);

  support::Queue queue(device);
  const GatherNdInputs inputs{queue.upload(data), queue.upload(indices), {queue.upload(scales)}};
  const GatherNdOutputs outputs{queue.allocate(expected.output.type, expected.output.shape),
                                queue.allocate(Type::i32, {})};
  GatherNdPlan(device, inputs, options).enqueue(queue.get(), inputs, outputs);
  if ((queue.download(*outputs.status).get(0) != 0) != expected.out_of_range) return "wrong status";
  return support::first_difference(queue.download(outputs.output), Array(expected.output.view()));
}

}  // namespace

void add_gather_nd_checks(std::vector<Check>& checks) {
  GatherNdOptions options;
  options.batch_dims = 2;
  checks.push_back({"gather-nd, negative and out-of-range indices",
                    [options](const Device& device) { return check_gather(device, options); }});
  options.post_ops = {{PostFunction::scale_shift, {PostArgument::operand(0), 0.3}},
                      {PostFunction::leaky_relu, {0.1}}};
  options.output_type = Type::f32;
  checks.push_back({"gather-nd, fused scale, shift and leaky ReLU",
                    [options](const Device& device) { return check_gather(device, options); }});
}

}  // namespace cldet::cli
