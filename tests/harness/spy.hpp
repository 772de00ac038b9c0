#pragma once

#include <functional>
#include <map>
#include <string>

namespace cldet::test {

/// While it lives, watches what this thread asks of OpenCL and of the heap. The test program
/// defines some OpenCL functions itself, and passes their calls on to the loader.
class Spy {
 public:
  Spy();
  Spy(const Spy&) = delete;
  Spy& operator=(const Spy&) = delete;
  ~Spy();

  /// By name, of the functions that launch, allocate, compile, wait or read.
  std::map<std::string, int> calls;

  /// Uses of `operator new` outside those functions.
  int host_allocations = 0;

  /// If set, is told the name of each such call before it is passed on.
  std::function<void(const std::string&)> before_call;

  /// If not negative, `clCreateBuffer` succeeds this many more times and then fails.
  int buffers_left = -1;
};

}  // namespace cldet::test
