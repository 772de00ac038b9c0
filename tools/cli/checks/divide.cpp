#include "cldet/reference/divide.hpp"

#include <cstdint>

#include "cli/checks.hpp"
#include "support/compare.hpp"
#include "support/queue.hpp"
#include "support/random.hpp"

namespace cldet::cli {
namespace {

using support::Array;

std::string check_divide(const Device& device) {
  // Bit patterns in even steps: zero, subnormals, both signs and NaNs.
  Array host_y(Type::f16, {1075});
  for (int i = 0; i < host_y.size(); ++i) {
    host_y.data<std::uint16_t>()[i] = static_cast<std::uint16_t>(i * 61);
  }
  const Array host_x = support::Random(1).array(Type::f16, {2, host_y.size()}, -8, 8);
  DivideOptions options;
  options.eps = 1e-9;
  options.saturate = true;
  const Array expected(reference::divide(host_x.view(), host_y.view(), options).view());

  support::Queue queue(device);
  const Tensor x = queue.upload(host_x);
  const Tensor y = queue.upload(host_y);
  DividePlan(device, x, y, options).enqueue(queue.get(), x, y, x);
  // Any tolerance allows the one FP16 step of a device without exact division.
  return support::first_difference(queue.download(x), expected, 1e-12);
}

}  // namespace

void add_divide_checks(std::vector<Check>& checks) {
  checks.push_back({"divide, FP16 in place with a clamped eps", check_divide});
}

}  // namespace cldet::cli
