// A quick look at the stored scores, which rules out most boxes before the reference decodes any.
#pragma once

#include <cstdint>
#include <optional>

#include "reference/nms_shortlist.hpp"
#include "reference/nms_task.hpp"

namespace cldet::host {

struct Scan {
  /// Absent if no box can be ruled out.
  std::optional<reference::Shortlists> shortlists;

  /// Over all images: the scores listed, and about how many of them are candidates.
  std::int64_t scores = 0;
  std::int64_t candidates = 0;
};

/// Errs on the side of listing a box, so the reference alone decides what is a candidate.
Scan scan_scores(const reference::Task& task);

}  // namespace cldet::host
