#include "nms/cpu_loop.hpp"

#include <algorithm>

#include "nms/overlap.hpp"
#include "support/array.hpp"

namespace cldet::bench {
namespace {

/// Probabilities order as their bits do, so FP16 scores need no conversion. Returns the bits of
/// the largest value that does not pass the threshold.
std::int32_t threshold_bits(Type type, std::optional<double> threshold) {
  if (!threshold) return -1;
  const double limit = static_cast<float>(*threshold);
  const support::Array nearest(type, {1}, {limit});
  if (type == Type::f32) return *nearest.data<std::int32_t>();
  return *nearest.data<std::int16_t>() - (nearest.get(0) > limit ? 1 : 0);
}

}  // namespace

CpuLoop::CpuLoop(const HostNmsInputs& inputs, const NmsOptions& options)
    : inputs_(inputs),
      options_(options),
      boxes_(inputs.boxes.shape[1]),
      scores_(support::element_count(inputs.scores.shape) / inputs.scores.shape[0]),
      threshold_bits_(threshold_bits(inputs.scores.type, options.score_threshold)) {}

const std::vector<Detection>& CpuLoop::run() {
  detections_.clear();
  for (std::int32_t image = 0; image < inputs_.scores.shape[0]; ++image) {
    if (inputs_.scores.type == Type::f16) {
      filter<std::int16_t>(image);
    } else {
      filter<std::int32_t>(image);
    }
    suppress(image);
  }
  return detections_;
}

/// A key is the inverted score above class * N + box, so keys rise in the order of suppression.
template <class Bits>
void CpuLoop::filter(std::int64_t image) {
  constexpr std::int64_t run_length = 128;
  const Bits* scores = static_cast<const Bits*>(inputs_.scores.data) + image * scores_;
  const std::int32_t* ids =
      inputs_.classes ? static_cast<const std::int32_t*>(inputs_.classes->data) + image * boxes_
                      : nullptr;
  const auto threshold = static_cast<Bits>(threshold_bits_);
  keys_.clear();
  for (std::int64_t start = 0; start < scores_; start += run_length) {
    const std::int64_t end = std::min(start + run_length, scores_);
    Bits best = threshold;
    for (std::int64_t i = start; i < end; ++i) best = std::max(best, scores[i]);
    if (best == threshold) continue;
    for (std::int64_t i = start; i < end; ++i) {
      if (scores[i] <= threshold) continue;
      const std::uint64_t inverted = ~static_cast<std::uint32_t>(scores[i]);
      keys_.push_back(inverted << 32 | (ids != nullptr ? ids[i] * boxes_ + i : i));
    }
  }
}

void CpuLoop::suppress(std::int32_t image) {
  for (Kept& kept : kept_by_class_) {
    kept.blocks.clear();
    kept.count = 0;
  }
  const float* boxes = static_cast<const float*>(inputs_.boxes.data) + image * boxes_ * 4;
  const auto candidates = static_cast<std::int64_t>(keys_.size());
  std::int64_t room = std::min(options_.max_total, candidates);
  std::int64_t sorted = 0;
  for (std::int64_t next = 0; next < candidates && room > 0; ++next) {
    if (next == sorted) {
      sorted = std::min(candidates, 2 * sorted + 4 * room);
      std::nth_element(keys_.begin() + next, keys_.begin() + sorted, keys_.end());
      std::sort(keys_.begin() + next, keys_.begin() + sorted);
    }
    const auto pair = static_cast<std::uint32_t>(keys_[next]);
    const std::uint32_t class_id = pair / static_cast<std::uint32_t>(boxes_);
    const std::int64_t index = pair - class_id * boxes_;
    if (class_id >= kept_by_class_.size()) kept_by_class_.resize(class_id + 1);
    const Corners box = corners_at(boxes + index * 4);
    if (!try_keep(kept_by_class_[class_id], box)) continue;
    detections_.push_back(
        {image, static_cast<std::int32_t>(index), static_cast<std::int32_t>(class_id), 0, box});
    --room;
  }
}

bool CpuLoop::try_keep(Kept& kept, const Corners& box) const {
  const auto threshold = static_cast<float>(options_.iou_threshold);
  for (const Block& block : kept.blocks) {
    int overlaps = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Corners other = {block[0][lane], block[1][lane], block[2][lane], block[3][lane]};
      overlaps |= iou(other, box) > threshold ? 1 : 0;
    }
    if (overlaps != 0) return false;
  }
  const std::size_t lane = kept.count++ % lanes;
  if (lane == 0) kept.blocks.emplace_back();
  for (std::size_t value = 0; value < 4; ++value) kept.blocks.back()[value][lane] = box[value];
  return true;
}

}  // namespace cldet::bench
