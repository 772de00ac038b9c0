#include "runtime/tuning.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <string_view>

#include "runtime/check.hpp"

namespace cldet::runtime {
namespace {

constexpr cl_uint nvidia_vendor_id = 0x10DE;

struct Key {
  std::string_view name;
  std::int64_t Tuning::*field;
  std::int64_t least;
  bool is_limit;
};

constexpr std::array keys = {
    Key{"max_group", &Tuning::max_group, 1, true},
    Key{"local_bytes", &Tuning::local_bytes, 16384, true},
    Key{"max_alloc", &Tuning::max_alloc, 1, true},
    Key{"exact_divide", &Tuning::exact_divide, 0, true},
    Key{"denormals", &Tuning::denormals, 0, true},
    Key{"ptx", &Tuning::ptx, 0, true},
    Key{"compute_units", &Tuning::compute_units, 1, false},
    Key{"serial", &Tuning::serial, 0, false},
    Key{"stream_group", &Tuning::stream_group, 1, false},
    Key{"team_group", &Tuning::team_group, 1, false},
};

std::int64_t value_of(std::string_view entry, std::int64_t least, std::int64_t most) {
  std::int32_t value = 0;
  const char* end = entry.data() + entry.size();
  const auto parsed = std::from_chars(entry.data() + entry.find('=') + 1, end, value);
  require(parsed.ec == std::errc() && parsed.ptr == end && value >= least && value <= most,
          "tuning: expected a whole number from ", least, " to ", most, ", got '", entry, "'");
  return value;
}

void apply_override(Tuning& tuning, std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('='));
  for (const Key& key : keys) {
    if (key.name != name || name == entry) continue;
    const std::int64_t value = value_of(entry, key.least, std::numeric_limits<std::int32_t>::max());
    tuning.*key.field = key.is_limit ? std::min(tuning.*key.field, value) : value;
    return;
  }
  for (const OperationKey& key : operation_keys()) {
    if (key.name != name || name == entry) continue;
    tuning.for_operations[key.name] = value_of(entry, 0, key.most);
    return;
  }
  throw Error(concat("tuning: expected key=value with a known key, got '", entry, "'"));
}

void apply_overrides(Tuning& tuning, const std::string& overrides) {
  std::istringstream entries(overrides);
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (!entry.empty()) apply_override(tuning, entry);
  }
}

Tuning table_entry(const cl::Device& device) {
  Tuning tuning;
  const auto fp32 = cl::device_info<cl_device_fp_config>(device(), CL_DEVICE_SINGLE_FP_CONFIG);
  tuning.max_group = static_cast<std::int64_t>(std::min(
      cl::device_info<std::size_t>(device(), CL_DEVICE_MAX_WORK_GROUP_SIZE),
      cl::info_list<std::size_t>(clGetDeviceInfo, device(), CL_DEVICE_MAX_WORK_ITEM_SIZES).at(0)));
  tuning.local_bytes =
      static_cast<std::int64_t>(cl::device_info<cl_ulong>(device(), CL_DEVICE_LOCAL_MEM_SIZE));
  tuning.max_alloc =
      static_cast<std::int64_t>(cl::device_info<cl_ulong>(device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  tuning.exact_divide = (fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 ? 1 : 0;
  tuning.compute_units = cl::device_info<cl_uint>(device(), CL_DEVICE_MAX_COMPUTE_UNITS);

  if ((cl::device_info<cl_device_type>(device(), CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) == 0) {
    tuning.is_cpu = true;
    tuning.serial = 1;
    tuning.stream_group = 1;
    tuning.team_group = 1;
  } else if (cl::device_info<cl_uint>(device(), CL_DEVICE_VENDOR_ID) == nvidia_vendor_id &&
             cl::device_text(device(), CL_DEVICE_EXTENSIONS).find("cl_nv_") != std::string::npos) {
    tuning.ptx = 1;
    tuning.stream_group = 256;
    tuning.team_group = 1024;
  }
  return tuning;
}

}  // namespace

Tuning tuning_for(const cl::Device& device, const std::string& overrides) {
  Tuning tuning = table_entry(device);
  if (const char* from_environment = std::getenv("CLDET_TUNING")) {
    apply_overrides(tuning, from_environment);
  }
  apply_overrides(tuning, overrides);
  return tuning;
}

}  // namespace cldet::runtime
