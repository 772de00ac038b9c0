#pragma once

#include "cldet/device.hpp"
#include "runtime/bindings.hpp"
#include "runtime/program_cache.hpp"
#include "runtime/tuning.hpp"

namespace cldet::runtime {

/// What a public `Device` stands for.
struct DeviceState {
  DeviceState(const cl::Context& shared_context, const cl::Device& shared_device,
              const DeviceOptions& options);

  static DeviceState& of(const Device& device) { return *device.state_; }

  cl::Context context;
  cl::Device device;
  DeviceInfo info;
  Tuning tuning;
  ProgramCache programs;
};

inline const Tuning& tuning_of(const Device& device) {
  return DeviceState::of(device).tuning;
}

}  // namespace cldet::runtime
