#pragma once

#include <initializer_list>
#include <iostream>
#include <stdexcept>

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)

inline void expect(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

/// Returns the exit status.
inline int run_checks(std::initializer_list<void (*)()> checks) {
  int status = 0;
  for (const auto check : checks) {
    try {
      check();
    } catch (const std::exception& error) {
      std::cerr << "failed: " << error.what() << '\n';
      status = 1;
    }
  }
  return status;
}
