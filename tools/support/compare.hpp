#pragma once

#include <string>

#include "support/array.hpp"

namespace cldet::support {

/// Describes the first element that differs, or is empty. With no `tolerance`, elements must have
/// the same bits or both be NaN. With one, floats may differ by `tolerance` * max(1, |expected|),
/// and FP16 by one further step.
std::string first_difference(const Array& got, const Array& expected, double tolerance = 0);

}  // namespace cldet::support
