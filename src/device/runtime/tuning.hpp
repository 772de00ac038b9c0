#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "device/runtime/families.hpp"

namespace cldet::runtime {

/// What a device offers, and how kernels are shaped for it. No shape changes a result.
/// Each number is also a key of `DeviceOptions::tuning`.
struct Tuning {
  const Family* family = nullptr;
  bool is_cpu = false;

  // Limits. Overrides can only lower them.
  std::int64_t max_group = 256;      ///< Work-items in a group.
  std::int64_t local_bytes = 16384;  ///< Local memory of a group.
  std::int64_t max_alloc = 0;        ///< Bytes in one buffer.
  std::int64_t exact_divide = 0;     ///< 1 if division and sqrt can be correctly rounded.
  std::int64_t denormals = 1;        ///< 0 asks the compiler to flush them.
  std::int64_t ptx = 0;              ///< Above 0 on NVIDIA's compiler; see `ptx_level`.
  std::int64_t sub_groups = 0;       ///< 1 on Intel's compilers, which have their functions.

  // Shapes.
  std::int64_t shared_memory = 0;  ///< 1 maps host arrays' buffers, and 0 copies to and from them.
  std::int64_t compute_units = 1;
  std::int64_t serial = 0;          ///< 1 if a group's items run one after another, as on a CPU.
  std::int64_t stream_group = 128;  ///< Group size of kernels that spread over the device.
  std::int64_t team_group = 256;    ///< Group size of kernels whose items work together.

  /// The values given for `operation_keys`, which the runtime only passes on.
  std::map<std::string_view, std::int64_t> for_operations;

  /// `team_group`, as far as the device allows.
  [[nodiscard]] std::int64_t largest_team() const { return std::min(team_group, max_group); }
};

/// The PTX that a compute capability has: 2 from Volta on, 3 from Ampere on, and otherwise 1.
constexpr std::int64_t ptx_level(std::int64_t major) {
  return std::clamp<std::int64_t>(major - 5, 1, 3);
}

/// A key that an operation reads, with values from 0 to `most`.
struct OperationKey {
  std::string_view name;
  std::int64_t most;
};

/// Defined among the operations, so that a `Device` can check every key and know none of theirs.
const std::vector<OperationKey>& operation_keys();

const Family& family_named(std::string_view name);

/// A device's limits with the shapes of its family, then `CLDET_TUNING`, then `overrides`.
Tuning tuning_for(Tuning tuning, const std::string& overrides);

/// Every number in force, in the notation of the overrides.
std::string list_keys(const Tuning& tuning);

}  // namespace cldet::runtime
