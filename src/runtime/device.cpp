#include "cldet/device.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "runtime/check.hpp"
#include "runtime/device_state.hpp"
#include "runtime/library/library.hpp"

namespace cldet {
namespace {

using runtime::check;
using runtime::require;

DeviceInfo describe(cl_device_id id) {
  return {id, cl::device_text(id, CL_DEVICE_NAME), cl::platform_text(id, CL_PLATFORM_NAME),
          cl::device_text(id, CL_DRIVER_VERSION),
          (cl::device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0};
}

/// The ids that `clGetPlatformIDs` or `clGetDeviceIDs` gives. Both fail where there are none.
template <class Id, class List, class... Keys>
std::vector<Id> list_ids(List list, Keys... keys) {
  cl_uint count = 0;
  if (list(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(list(keys..., count, ids.data(), nullptr), "list the devices");
  return ids;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

cl::Device choose_device() {
  const std::string no_library = runtime::why_no_opencl_library();
  require(no_library.empty(), "no OpenCL library found (", no_library,
          "): install a GPU driver with OpenCL, or name its library in CLDET_OPENCL_LIBRARY");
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
  require(cl::device_text(device(), CL_DEVICE_PROFILE) == "FULL_PROFILE",
          "device: expected OpenCL's full profile, got the embedded profile on ", name);
  require(cl::device_info<cl_bool>(device(), CL_DEVICE_ENDIAN_LITTLE) == CL_TRUE,
          "device: expected a little-endian device, got ", name);
}

}  // namespace

runtime::DeviceState::DeviceState(const cl::Context& shared_context,
                                  const cl::Device& shared_device, const DeviceOptions& options)
    : context(shared_context),
      device(shared_device),
      info(describe(device())),
      tuning(tuning_for(device, options.tuning)),
      programs(context, device,
               concat(info.platform, '\n', info.name, '\n', info.driver, '\n',
                      cl::device_text(device(), CL_DEVICE_VERSION)),
               options.cache_folder) {
  require_supported(device, info.name);
}

std::vector<DeviceInfo> list_devices() {
  // Some loaders and drivers fail when threads first look for devices at the same time.
  static std::mutex discovery;
  const std::lock_guard lock(discovery);
  std::vector<DeviceInfo> found;
  for (cl_platform_id platform : list_ids<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id :
         list_ids<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      if (cl::device_info<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_TRUE)
        found.push_back(describe(id));
    }
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const DeviceInfo& info) { return info.is_gpu; });
  return found;
}

Device::Device(const DeviceOptions& options) {
  const cl::Device device = choose_device();
  cl_int code = CL_SUCCESS;
  const cl::Context context(clCreateContext(nullptr, 1, &device(), nullptr, nullptr, &code));
  check(code, "create a context");
  state_ = std::make_shared<runtime::DeviceState>(context, device, options);
}

Device::Device(cl_context context, cl_device_id id, const DeviceOptions& options) {
  require(context != nullptr, "context: expected an OpenCL context, got null");
  require(id != nullptr, "id: expected an OpenCL device, got null");
  const cl::Context shared_context(context, true);
  const auto members = cl::info_list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
  require(std::find(members.begin(), members.end(), id) != members.end(),
          "id: expected a device of the context, got another");
  state_ = std::make_shared<runtime::DeviceState>(shared_context, cl::Device(id, true), options);
}

cl_context Device::context() const {
  return state_->context();
}

const DeviceInfo& Device::info() const {
  return state_->info;
}

}  // namespace cldet
