// The floor of every other row: one empty kernel, and a finish.
#include <memory>

#include "harness.hpp"

namespace cldet::bench {
namespace {

using support::check;

Run prepare(support::Queue& /*queue*/) {
  const char* source = "__kernel void empty(void) {}";
  cl_int code = CL_SUCCESS;
  const std::shared_ptr<_cl_program> program(
      clCreateProgramWithSource(device().context(), 1, &source, nullptr, &code), clReleaseProgram);
  check(code, "clCreateProgramWithSource");
  check(clBuildProgram(program.get(), 1, &device().info().id, "", nullptr, nullptr),
        "clBuildProgram");
  const std::shared_ptr<_cl_kernel> kernel(clCreateKernel(program.get(), "empty", &code),
                                           clReleaseKernel);
  check(code, "clCreateKernel");
  return {[kernel](cl_command_queue queue, const EnqueueOptions& /*options*/) {
    const std::size_t one = 1;
    check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &one, &one, 0, nullptr, nullptr),
          "clEnqueueNDRangeKernel");
  }};
}

const Suite suite([] { add("empty", prepare); });

}  // namespace
}  // namespace cldet::bench
