// A stand-in for the driver. The test program defines the OpenCL functions itself, and passes on to
// the real loader whatever a test has not replaced.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cldet/opencl.hpp"

namespace cldet::test {

/// While it lives, takes this thread's OpenCL calls. Stand-ins nest: the calls that a hook makes
/// go to the one made before, and in the end to the driver.
class StandIn {
 public:
  StandIn();
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

  /// Has `hook` answer the calls of `function`.
  template <class Result, class... Parameters, class Hook>
  void replace(Result (*function)(Parameters...), const Hook& hook) {
    hooks_[reinterpret_cast<void*>(function)] = std::function<Result(Parameters...)>(hook);
  }

  /// If set, is told each call's name first. Any code but `CL_SUCCESS` fails the call.
  std::function<cl_int(const std::string&)> verdict;

  /// References to OpenCL objects that were taken through this stand-in and not given back.
  int references = 0;

  /// False inside a hook or the driver.
  [[nodiscard]] bool takes_calls() const;

 private:
  friend struct Interceptor;
  std::map<void*, std::any> hooks_;
  StandIn* outer_;
};

/// Answers to `clGetDeviceInfo` and `clGetPlatformInfo` that differ from the real device's.
class Answers {
 public:
  Answers& text(cl_uint name, const std::string& value) {
    return set(name, value.c_str(), value.size() + 1);
  }

  template <class Value>
  Answers& number(cl_uint name, Value value) {
    return set(name, &value, sizeof value);
  }

  /// Acts as the query functions do, if there is an answer for `name`.
  bool give(cl_uint name, std::size_t room, void* value, std::size_t* bytes) const;

 private:
  Answers& set(cl_uint name, const void* value, std::size_t bytes);

  std::map<cl_uint, std::vector<char>> answers_;
};

/// Makes every device and platform give these answers.
void pose(StandIn& driver, const Answers& answers);

}  // namespace cldet::test
