#include "device/runtime/opencl/abilities.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <string_view>

#include "device/runtime/opencl/bindings.hpp"

namespace cldet::cl {
namespace {

using runtime::Family;
using runtime::family_named;

bool starts_with(const std::string& text, std::string_view start) {
  return text.rfind(start, 0) == 0;
}

/// The profile only says what to look for: Mesa calls a GPU embedded for having few images.
std::string lack_of_embedded_device(cl_device_id id) {
  if (device_text(id, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos) {
    return "it has no 64-bit integers (cles_khr_int64)";
  }
  const auto fp32 = device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((fp32 & CL_FP_INF_NAN) == 0) return "it has no infinity and NaN";
  if ((fp32 & CL_FP_ROUND_TO_NEAREST) == 0) return "it does not round to nearest";
  if (const auto bytes = device_info<std::size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE); bytes < 1024) {
    return concat("its kernels take ", bytes, " bytes of arguments, and cldet needs 1024");
  }
  if (const auto bytes = device_info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE); bytes < 16384) {
    return concat("it has ", bytes, " bytes of local memory, and cldet needs 16384");
  }
  return {};
}

std::string lack_of(cl_device_id id) {
  // OpenCL 1.0 has no query for the language's version.
  const std::string version = device_text(id, CL_DEVICE_VERSION);
  if (starts_with(version, "OpenCL 1.0") || starts_with(version, "OpenCL 1.1")) {
    return concat("it has ", version, ", and cldet needs 1.2");
  }
  if (device_info<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    return "it has no compiler";
  }
  const std::string language = device_text(id, CL_DEVICE_OPENCL_C_VERSION);
  if (starts_with(language, "OpenCL C 1.0") || starts_with(language, "OpenCL C 1.1")) {
    return concat("it has ", language, ", and cldet needs 1.2");
  }
  if (device_info<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) return "it is big-endian";
  return device_text(id, CL_DEVICE_PROFILE) == "FULL_PROFILE" ? "" : lack_of_embedded_device(id);
}

const Family& family_of(cl_device_id id) {
  if ((device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0) {
    return family_named("cpu");
  }
  // PoCL's CUDA device has NVIDIA's vendor id and extensions too, but another compiler.
  if (platform_text(id, CL_PLATFORM_NAME) == "NVIDIA CUDA") return family_named("nvidia");
  const std::string names =
      lower_case(device_text(id, CL_DEVICE_NAME) + '\n' + device_text(id, CL_DEVICE_VENDOR));
  for (const Family& family : runtime::families) {
    for (const std::string_view word : family.words) {
      if (!word.empty() && names.find(word) != std::string::npos) return family;
    }
  }
  return family_named("portable");
}

}  // namespace

runtime::Tuning limits_of(cl_device_id id) {
  runtime::Tuning tuning;
  const auto fp32 = device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  tuning.max_group = static_cast<std::int64_t>(
      std::min(device_info<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
               info_list<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0)));
  tuning.local_bytes =
      static_cast<std::int64_t>(device_info<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE));
  // A 32-bit program may be offered more than it can ask for.
  tuning.max_alloc = static_cast<std::int64_t>(
      std::min<cl_ulong>(device_info<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                         std::numeric_limits<std::ptrdiff_t>::max()));
  tuning.exact_divide = (fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 ? 1 : 0;
  tuning.compute_units = device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  // Deprecated since OpenCL 2.0, so a driver may not answer.
  cl_bool is_unified = CL_FALSE;
  clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, nullptr);
  tuning.shared_memory = is_unified != CL_FALSE ? 1 : 0;
  tuning.family = &family_of(id);
  if (tuning.family->name == "nvidia") {
    constexpr cl_device_info compute_capability_major = 0x4000;
    tuning.ptx = runtime::ptx_level(device_info<cl_uint>(id, compute_capability_major));
  }
  // Khronos's extension needs OpenCL C 2.0, and other platforms imitate Intel's only in part.
  const bool has_sub_groups =
      starts_with(platform_text(id, CL_PLATFORM_NAME), "Intel") &&
      (device_text(id, CL_DEVICE_EXTENSIONS) + ' ').find("cl_intel_subgroups ") !=
          std::string::npos;
  tuning.sub_groups = has_sub_groups ? 1 : 0;
  return tuning;
}

void check_usable(const DeviceInfo& info) {
  require(info.why_unusable.empty(), "device: expected one that can run cldet, got '", info.name,
          "': ", info.why_unusable);
}

DeviceInfo describe(cl_device_id id) {
  DeviceInfo info;
  info.id = id;
  try {
    info.name = device_text(id, CL_DEVICE_NAME);
    info.platform = platform_text(id, CL_PLATFORM_NAME);
    info.driver = device_text(id, CL_DRIVER_VERSION);
    info.is_gpu = (device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
    info.why_unusable = lack_of(id);
  } catch (const Error& error) {
    info.why_unusable = error.what();
  }
  return info;
}

// Apple's driver version never changes, but its platform's does.
std::string identity_of(cl_device_id id) {
  return concat(platform_text(id, CL_PLATFORM_NAME), '\n', platform_text(id, CL_PLATFORM_VERSION),
                '\n', device_text(id, CL_DEVICE_NAME), '\n', device_text(id, CL_DEVICE_VERSION),
                '\n', device_text(id, CL_DRIVER_VERSION), '\n',
                device_info<cl_uint>(id, CL_DEVICE_ADDRESS_BITS), '\n', sizeof(void*));
}

std::string list_abilities(cl_device_id id) {
  const auto text = [id](cl_device_info name) { return device_text(id, name); };
  const auto bytes = [id](cl_device_info name) { return device_info<cl_ulong>(id, name); };
  const auto has = [](cl_bitfield bits, cl_bitfield bit) {
    return (bits & bit) != 0 ? "yes" : "no";
  };
  const auto fp32 = device_info<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  const auto queues = device_info<cl_command_queue_properties>(id, CL_DEVICE_QUEUE_PROPERTIES);
  const bool is_gpu = (device_info<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
  std::string lines;
  const auto line = [&lines](const auto&... parts) { lines += concat(parts..., '\n'); };
  line("device:   ", text(CL_DEVICE_NAME), is_gpu ? " (GPU)" : "");
  line("vendor:   ", text(CL_DEVICE_VENDOR), ", id 0x", std::hex,
       device_info<cl_uint>(id, CL_DEVICE_VENDOR_ID));
  line("platform: ", platform_text(id, CL_PLATFORM_NAME), ", ",
       platform_text(id, CL_PLATFORM_VERSION));
  line("driver:   ", text(CL_DRIVER_VERSION));
  line("OpenCL:   ", text(CL_DEVICE_VERSION), ", ", text(CL_DEVICE_OPENCL_C_VERSION), ", ",
       text(CL_DEVICE_PROFILE));
  line("limits:   ", device_info<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS),
       " compute units, groups of ", device_info<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
       ", ", device_info<std::size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE),
       " bytes of arguments, out-of-order queues ",
       has(queues, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  line("memory:   ", bytes(CL_DEVICE_LOCAL_MEM_SIZE) >> 10, " KiB local, ",
       bytes(CL_DEVICE_GLOBAL_MEM_SIZE) >> 20, " MiB global, ",
       bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE) >> 20, " MiB a buffer, ",
       device_info<cl_uint>(id, CL_DEVICE_ADDRESS_BITS), "-bit addresses");
  line("FP32:     denormals ", has(fp32, CL_FP_DENORM), ", fused multiply-add ",
       has(fp32, CL_FP_FMA), ", correctly rounded division ",
       has(fp32, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT));
  line("extensions: ", text(CL_DEVICE_EXTENSIONS));
  return lines;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return text;
}

}  // namespace cldet::cl
