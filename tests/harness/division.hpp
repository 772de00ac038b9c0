#pragma once

#include <string>

#include "harness/test.hpp"

namespace cldet::test {

/// Whether `device(tuning)` rounds division and square roots correctly.
inline bool divides_exactly(const std::string& tuning = "") {
  return device(tuning).report().find("exact_divide=1") != std::string::npos;
}

}  // namespace cldet::test
