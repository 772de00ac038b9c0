// Greedy NMS as other libraries run it in FP16, modelled on the CPU to show what that loses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "cldet/nms.hpp"

namespace cldet::support {

enum class Precision {
  fp32,
  fp16_storage,     ///< Boxes and scores rounded to FP16, arithmetic in FP32: what cldet does.
  fp16_offsets,     ///< As that, but classes are kept apart by offsets made and added in FP16.
  fp16_arithmetic,  ///< As `fp16_storage`, but each step of the IoU is rounded to FP16.
};

/// A box and one of its classes.
struct Pair {
  std::int32_t index;
  std::int32_t class_id;
  float score;
  std::array<float, 4> box;
};

/// The pairs of an image that pass the score threshold in FP32 or in FP16, by class and then box.
std::vector<Pair> possible_candidates(const HostNmsInputs& inputs, const NmsOptions& options,
                                      std::int64_t image);

/// The outcome for each of an image's pairs. Of the options, it follows the two thresholds, the two
/// limits on detections, and the corner and centre forms; the rules are the default ones.
class ModelRun {
 public:
  enum class Fate { below_threshold, over_limit, suppressed, kept };

  /// `progress` is told now and then which share of the work is done.
  ModelRun(const std::vector<Pair>& pairs, const NmsOptions& options, Precision precision,
           const std::function<void(double)>& progress = {});

  /// The kept pairs, best first.
  [[nodiscard]] const std::vector<std::size_t>& kept() const { return kept_; }

  [[nodiscard]] Fate fate(std::size_t pair) const { return entries_[pair].fate; }
  [[nodiscard]] float score(std::size_t pair) const { return entries_[pair].score; }

  /// The best kept pair that suppressed this one.
  [[nodiscard]] std::size_t suppressor(std::size_t pair) const { return entries_[pair].suppressor; }

  /// Two pairs' overlap as this precision computes it; 0 if their classes keep them apart.
  [[nodiscard]] float iou(std::size_t first, std::size_t second) const;

 private:
  struct Entry {
    std::array<float, 4> corners;
    float score;
    std::int32_t group;  ///< Only entries of one group meet.
    Fate fate;
    std::size_t suppressor;
  };

  void add_offsets(const std::vector<Pair>& pairs, const std::vector<std::size_t>& candidates);
  void suppress(const std::vector<Pair>& pairs, const std::vector<std::size_t>& ranked,
                const NmsOptions& options, const std::function<void(double)>& progress);

  /// Applied to the result of each arithmetic step.
  float (*step_)(float);
  std::vector<Entry> entries_;
  std::vector<std::size_t> kept_;
};

/// A box's corners, in order, from its corner or centre form.
std::array<float, 4> ordered_corners(const std::array<float, 4>& box, BoxFormat format);

}  // namespace cldet::support
