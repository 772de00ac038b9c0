#include "nms/refusal.hpp"

#include <sstream>

#include "harness/spy.hpp"

namespace cldet::test {

HostTensor zeros(const Dims& shape, Type type) {
  static const std::vector<double> memory(8192);
  return {memory.data(), type, shape};
}

void check_refused(const std::string& names, const char* description, const Change& change) {
  INFO(description);
  HostNmsInputs inputs{zeros({2, 10, 4}), zeros({2, 3, 10})};
  NmsOptions options;
  change(inputs, options);
  Spy spy;
  const std::string message = error_of([&] { nms(device(), inputs, options); });
  CHECK_THAT(message, mentions("expected") && !mentions("\n"));
  std::istringstream words(names);
  for (std::string name; words >> name;) CHECK_THAT(message, mentions(name));
  CHECK(spy.calls.count("clEnqueueNDRangeKernel") == 0);
  CHECK(error_of([&] { reference::nms(inputs, options); }) == message);
}

void make_batched(HostNmsInputs& in) {
  in.scores = zeros({2, 10});
  in.classes = zeros({2, 10}, Type::i32);
}

void make_rotated(HostNmsInputs& in, NmsOptions& o) {
  in.boxes = zeros({2, 10, 5});
  o.box_format = BoxFormat::rotated;
}

}  // namespace cldet::test
