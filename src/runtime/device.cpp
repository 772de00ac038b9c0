#include "cldet/device.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "runtime/check.hpp"
#include "runtime/device_state.hpp"

namespace cldet {
namespace {

using runtime::check;
using runtime::require;

DeviceInfo describe(const cl::Device& device) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return {device(), device.getInfo<CL_DEVICE_NAME>(), platform.getInfo<CL_PLATFORM_NAME>(),
          device.getInfo<CL_DRIVER_VERSION>(),
          (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0};
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

cl::Device choose_device() {
  const std::vector<DeviceInfo> devices = list_devices();
  require(!devices.empty(),
          "no OpenCL device found: install a GPU driver with OpenCL, or PoCL to run on the CPU");
  const char* variable = std::getenv("CLDET_DEVICE");
  const std::string wanted = variable != nullptr ? variable : "";
  std::string names;
  for (const DeviceInfo& info : devices) {
    if (lower_case(info.name + '\n' + info.platform).find(lower_case(wanted)) !=
        std::string::npos) {
      return cl::Device(info.id, true);
    }
    names += (names.empty() ? "'" : ", '") + info.name + "'";
  }
  throw Error("CLDET_DEVICE: expected part of the name of " + names + ", got '" + wanted + "'");
}

void require_supported(const cl::Device& device, const std::string& name) {
  // The embedded profile may lack 64-bit integers, NaN and rounding to nearest.
  require(device.getInfo<CL_DEVICE_PROFILE>() == "FULL_PROFILE",
          "device: expected OpenCL's full profile, got the embedded profile on ", name);
  require(device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == CL_TRUE,
          "device: expected a little-endian device, got ", name);
}

}  // namespace

runtime::DeviceState::DeviceState(const cl::Context& shared_context,
                                  const cl::Device& shared_device, const DeviceOptions& options)
    : context(shared_context),
      device(shared_device),
      info(describe(device)),
      tuning(tuning_for(device, options.tuning)),
      programs(context, device,
               concat(info.platform, '\n', info.name, '\n', info.driver, '\n',
                      device.getInfo<CL_DEVICE_VERSION>()),
               options.cache_folder) {
  require_supported(device, info.name);
}

std::vector<DeviceInfo> list_devices() {
  // Some loaders and drivers fail when threads first look for devices at the same time.
  static std::mutex discovery;
  const std::lock_guard lock(discovery);
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<DeviceInfo> found;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE) found.push_back(describe(device));
    }
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const DeviceInfo& info) { return info.is_gpu; });
  return found;
}

Device::Device(const DeviceOptions& options) {
  const cl::Device device = choose_device();
  cl_int code = CL_SUCCESS;
  const cl::Context context(device, nullptr, nullptr, nullptr, &code);
  check(code, "create a context");
  state_ = std::make_shared<runtime::DeviceState>(context, device, options);
}

Device::Device(cl_context context, cl_device_id id, const DeviceOptions& options) {
  require(context != nullptr, "context: expected an OpenCL context, got null");
  require(id != nullptr, "id: expected an OpenCL device, got null");
  const cl::Context shared_context(context, true);
  const auto members = shared_context.getInfo<CL_CONTEXT_DEVICES>();
  const auto member = std::find_if(members.begin(), members.end(),
                                   [&](const cl::Device& device) { return device() == id; });
  require(member != members.end(), "id: expected a device of the context, got another");
  state_ = std::make_shared<runtime::DeviceState>(shared_context, *member, options);
}

cl_context Device::context() const {
  return state_->context();
}

const DeviceInfo& Device::info() const {
  return state_->info;
}

}  // namespace cldet
