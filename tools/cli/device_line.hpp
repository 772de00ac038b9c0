#pragma once

#include <string>

#include "cldet/device.hpp"

namespace cldet::cli {

/// A device in one line, with the reason if it is unusable.
inline std::string describe(const DeviceInfo& info) {
  return info.name + " (" + (info.is_gpu ? "GPU, " : "") + info.platform + ", driver " +
         info.driver + ")" +
         (info.why_unusable.empty() ? "" : " is unusable: " + info.why_unusable);
}

}  // namespace cldet::cli
