#pragma once

#include "reference/nms_geometry.hpp"

namespace cldet::reference {

/// What a kept box becomes together with the candidates that it owns, which come in rank order.
Figure merged(const Task& task, const Candidate& owner, Candidates owned);

}  // namespace cldet::reference
