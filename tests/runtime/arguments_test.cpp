// OpenCL promises a kernel 1,024 bytes of arguments. NMS leaves an eighth to its next feature.
#include <map>

#include "harness/stand_in.hpp"
#include "harness/test.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::test {
namespace {

/// For each kernel that `enqueue` would launch. Buffers are aligned to 8 bytes, and all else is
/// words.
std::map<std::string, std::size_t> argument_bytes(const std::function<void()>& enqueue) {
  std::map<cl_kernel, std::map<cl_uint, std::size_t>> sizes;
  std::map<std::string, std::size_t> totals;
  StandIn driver;
  driver.replace(clSetKernelArg,
                 [&](cl_kernel kernel, cl_uint index, std::size_t size, auto value) {
                   sizes[kernel][index] = size;
                   return clSetKernelArg(kernel, index, size, value);
                 });
  driver.replace(clEnqueueNDRangeKernel, [&](auto /*queue*/, cl_kernel kernel, auto...) {
    std::array<char, 100> name{};
    cl_uint count = 0;
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
    CHECK(sizes[kernel].size() == count);
    std::size_t& total = totals[name.data()] = 0;
    for (const auto& [index, size] : sizes[kernel]) total += (size == 8 ? total % 8 : 0) + size;
    return CL_SUCCESS;
  });
  enqueue();
  return totals;
}

TEST_CASE("the largest NMS kernel leaves an eighth of the argument bytes free", "[runtime]") {
  if (is_skipped_on_cuda()) return;
  const Array head(Type::f32, {2, 21, 8});
  HostNmsInputs host = head_inputs(head.view(), HeadLayout::yolov5);
  SECTION("plain tensors") {}
  SECTION("a pyramid with so many tensors that it passes the most buffers") {
    host = {};
    host.head = {model_of(HeadLayout::yolox)};
    host.head->model.input_size = {8, 8};
    host.head->model.strides = {8, 16, 32, 64, 128};
    const HostTensor cell = head.view().slice(1, 0, 1);
    for (int level = 0; level < 5; ++level) {
      host.head->tensors.push_back({cell.slice(2, 0, 4), HeadPart::boxes});
      host.head->tensors.push_back({cell.slice(2, 4, 1), HeadPart::objectness});
      host.head->tensors.push_back({cell.slice(2, 5, 3), HeadPart::scores});
    }
  }
  NmsOptions options = head_options();
  options.merge = BoxMerge::weighted;
  options.find_owners = true;

  const Device& on = device("specialize=0,algorithm=2");
  support::Queue queue(on);
  const NmsInputs inputs = support::upload(queue, host);
  const NmsOutputs outputs = support::allocate_outputs(queue, inputs, options);
  NmsPlan plan(on, inputs, options);
  const auto kernels = argument_bytes([&] { plan.enqueue(queue.get(), inputs, outputs); });
  for (const char* name : {"filter", "sweep", "find_owners", "write_results"}) {
    CAPTURE(name);
    CHECK(kernels.count(name) == 1);
  }
  for (const auto& kernel : kernels) {
    CAPTURE(kernel.first);
    CHECK(kernel.second <= 896);
  }
}

}  // namespace
}  // namespace cldet::test
