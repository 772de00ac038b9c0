// The seam, through OpenCL.
#pragma once

#include <memory>

#include "device/runtime/driver.hpp"
#include "device/runtime/opencl/bindings.hpp"

namespace cldet::cl {

/// No device is listed, or none by the name given.
class NoSuchDevice : public Error {
 public:
  using Error::Error;
};

/// Throws if the device is unusable.
std::unique_ptr<runtime::Driver> make_driver(Context context, const DeviceInfo& info);

/// With a context of its own on the best device whose name or platform contains `part`.
std::unique_ptr<runtime::Driver> best_driver(const std::string& part);

/// With the caller's context.
std::unique_ptr<runtime::Driver> borrowing_driver(cl_context context, cl_device_id id);

}  // namespace cldet::cl
