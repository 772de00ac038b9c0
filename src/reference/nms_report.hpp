// From the outcome of suppression to the outputs: merge, decode and order.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/nms_geometry.hpp"

namespace cldet::reference {

/// What some slots of the outputs hold.
struct Entries {
  /// Appends a candidate, with its figure in the frame of suppression.
  void add(const Task& task, const Candidate& candidate, Figure figure);

  /// Appends one of other entries.
  void add(const Entries& from, std::size_t index);

  /// Appends an image's detections, merged if the options say so.
  void add(const Task& task, const Outcome& outcome);

  /// The images must follow each other, each in rank order.
  void put_in_output_order(const NmsOptions& options);

  std::vector<Detection> detections;
  std::vector<float> rank_scores;
  std::vector<float> keypoints;
  std::vector<float> network_boxes;  ///< None if the boxes are rotated.
};

/// Appends an image's part of `NmsOutputs::owners`.
void append_owners(const Task& task, const Outcome& outcome, std::vector<std::int32_t>& owners);

}  // namespace cldet::reference
