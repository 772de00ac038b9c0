#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reference/nms_task.hpp"

namespace cldet::reference {

/// Decodes scores, and tells which pairs are candidates.
class Scores {
 public:
  explicit Scores(const Task& task);

  struct Range {
    std::int32_t first, end;
  };

  /// Appends the candidates of an image or tile.
  void find(std::int32_t image, Candidates& found);

  /// Appends those of one box. Its other scores must be too low to pass.
  void find_in_box(Place place, Range columns, Candidates& found);

  /// Whether a stored score alone decides on its pair.
  [[nodiscard]] bool stand_alone() const;

  /// If so: takes pairs with their columns and stored scores, and leaves the candidates.
  void sift(Candidates& pairs) const;

  /// The image's first valid box, in the first class that is not background, or in class 0 if the
  /// rules say so.
  std::optional<Candidate> first_pair(std::int32_t image);

 private:
  [[nodiscard]] bool is_valid(Place place) const;
  [[nodiscard]] float probability(float value) const;
  [[nodiscard]] bool clears(float score, float least) const;
  [[nodiscard]] bool passes(float score) const;
  [[nodiscard]] bool passes_in_class(std::int32_t class_id, float score) const;
  [[nodiscard]] std::int32_t first_class_id(Place place) const;
  void decode(Place place, Range columns);

  const Task& task_;
  std::optional<float> threshold_;
  std::vector<Range> valid_boxes_;  ///< Of each image.
  std::vector<float> scores_;       ///< Of the box last decoded.
};

}  // namespace cldet::reference
