#include "api/devices.hpp"

#include <algorithm>
#include <vector>

#include "api/driver_guard.hpp"
#include "device/runtime/cuda/driver.hpp"
#include "device/runtime/opencl/abilities.hpp"
#include "device/runtime/opencl/bindings.hpp"
#include "device/runtime/opencl/driver.hpp"

namespace cldet::api {
namespace {

using cl::lower_case;

constexpr const char* default_name = "opencl";
constexpr std::size_t most_borrowed = 4;

DeviceInfo find_device(const std::string& name, const std::vector<DeviceInfo>& devices) {
  std::string choices;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const std::string numbered = concat(default_name, ':', i);
    const std::string text = lower_case(devices[i].name + '\n' + devices[i].platform);
    if (name == numbered || text.find(lower_case(name)) != std::string::npos) return devices[i];
    choices += concat(", '", numbered, "' (", devices[i].name, ")");
  }
  throw cl::NoSuchDevice(concat("device: expected 'auto', 'host', 'opencl'", choices,
                                " or part of such a name, got '", name, "'"));
}

}  // namespace

std::vector<DeviceInfo> usable_devices() {
  std::vector<DeviceInfo> devices = list_devices();
  const auto unusable = [](const DeviceInfo& info) { return !info.why_unusable.empty(); };
  devices.erase(std::remove_if(devices.begin(), devices.end(), unusable), devices.end());
  return devices;
}

Device device_named(const std::string& name, const DeviceOptions& options) {
  if (name == "cuda") return cuda::device(0, options);
  if (name.rfind(cuda::name_prefix, 0) == 0) return cuda::device_named(name, options);
  const std::vector<DeviceInfo> devices = usable_devices();
  if (devices.empty()) {
    throw cl::NoSuchDevice(
        concat("device: found no OpenCL device for '", name,
               "'; install a GPU driver with OpenCL, or PoCL to run on the CPU, or use the "
               "device 'host'"),
        CL_DEVICE_NOT_FOUND);
  }
  if (name == default_name) return Device(options);
  const DeviceInfo info = find_device(name, devices);
  cl_int code = CL_SUCCESS;
  const cl::Context context(clCreateContext(nullptr, 1, &info.id, nullptr, nullptr, &code));
  cl::check(code, "create a context on '", info.name, "'");
  return {context(), info.id, options};
}

Device Devices::named(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto known = by_name_.find(name); known != by_name_.end()) return known->second;
  Device device = open_alive([&] { return device_named(name, options_); });
  for (const auto& [other_name, other] : by_name_) {
    if (!other.info().is_cuda && other.info().id == device.info().id) device = other;
  }
  return by_name_.emplace(name, device).first->second;
}

Device Devices::of_queue(cl_command_queue queue, const std::vector<cl_mem>& buffers) {
  if (is_cuda_handle(queue)) return named(concat(cuda::name_prefix, cuda::ordinal_of(buffers)));
  auto* context = cl::info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  auto* id = cl::info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  const std::lock_guard lock(mutex_);
  const auto known = std::find_if(borrowed_.begin(), borrowed_.end(), [&](const Device& device) {
    return device.context() == context && device.info().id == id;
  });
  if (known != borrowed_.end()) {
    borrowed_.splice(borrowed_.begin(), borrowed_, known);
  } else {
    borrowed_.emplace_front(context, id, options_);
    if (borrowed_.size() > most_borrowed) borrowed_.pop_back();
  }
  return borrowed_.front();
}

}  // namespace cldet::api
