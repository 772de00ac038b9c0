#pragma once

#include <vector>

#include "cldet/post_op.hpp"
#include "cldet/tensor.hpp"

namespace cldet::reference {

/// One step of a chain on the value `x` at `position` of the output.
float apply(const PostOp& step, float x, const std::vector<HostTensor>& operands,
            const Dims& position);

}  // namespace cldet::reference
