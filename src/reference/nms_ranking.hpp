#pragma once

#include "reference/nms_task.hpp"

namespace cldet::reference {

/// Sorts by `Task::ranks_before`. No score may be NaN.
void rank(const Task& task, Candidates& candidates);

}  // namespace cldet::reference
