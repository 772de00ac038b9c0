// Views that share memory.
#pragma once

#include "cldet/tensor.hpp"
#include "core/handles.hpp"

namespace cldet {

void check_apart_in_one_memory(const char* name, const Tensor& other, const Tensor& output,
                               const char* output_name);

/// Throws if two valid views of one buffer have a byte in common. They may interleave. Strides so
/// irregular that thousands of steps do not settle it pass.
inline void check_apart(const char* name, const Tensor& other, const Tensor& output,
                        const char* output_name = "output") {
  if (memory_of(other) == memory_of(output))
    check_apart_in_one_memory(name, other, output, output_name);
}

}  // namespace cldet
