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
  std::int64_t most = std::numeric_limits<std::int32_t>::max();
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
    Key{"band", &Tuning::band, 0, false},
    Key{"specialize", &Tuning::specialize, 0, false},
    Key{"algorithm", &Tuning::algorithm, 0, false, 3},
};

void apply_override(Tuning& tuning, std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('='));
  const auto* key =
      std::find_if(keys.begin(), keys.end(), [&](const Key& known) { return known.name == name; });
  require(key != keys.end() && name != entry, "tuning: expected key=value with a known key, got '",
          entry, "'");
  std::int32_t value = 0;
  const char* end = entry.data() + entry.size();
  const auto parsed = std::from_chars(entry.data() + name.size() + 1, end, value);
  require(
      parsed.ec == std::errc() && parsed.ptr == end && value >= key->least && value <= key->most,
      "tuning: expected a whole number from ", key->least, " to ", key->most, ", got '", entry,
      "'");
  std::int64_t& field = tuning.*key->field;
  field = key->is_limit ? std::min<std::int64_t>(field, value) : value;
}

void apply_overrides(Tuning& tuning, const std::string& overrides) {
  std::istringstream entries(overrides);
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (!entry.empty()) apply_override(tuning, entry);
  }
}

Tuning table_entry(const cl::Device& device) {
  Tuning tuning;
  const cl_device_fp_config fp32 = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  tuning.max_group =
      static_cast<std::int64_t>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                         device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
  tuning.local_bytes = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  tuning.max_alloc = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  tuning.exact_divide = (fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 ? 1 : 0;
  tuning.compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();

  if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) == 0) {
    tuning.is_cpu = true;
    tuning.serial = 1;
    tuning.stream_group = 1;
    tuning.team_group = 1;
    tuning.band = 0;
  } else if (device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia_vendor_id &&
             device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_") != std::string::npos) {
    tuning.ptx = 1;
    tuning.stream_group = 256;
    tuning.team_group = 1024;
    tuning.band = 8192;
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
