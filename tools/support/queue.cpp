#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "support/queue.hpp"

#include <string>

#include "cldet/error.hpp"

namespace cldet::support {

void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) {
    throw Error(std::string(call) + " failed with OpenCL error " + std::to_string(code), code);
  }
}

Queue::Queue(const Device& device, cl_command_queue_properties properties) : device_(device) {
  cl_int code = CL_SUCCESS;
  cl_command_queue queue =
      clCreateCommandQueue(device.context(), device.info().id, properties, &code);
  check(code, "clCreateCommandQueue");
  queue_.reset(queue, [](cl_command_queue owned) {
    clFinish(owned);
    clReleaseCommandQueue(owned);
  });
}

void Queue::finish() const {
  check(clFinish(get()), "clFinish");
}

cl_mem Queue::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  cl_int code = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(device_.context(), CL_MEM_READ_WRITE, bytes, nullptr, &code);
  if (code != CL_SUCCESS) {
    throw Error("the device has no room for a buffer of " + std::to_string(bytes) +
                    " bytes (OpenCL error " + std::to_string(code) +
                    "); use a smaller batch or lower limits",
                code);
  }
  buffers_.emplace_back(buffer, clReleaseMemObject);
  return buffer;
}

Tensor Queue::allocate(Type type, const Dims& shape) {
  return {allocate(element_count(shape) * size_of(type)), type, shape};
}

Tensor Queue::upload(const HostTensor& host) {
  const std::size_t bytes = bytes_spanned(host);
  cl_mem buffer = allocate(bytes);
  if (bytes > 0) {
    check(clEnqueueWriteBuffer(get(), buffer, CL_TRUE, 0, bytes, host.data, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }
  return {buffer, host.type, host.shape, host.strides, host.offset};
}

Array Queue::download(const Tensor& tensor) const {
  finish();
  std::vector<std::byte> span(bytes_spanned(tensor));
  if (!span.empty()) {
    check(clEnqueueReadBuffer(get(), tensor.data, CL_TRUE, 0, span.size(), span.data(), 0, nullptr,
                              nullptr),
          "clEnqueueReadBuffer");
  }
  return Array(HostTensor(span.data(), tensor.type, tensor.shape, tensor.strides, tensor.offset));
}

void Queue::fill(cl_mem buffer, unsigned char byte) const {
  if (buffer == nullptr) return;
  std::size_t bytes = 0;
  check(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr),
        "clGetMemObjectInfo");
  // Oclgrind loses track of what is initialised in a buffer that clEnqueueFillBuffer has set.
  const std::vector<unsigned char> contents(bytes, byte);
  check(
      clEnqueueWriteBuffer(get(), buffer, CL_TRUE, 0, bytes, contents.data(), 0, nullptr, nullptr),
      "clEnqueueWriteBuffer");
  finish();
}

}  // namespace cldet::support
