#include "reference/nms_methods.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "reference/nms_rivals.hpp"

namespace cldet::reference {
namespace {

using engine::IouTest;

class Suppression {
 public:
  Suppression(const Task& task, bool across_classes)
      : task_(task),
        options_(task.options),
        across_classes_(across_classes),
        pixel_(options_.plus_one ? 1 : 0),
        test_(task.rules.iou_test),
        threshold_(static_cast<float>(options_.iou_threshold)) {
    // An FP32 value exceeds a double exactly when it exceeds that double rounded down.
    if (test_ == IouTest::above_double && threshold_ > options_.iou_threshold) {
      threshold_ = std::nextafter(threshold_, 0.0F);
    }
  }

  /// Keeps each box that no kept box overlaps too much or, in Fast NMS, no better box.
  Candidates greedy_or_fast(const Candidates& ranked) {
    Candidates kept;
    kept.reserve(std::min<std::size_t>(ranked.size(), options_.max_total));
    const bool limits_classes = options_.max_per_class != no_limit;
    std::unordered_map<std::int32_t, std::int64_t> kept_of_class;
    std::unordered_map<std::int32_t, Rivals> rivals_of_group;
    for (const Candidate& candidate : ranked) {
      if (static_cast<std::int64_t>(kept.size()) == options_.max_total) break;
      if (limits_classes && kept_of_class[candidate.class_id] == options_.max_per_class) continue;
      Rivals& rivals = rivals_of_group[group_of(candidate)];
      const bool stays = first_match(rivals, candidate.shape) < 0;
      if (stays || options_.method == NmsMethod::fast) rivals.push_back(candidate.shape);
      if (!stays) continue;

      kept.push_back(candidate);
      if (limits_classes) ++kept_of_class[candidate.class_id];
      if (threshold_ > 0.5F) threshold_ *= static_cast<float>(options_.eta);
    }
    return kept;
  }

  /// Keeps the best box, lowers the scores of the rest by their overlap with it, and repeats.
  [[nodiscard]] Candidates soft(Candidates rest) const {
    const std::int64_t limit = std::min(options_.max_total, options_.max_per_class);
    const auto by_rank = [&](const auto& a, const auto& b) { return task_.ranks_before(a, b); };
    Candidates kept;
    while (!rest.empty() && static_cast<std::int64_t>(kept.size()) < limit) {
      const auto best = std::min_element(rest.begin(), rest.end(), by_rank);
      kept.push_back(*best);
      rest.erase(best);
      Candidates next;
      for (Candidate other : rest) {
        const float before = other.score;
        if (group_of(kept.back()) == group_of(other)) {
          other.score *= soft_decay(overlap(kept.back().shape, other.shape));
        }
        if (other.score == before || survives_decay(other.score)) next.push_back(other);
      }
      rest = std::move(next);
    }
    return kept;
  }

  /// Lowers each score by its worst overlap with a better box, discounted by that box's own worst.
  [[nodiscard]] Candidates matrix(const Candidates& ranked) const {
    Candidates kept;
    std::vector<float> worst(ranked.size(), 0);
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      float decay = 1;
      for (std::size_t better = 0; better < i; ++better) {
        if (group_of(ranked[better]) != group_of(ranked[i])) continue;
        const float value = overlap(ranked[better].shape, ranked[i].shape).value();
        if (!(value > 0)) continue;
        worst[i] = std::max(worst[i], value);
        decay = std::min(decay, matrix_decay(value, worst[better]));
      }
      Candidate decayed = ranked[i];
      decayed.score *= decay;
      if (survives_decay(decayed.score)) kept.push_back(decayed);
    }
    return kept;
  }

  [[nodiscard]] std::vector<std::int32_t> owners(const Candidates& ranked,
                                                 const Candidates& kept) const {
    struct Kept {
      Rivals shapes;
      std::vector<std::int32_t> positions;  ///< In `kept`.
    };
    std::unordered_map<std::int32_t, Kept> kept_of_group;
    std::vector<std::int32_t> found;
    std::int32_t passed = 0;
    for (const Candidate& candidate : ranked) {
      auto& [shapes, positions] = kept_of_group[group_of(candidate)];
      if (static_cast<std::size_t>(passed) < kept.size() &&
          !task_.ranks_before(candidate, kept[passed])) {
        shapes.push_back(candidate.shape);
        positions.push_back(passed);
        found.push_back(passed++);
      } else {
        const std::int64_t match = first_match(shapes, candidate.shape);
        found.push_back(match < 0 ? -1 : positions[match]);
      }
    }
    return found;
  }

 private:
  /// Only boxes of one group affect each other.
  [[nodiscard]] std::int32_t group_of(const Candidate& candidate) const {
    return across_classes_ ? 0 : candidate.class_id;
  }

  [[nodiscard]] bool measures_areas() const {
    return options_.overlap == OverlapMeasure::iou || options_.overlap == OverlapMeasure::ios;
  }

  [[nodiscard]] Overlap overlap(const Shape& a, const Shape& b) const {
    if (options_.overlap == OverlapMeasure::probiou) return probiou(a, b);
    if (options_.overlap == OverlapMeasure::diou)
      return diou(a, b, pixel_, static_cast<float>(options_.diou_exponent));
    if (task_.is_rotated()) return rotated_overlap(a, b, options_.overlap);
    return options_.overlap == OverlapMeasure::ios ? ios(a, b, pixel_) : iou(a, b, pixel_);
  }

  /// Never true of a NaN.
  [[nodiscard]] bool too_much(const Overlap& overlap) const {
    if (overlap.part == 0) return test_ == IouTest::at_least && threshold_ == 0 && measures_areas();
    if (test_ == IouTest::at_least) return overlap.value() >= threshold_;
    if (test_ == IouTest::product_above) return overlap.part > threshold_ * overlap.whole;
    return overlap.value() > threshold_;
  }

  /// The position of the first of the `rivals` that overlaps `shape` too much, or -1.
  [[nodiscard]] std::int64_t first_match(const Rivals& rivals, const Shape& shape) const {
    const auto matches = [&](const Shape& rival) { return too_much(overlap(rival, shape)); };
    if (task_.is_rotated() || too_much(Overlap{})) return rivals.find(matches);
    const float least = options_.overlap == OverlapMeasure::iou ? 0.99F * threshold_ : 0;
    return rivals.find_near(shape, pixel_, least, matches);
  }

  [[nodiscard]] float soft_decay(const Overlap& overlap) const {
    const float value = overlap.value();
    if (options_.method == NmsMethod::soft_linear) return too_much(overlap) ? 1 - value : 1;
    const auto sigma = static_cast<float>(options_.soft_sigma);
    return value > 0 ? std::exp((-0.5F / sigma * value) * value) : 1;
  }

  [[nodiscard]] float matrix_decay(float value, float of_better) const {
    if (options_.method == NmsMethod::matrix_linear) return (1 - value) / (1 - of_better + 1e-10F);
    const auto sigma = static_cast<float>(options_.matrix_sigma);
    return std::exp((of_better * of_better - value * value) * sigma);
  }

  [[nodiscard]] bool survives_decay(float score) const {
    const std::optional<double> least =
        options_.decayed_threshold ? options_.decayed_threshold : options_.score_threshold;
    return least ? score > static_cast<float>(*least) : !std::isnan(score);
  }

  const Task& task_;
  const NmsOptions& options_;
  bool across_classes_;
  float pixel_;
  IouTest test_;
  float threshold_;
};

}  // namespace

Candidates suppress(const Task& task, const Candidates& ranked, bool across_classes) {
  Suppression suppression(task, across_classes);
  switch (task.options.method) {
    case NmsMethod::greedy:
    case NmsMethod::fast:
      return suppression.greedy_or_fast(ranked);
    case NmsMethod::soft_linear:
    case NmsMethod::soft_gaussian:
      return suppression.soft(ranked);
    case NmsMethod::matrix_linear:
    case NmsMethod::matrix_gaussian:
      return suppression.matrix(ranked);
    case NmsMethod::none:
      break;
  }
  return ranked;
}

std::vector<std::int32_t> find_owners(const Task& task, const Candidates& ranked,
                                      const Candidates& kept, bool across_classes) {
  return Suppression(task, across_classes).owners(ranked, kept);
}

}  // namespace cldet::reference
