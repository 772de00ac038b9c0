// Boxes and keypoints on their way from the source, through suppression, to the outputs.
#pragma once

#include <vector>

#include "reference/nms_task.hpp"

namespace cldet::reference {

/// What a detection reports.
struct Figure {
  Box box{};  ///< Corners, or a rotated box with its angle in the input's unit.
  float score = 0;
  std::vector<float> keypoints{};
};

/// A candidate in the frame of suppression: clipped to its image, and moved with its tile.
Figure figure_of(const Task& task, const Candidate& candidate);

/// Puts swapped corners in order, if the format and the rules ask for it.
Box reordered(const Task& task, Box corners);

/// Fills in the shapes, moved apart by class if `offset` is set.
void add_shapes(const Task& task, Candidates& candidates, bool offset);

/// Takes the figure of `candidate` through the letterbox, and its box to the output format.
Figure for_output(const Task& task, const Candidate& candidate, Figure figure);

}  // namespace cldet::reference
