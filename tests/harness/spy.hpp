#pragma once

#include <functional>
#include <map>
#include <string>

#include "harness/stand_in.hpp"

namespace cldet::test {

/// While it lives, watches what this thread asks of OpenCL and of the heap.
class Spy {
 public:
  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  /// By name, of all functions but those that query, retain or release.
  std::map<std::string, int> calls;

  /// Uses of `operator new` outside OpenCL's functions.
  int host_allocations = 0;

  /// If set, is told the name of each such call before it is passed on.
  std::function<void(const std::string&)> before_call;

  /// If not negative, `clCreateBuffer` succeeds this many more times and then fails.
  int buffers_left = -1;

  StandIn driver;
};

}  // namespace cldet::test
