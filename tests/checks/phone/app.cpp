// An app that links no OpenCL.   app runs|finds-none [LIBRARY_TO_NAME_THEN]
#include <array>
#include <cstdlib>
#include <iostream>
#include <string>

#include "cldet/cldet.hpp"

namespace {

void expect(bool condition, const std::string& what) {
  std::cout << (condition ? "ok: " : "FAILED: ") << what << '\n';
  if (!condition) std::exit(1);
}

template <class Action>
void expect_error(const std::string& part, Action action) {
  std::string message = "no error";
  try {
    action();
  } catch (const cldet::Error& error) {
    message = error.what();
  }
  expect(message.find(part) != std::string::npos, message);
}

/// The app's own calls of OpenCL go through the library too.
void expect_a_run() {
  const cldet::Device device;
  std::array<float, 2> values = {3, 2};
  cl_command_queue queue = clCreateCommandQueue(device.context(), device.info().id, 0, nullptr);
  cl_mem buffer =
      clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, sizeof values, values.data(), nullptr);
  const cldet::Tensor both(buffer, cldet::Type::f32, {2});
  const cldet::Tensor x = both.slice(0, 0, 1);
  const cldet::Tensor y = both.slice(0, 1, 1);
  cldet::DividePlan(device, x, y).enqueue(queue, x, y, x);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values.data(), 0, nullptr, nullptr);
  expect(values[0] == 1.5F, "a division on " + device.info().name);
  clReleaseMemObject(buffer);
  clReleaseCommandQueue(queue);
  expect_error("already in use", [] { cldet::load_opencl("another.so"); });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1 && std::string(argv[1]) == "finds-none") {
    expect(cldet::list_devices().empty(), "no devices");
    expect_error("no OpenCL library found", [] { cldet::Device(); });
    expect_error("another.so", [] { cldet::load_opencl("another.so"); });
    if (argc == 2) return 0;
    cldet::load_opencl(argv[2]);
  }
  expect_a_run();
} catch (const std::exception& error) {
  std::cout << "FAILED: " << error.what() << '\n';
  return 1;
}
