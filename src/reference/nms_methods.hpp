#pragma once

#include "reference/nms_geometry.hpp"

namespace cldet::reference {

/// Ranks an image's candidates, limits them, applies the method, and limits them again.
Outcome suppress(const Task& task, const Shapes& shapes, Candidates candidates);

}  // namespace cldet::reference
