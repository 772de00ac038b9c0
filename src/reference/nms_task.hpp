// What all steps of the reference share.
#pragma once

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "nms/spec/rules.hpp"
#include "reference/nms_overlap.hpp"
#include "reference/nms_source.hpp"

namespace cldet::reference {

/// A (box, class) pair.
struct Candidate {
  Place place{};
  std::int32_t class_id = 0;
  float score = 0;  ///< Still a logit if `Task::ranks_logits`.
  Shape shape{};
};

using Candidates = std::vector<Candidate>;

/// Valid inputs, and their options with nothing left for the rules or the model to settle.
struct Task {
  Task(const HostNmsInputs& valid_inputs, const NmsOptions& given);

  /// Whether `a` goes first: score falling, then class rising, then box rising.
  [[nodiscard]] bool ranks_before(const Candidate& a, const Candidate& b) const {
    if (a.score != b.score) return a.score > b.score;
    const auto box = [](const Place& place) { return std::tie(place.image, place.box); };
    if (a.class_id != b.class_id && (!rules.ties_by_box || box(a.place) == box(b.place))) {
      return a.class_id < b.class_id;
    }
    return box(a.place) < box(b.place);
  }

  /// A box's number in the outputs.
  [[nodiscard]] std::int32_t number_of(Place place) const {
    return inputs.tiles ? place.image * contents.boxes + place.box : place.box;
  }

  [[nodiscard]] bool is_rotated() const { return contents.box_format == BoxFormat::rotated; }

  const HostNmsInputs& inputs;
  const engine::Rules& rules;
  std::unique_ptr<const Source> source;
  const Contents& contents;
  NmsOptions options;

  /// The sigmoid can wait until the output.
  bool ranks_logits = false;
};

}  // namespace cldet::reference
