// The structs and limits that the host shares with the gather kernels.
#pragma once

#include <cstdint>

namespace cldet::gather {

using uint = std::uint32_t;
#include "gather/gather.h"

}  // namespace cldet::gather
