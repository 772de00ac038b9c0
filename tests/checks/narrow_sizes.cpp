// Sizes that wrap to 0 in a 32-bit size_t. Built only for such systems.
#include <cstdint>
#include <iostream>
#include <vector>

#include "cldet/cldet.hpp"
#include "cldet/reference/divide.hpp"
#include "cldet/reference/nms.hpp"

namespace {

using cldet::Type;

template <class Action>
bool is_refused(Action action) try {
  action();
  return false;
} catch (const cldet::Error& error) {
  std::cout << error.what() << '\n';
  return true;
}

}  // namespace

int main() try {
  constexpr std::int64_t wraps = std::int64_t{1} << 32;
  const std::vector<float> values = {0, 0, 1, 1};
  const cldet::HostTensor one(values.data(), Type::f32, {});
  const cldet::HostTensor many = one.expand(0, wraps / 4);
  if (!is_refused([&] { cldet::reference::divide(many, one); })) return 1;

  cldet::NmsOptions options;
  options.max_candidates = options.max_total = wraps;
  const cldet::HostNmsInputs box{{values.data(), Type::f32, {1, 1, 4}},
                                 {&values[2], Type::f32, {1, 1}}};
  if (cldet::reference::nms(box, options).detections.size() != 1) return 2;

  return 0;
} catch (const std::exception& error) {
  std::cout << error.what() << '\n';
  return 4;
}
