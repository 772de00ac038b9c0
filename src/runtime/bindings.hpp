// Khronos's C++ bindings, under a namespace of their own: a program that links cldet statically
// may configure them differently, and the linker would otherwise merge the two inline versions.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define cl cldet_cl  // NOLINT(readability-identifier-naming)
#include <CL/opencl.hpp>
#undef cl

namespace cldet {
namespace cl = ::cldet_cl;
}
