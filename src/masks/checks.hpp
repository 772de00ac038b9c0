#pragma once

#include "cldet/masks.hpp"

namespace cldet::masking {

/// All that can be checked without a device, for plans and the reference alike.
/// Returns the masks' shape.
template <class Memory>
Dims check_arguments(const MaskViews<Memory>& inputs, const MaskOptions& options);

}  // namespace cldet::masking
