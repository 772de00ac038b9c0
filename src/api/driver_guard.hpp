// A driver cannot be used in a process that was forked while it ran, since its threads and its
// connection to the device stayed with the parent; nor while the process ends and unloads it.
#pragma once

#include <functional>

#include "cldet/device.hpp"

namespace cldet::api {

/// Starts to watch for forks. Later calls do nothing.
void watch_forks();

/// A number that differs between a process and each of its forked ancestors.
unsigned fork_depth();

/// Must enclose every use of a driver. It throws if cldet had used one before a fork.
class DriverUse {
 public:
  DriverUse();
  DriverUse(const DriverUse&) = delete;
  DriverUse& operator=(const DriverUse&) = delete;
  ~DriverUse();
};

/// Another library may have started the driver before a fork. So in a forked process this names
/// that cause if `open` finds no device. It also gives the new device a trifling task, and throws
/// unless that is done within seconds.
Device open_alive(const std::function<Device()>& open);

/// For the end of the process: waits for each `DriverUse` to end, and makes later ones throw.
void end_driver_use();

}  // namespace cldet::api
