#include "harness/spy.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "cldet/opencl.hpp"

namespace cldet::test {
namespace {

thread_local Spy* watching = nullptr;

/// What the driver does inside a call is its own affair, so the spy looks away meanwhile.
template <auto Function, class... Arguments>
auto pass_on(const char* name, Arguments... arguments) {
  static const auto next = reinterpret_cast<decltype(Function)>(dlsym(RTLD_NEXT, name));
  Spy* const spy = std::exchange(watching, nullptr);
  if (spy != nullptr) ++spy->calls[name];
  if (spy != nullptr && spy->before_call) spy->before_call(name);
  const auto result = next(arguments...);
  watching = spy;
  return result;
}

}  // namespace

Spy::Spy() {
  watching = this;
}

Spy::~Spy() {
  watching = nullptr;
}

}  // namespace cldet::test

using cldet::test::pass_on;
using cldet::test::watching;

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  if (watching != nullptr) ++watching->host_allocations;
  return std::malloc(bytes > 0 ? bytes : 1);
}

void* operator new(std::size_t bytes) {
  if (void* memory = operator new(bytes, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* code) {
  if (watching != nullptr && watching->buffers_left == 0) {
    if (code != nullptr) *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (watching != nullptr && watching->buffers_left > 0) --watching->buffers_left;
  return pass_on<clCreateBuffer>(__func__, context, flags, bytes, host, code);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* code) {
  return pass_on<clCreateProgramWithSource>(__func__, context, count, texts, lengths, code);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  return pass_on<clCreateKernel>(__func__, program, name, code);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  return pass_on<clSetKernelArg>(__func__, kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* wait, cl_event* done) {
  return pass_on<clEnqueueNDRangeKernel>(__func__, queue, kernel, axes, offset, global, local,
                                         waits, wait, done);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void* host, cl_uint waits, const cl_event* wait,
                           cl_event* done) {
  return pass_on<clEnqueueReadBuffer>(__func__, queue, buffer, blocking, offset, bytes, host, waits,
                                      wait, done);
}

cl_int clFinish(cl_command_queue queue) {
  return pass_on<clFinish>(__func__, queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return pass_on<clWaitForEvents>(__func__, count, events);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
