#pragma once

#include "cldet/nms_options.hpp"
#include "reference/nms_image.hpp"

namespace cldet::reference {

/// Whether `a` goes first: score falling, then class rising, then box rising.
bool ranks_before(const Candidate& a, const Candidate& b, const engine::Rules& rules);

/// Applies `options.method` to candidates in rank order, and returns those that it keeps. Boxes of
/// different classes affect each other only if `across_classes`. May stop once a limit is reached.
Candidates suppress(const Candidates& ranked, const NmsOptions& options, bool across_classes);

}  // namespace cldet::reference
