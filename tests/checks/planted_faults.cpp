// Runs the kernel named on the command line. All but `sound` have a fault that Oclgrind must
// report.
#include <exception>
#include <iostream>

#include "support/queue.hpp"

namespace {

constexpr const char* kernels = R"(
kernel void sound(global int* out) {
  local int shared[4];
  shared[get_local_id(0)] = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = shared[3 - get_local_id(0)];
}

kernel void race(global int* out) {
  local int shared[4];
  shared[get_local_id(0)] = get_local_id(0);
  out[get_local_id(0)] = shared[3 - get_local_id(0)];
}

kernel void overrun(global int* out) {
  out[get_local_id(0) + 1] = 1;
}

kernel void unwritten(global int* out) {
  local int shared[4];
  if (get_local_id(0) > 0) shared[get_local_id(0)] = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = shared[3 - get_local_id(0)];
})";

void run(const char* name) {
  using cldet::support::check;
  constexpr std::size_t items = 4;
  const cldet::Device device;
  cldet::support::Queue queue(device);
  cl_mem out = queue.allocate(items * sizeof(cl_int));

  cl_int code = CL_SUCCESS;
  const char* source = kernels;
  cl_program program = clCreateProgramWithSource(device.context(), 1, &source, nullptr, &code);
  check(code, "clCreateProgramWithSource");
  check(clBuildProgram(program, 0, nullptr, "-cl-std=CL1.2", nullptr, nullptr), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, name, &code);
  check(code, "clCreateKernel");
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&out)),
        "clSetKernelArg");
  check(
      clEnqueueNDRangeKernel(queue.get(), kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr),
      "clEnqueueNDRangeKernel");
  queue.finish();
  clReleaseKernel(kernel);
  clReleaseProgram(program);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? argv[1] : "sound");
    run("sound");  // The report must outlast its context.
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
