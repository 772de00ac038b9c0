#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cldet/nms.hpp"
#include "nms/rules.hpp"
#include "reference/nms_overlap.hpp"

namespace cldet::reference {

/// A (box, class) pair of an image.
struct Candidate {
  std::int32_t image = 0;
  std::int32_t index = 0;
  std::int32_t class_id = 0;
  float score = 0;  ///< Still a logit where the sigmoid can wait until the output.
  Shape shape{};
};

using Candidates = std::vector<Candidate>;

/// One image of the inputs: what its scores and boxes mean, on the way in and on the way out.
class Image {
 public:
  Image(const HostNmsInputs& inputs, const NmsOptions& options, std::int32_t image);

  [[nodiscard]] bool has_boxes() const { return first_box_ < end_box_ && class_count_ > 0; }

  /// The pairs that pass the thresholds, in no particular order and without their shapes.
  [[nodiscard]] Candidates candidates() const;

  /// The first box, in the first class that is not background, or in class 0 if the rules say so.
  [[nodiscard]] Candidate first_pair() const;

  /// Fills in the shapes, moved apart by class if `offset` is set.
  void add_shapes(Candidates& candidates, bool offset) const;

  [[nodiscard]] Detection detection(const Candidate& candidate) const;

 private:
  using Box = std::array<float, 4>;

  [[nodiscard]] bool ranks_logits() const;
  [[nodiscard]] float score_threshold() const;
  [[nodiscard]] float probability(const HostTensor& view, const Dims& index) const;
  [[nodiscard]] Candidate pair(std::int32_t box, std::int32_t row) const;
  [[nodiscard]] float box_value(const Candidate& candidate, std::int64_t value) const;
  [[nodiscard]] Box stored_box(const Candidate& candidate) const;
  [[nodiscard]] Box decoded_box(const Candidate& candidate) const;
  [[nodiscard]] Box corners(const Candidate& candidate) const;
  [[nodiscard]] Box output_box(const Candidate& candidate) const;

  const HostNmsInputs& inputs_;
  const NmsOptions& options_;
  const engine::Rules& rules_;
  std::int32_t image_;
  std::int32_t class_count_;
  std::int32_t first_box_ = 0;
  std::int32_t end_box_ = 0;
};

}  // namespace cldet::reference
