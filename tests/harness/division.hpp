#pragma once

#include <cstdlib>
#include <string>

#include "harness/test.hpp"

namespace cldet::test {

/// Whether `device(tuning)` rounds division and square roots correctly.
inline bool divides_exactly(const std::string& tuning = "") {
  cl_device_fp_config config = 0;
  clGetDeviceInfo(device().info().id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr);
  const char* forced = std::getenv("CLDET_TUNING");
  return (config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 &&
         (tuning + (forced != nullptr ? forced : "")).find("exact_divide=0") == std::string::npos;
}

}  // namespace cldet::test
