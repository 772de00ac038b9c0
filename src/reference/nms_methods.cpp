#include "reference/nms_methods.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

namespace cldet::reference {
namespace {

using engine::IouTest;

class Suppression {
 public:
  Suppression(const NmsOptions& options, bool across_classes)
      : options_(options),
        rules_(engine::rules_of(options.rules)),
        across_classes_(across_classes),
        pixel_(options.plus_one ? 1 : 0),
        threshold_(static_cast<float>(options.iou_threshold)) {
    // An FP32 value exceeds a double exactly when it exceeds that double rounded down.
    if (rules_.iou_test == IouTest::above_double && threshold_ > options.iou_threshold) {
      threshold_ = std::nextafter(threshold_, 0.0F);
    }
  }

  /// Keeps each box that no kept box overlaps too much.
  Candidates greedy(const Candidates& ranked) {
    Candidates kept;
    std::map<std::int32_t, std::int64_t> kept_of_class;
    std::map<std::int32_t, std::vector<Shape>> rivals_of_class;
    for (const Candidate& candidate : ranked) {
      if (static_cast<std::int64_t>(kept.size()) == options_.max_total) break;
      if (kept_of_class[candidate.class_id] == options_.max_per_class) continue;
      std::vector<Shape>& rivals = rivals_of_class[across_classes_ ? 0 : candidate.class_id];
      const auto removes = [&](const Shape& rival) {
        return too_much(overlap(rival, candidate.shape));
      };
      if (std::any_of(rivals.begin(), rivals.end(), removes)) continue;

      kept.push_back(candidate);
      rivals.push_back(candidate.shape);
      ++kept_of_class[candidate.class_id];
      if (threshold_ > 0.5F) threshold_ *= static_cast<float>(options_.eta);
    }
    return kept;
  }

  /// Keeps the best box, lowers the scores of the rest by their overlap with it, and repeats.
  [[nodiscard]] Candidates soft(Candidates rest) const {
    const std::int64_t limit = std::min(options_.max_total, options_.max_per_class);
    const auto by_rank = [&](const auto& a, const auto& b) { return ranks_before(a, b, rules_); };
    Candidates kept;
    while (!rest.empty() && static_cast<std::int64_t>(kept.size()) < limit) {
      const auto best = std::min_element(rest.begin(), rest.end(), by_rank);
      kept.push_back(*best);
      rest.erase(best);
      Candidates next;
      for (Candidate other : rest) {
        const float before = other.score;
        if (are_rivals(kept.back(), other)) {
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
    std::vector<float> worst_iou(ranked.size(), 0);
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      float decay = 1;
      for (std::size_t better = 0; better < i; ++better) {
        if (!are_rivals(ranked[better], ranked[i])) continue;
        const float iou = overlap(ranked[better].shape, ranked[i].shape).iou();
        if (!(iou > 0)) continue;
        worst_iou[i] = std::max(worst_iou[i], iou);
        decay = std::min(decay, matrix_decay(iou, worst_iou[better]));
      }
      Candidate decayed = ranked[i];
      decayed.score *= decay;
      if (survives_decay(decayed.score)) kept.push_back(decayed);
    }
    return kept;
  }

 private:
  [[nodiscard]] bool are_rivals(const Candidate& a, const Candidate& b) const {
    return across_classes_ || a.class_id == b.class_id;
  }

  [[nodiscard]] Overlap overlap(const Shape& a, const Shape& b) const {
    return options_.box_format == BoxFormat::rotated ? rotated_overlap(a, b)
                                                     : upright_overlap(a, b, pixel_);
  }

  /// Never true of a NaN.
  [[nodiscard]] bool too_much(const Overlap& overlap) const {
    if (overlap.intersection == 0) return rules_.iou_test == IouTest::at_least && threshold_ == 0;
    if (rules_.iou_test == IouTest::at_least) return overlap.iou() >= threshold_;
    if (rules_.iou_test == IouTest::product_above) {
      return overlap.intersection > threshold_ * overlap.united;
    }
    return overlap.iou() > threshold_;
  }

  [[nodiscard]] float soft_decay(const Overlap& overlap) const {
    const float iou = overlap.iou();
    if (options_.method == NmsMethod::soft_linear) return too_much(overlap) ? 1 - iou : 1;
    const auto sigma = static_cast<float>(options_.soft_sigma);
    return iou > 0 ? std::exp((-0.5F / sigma * iou) * iou) : 1;
  }

  [[nodiscard]] float matrix_decay(float iou, float better_iou) const {
    if (options_.method == NmsMethod::matrix_linear) return (1 - iou) / (1 - better_iou + 1e-10F);
    const auto sigma = static_cast<float>(options_.matrix_sigma);
    return std::exp((better_iou * better_iou - iou * iou) * sigma);
  }

  [[nodiscard]] bool survives_decay(float score) const {
    const std::optional<double> least =
        options_.decayed_threshold ? options_.decayed_threshold : options_.score_threshold;
    return least ? score > static_cast<float>(*least) : !std::isnan(score);
  }

  const NmsOptions& options_;
  const engine::Rules& rules_;
  bool across_classes_;
  float pixel_;
  float threshold_;
};

}  // namespace

bool ranks_before(const Candidate& a, const Candidate& b, const engine::Rules& rules) {
  if (a.score != b.score) return a.score > b.score;
  if (rules.ties_by_box) return std::tie(a.index, a.class_id) < std::tie(b.index, b.class_id);
  return std::tie(a.class_id, a.index) < std::tie(b.class_id, b.index);
}

Candidates suppress(const Candidates& ranked, const NmsOptions& options, bool across_classes) {
  Suppression suppression(options, across_classes);
  switch (options.method) {
    case NmsMethod::greedy:
      return suppression.greedy(ranked);
    case NmsMethod::soft_linear:
    case NmsMethod::soft_gaussian:
      return suppression.soft(ranked);
    case NmsMethod::matrix_linear:
    case NmsMethod::matrix_gaussian:
      return suppression.matrix(ranked);
    case NmsMethod::fast:
    case NmsMethod::none:
      break;
  }
  return ranked;
}

}  // namespace cldet::reference
