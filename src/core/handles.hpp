// CUDA's pointers and streams travel in OpenCL's handle types, so that plans and tensors are
// written once. An OpenCL handle is the address of an object, and so even; these are odd.
#pragma once

#include <cstdint>

#include "cldet/tensor.hpp"

namespace cldet {

inline bool is_cuda_handle(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle) % 2 == 1;
}

template <class Handle>
Handle cuda_handle(std::uintptr_t address) {
  return reinterpret_cast<Handle>(2 * address + 1);  // NOLINT(performance-no-int-to-ptr)
}

/// The inverse of `cuda_handle`, and 0 for null.
inline std::uintptr_t cuda_address(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle) / 2;
}

/// CUDA's pointers all lead into one memory, and each of OpenCL's buffers is one of its own.
inline cl_mem memory_of(const Tensor& view) {
  return is_cuda_handle(view.data) ? cuda_handle<cl_mem>(0) : view.data;
}

/// Where an element lies in that memory.
inline std::int64_t byte_of(const Tensor& view, std::int64_t element) {
  const std::uintptr_t start = is_cuda_handle(view.data) ? cuda_address(view.data) : 0;
  return static_cast<std::int64_t>(start) + element * static_cast<std::int64_t>(size_of(view.type));
}

}  // namespace cldet
