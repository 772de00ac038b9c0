#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "cldet/export.hpp"
#include "cldet/opencl.hpp"

namespace cldet {

/// The library's one exception. `what()` is a single line that names the argument, what was
/// expected and what came.
class CLDET_API Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, cl_int opencl_code = CL_SUCCESS,
                 std::string build_log = {})
      : std::runtime_error(message), opencl_code_(opencl_code), build_log_(std::move(build_log)) {}

  /// The code of the OpenCL call that failed, or `CL_SUCCESS` if none did.
  [[nodiscard]] cl_int opencl_code() const noexcept { return opencl_code_; }

  /// The compiler's output if a kernel did not build, else empty.
  [[nodiscard]] const std::string& build_log() const noexcept { return build_log_; }

 private:
  cl_int opencl_code_;
  std::string build_log_;
};

}  // namespace cldet
