// In both functions, boxes of different classes affect each other only if `across_classes`.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/nms_task.hpp"

namespace cldet::reference {

/// Applies the method to candidates in rank order, and returns those that it keeps. May stop once
/// a limit is reached.
Candidates suppress(const Task& task, const Candidates& ranked, bool across_classes);

/// For each candidate, where in `kept` it is, or else the best one there that suppresses it; or -1.
/// Both lists are in rank order.
std::vector<std::int32_t> find_owners(const Task& task, const Candidates& ranked,
                                      const Candidates& kept, bool across_classes);

}  // namespace cldet::reference
