// Finding OpenCL's devices and contexts.
#include <algorithm>
#include <mutex>
#include <utility>

#include "device/runtime/library/library.hpp"
#include "device/runtime/opencl/abilities.hpp"
#include "device/runtime/opencl/driver.hpp"

namespace cldet::cl {
namespace {

/// The ids that `clGetPlatformIDs` or `clGetDeviceIDs` gives. Both fail where there are none,
/// and one broken driver must not hide the others.
template <class Id, class List, class... Keys>
std::vector<Id> list_ids(List list, Keys... keys) {
  cl_uint count = 0;
  if (list(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (list(keys..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

/// Best first.
std::vector<DeviceInfo> wanted_devices(const std::string& part) {
  const std::string no_library = runtime::why_no_opencl_library();
  require(no_library.empty(), "no OpenCL library found (", no_library,
          "): install a GPU driver with OpenCL, or name its library in CLDET_OPENCL_LIBRARY");
  const std::vector<DeviceInfo> devices = list_devices();
  require(!devices.empty(),
          "no OpenCL device found: install a GPU driver with OpenCL, or PoCL to run on the CPU");
  std::vector<DeviceInfo> wanted;
  std::string names;
  for (const DeviceInfo& info : devices) {
    if (lower_case(info.name + '\n' + info.platform).find(lower_case(part)) != std::string::npos) {
      wanted.push_back(info);
    }
    names += (names.empty() ? "'" : ", '") + info.name + "'";
  }
  if (wanted.empty()) {
    throw NoSuchDevice(
        concat("CLDET_DEVICE: expected part of the name of ", names, ", got '", part, "'"));
  }
  return wanted;
}

/// A device that will not even be asked counts as available, and `describe` then says what failed.
bool is_available(cl_device_id id) {
  cl_bool available = CL_TRUE;
  clGetDeviceInfo(id, CL_DEVICE_AVAILABLE, sizeof available, &available, nullptr);
  return available != CL_FALSE;
}

}  // namespace

std::unique_ptr<runtime::Driver> best_driver(const std::string& part) {
  const std::vector<DeviceInfo> wanted = wanted_devices(part);
  check_usable(wanted.front());
  cl_int first_code = CL_SUCCESS;
  for (const DeviceInfo& info : wanted) {
    if (!info.why_unusable.empty()) break;
    cl_int code = CL_SUCCESS;
    const Context context(clCreateContext(nullptr, 1, &info.id, nullptr, nullptr, &code));
    if (code == CL_SUCCESS) return make_driver(context, info);
    if (first_code == CL_SUCCESS) first_code = code;
  }
  throw_error(first_code, "could not create a context on '", wanted.front().name,
              "' (OpenCL error ", first_code, ")");
}

std::unique_ptr<runtime::Driver> borrowing_driver(cl_context context, cl_device_id id) {
  require(context != nullptr, "context: expected an OpenCL context, got null");
  require(id != nullptr, "id: expected an OpenCL device, got null");
  const Context shared_context(context, true);
  const auto members = info_list<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
  require(std::find(members.begin(), members.end(), id) != members.end(),
          "id: expected a device of the context, got another");
  return make_driver(shared_context, describe(id));
}

}  // namespace cldet::cl

namespace cldet {

std::vector<DeviceInfo> list_devices() {
  // Some loaders and drivers fail when threads first look for devices at the same time.
  static std::mutex discovery;
  const std::lock_guard lock(discovery);
  std::vector<DeviceInfo> found;
  for (cl_platform_id platform : cl::list_ids<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id :
         cl::list_ids<cl_device_id>(clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      if (cl::is_available(id)) found.push_back(cl::describe(id));
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const DeviceInfo& a, const DeviceInfo& b) {
    return std::pair(a.why_unusable.empty(), a.is_gpu) >
           std::pair(b.why_unusable.empty(), b.is_gpu);
  });
  return found;
}

}  // namespace cldet
