#include "reference/nms_methods.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "reference/nms_match.hpp"

namespace cldet::reference {
namespace {

class Suppression {
 public:
  Suppression(const Task& task, const Shapes& shapes)
      : task_(task),
        options_(task.options),
        shapes_(shapes),
        matcher_(task),
        threshold_(matcher_.first_threshold()) {}

  /// Those of `ranked` that the method keeps. May stop once a limit is reached.
  [[nodiscard]] Candidates survivors(const Candidates& ranked) const {
    switch (options_.method) {
      case NmsMethod::greedy:
      case NmsMethod::fast:
        return greedy_or_fast(ranked);
      case NmsMethod::soft_linear:
      case NmsMethod::soft_gaussian:
        return soft(with_shapes(ranked));
      case NmsMethod::matrix_linear:
      case NmsMethod::matrix_gaussian:
        return matrix(with_shapes(ranked));
      case NmsMethod::none:
        break;
    }
    return ranked;
  }

  [[nodiscard]] std::vector<std::int32_t> owners(const Candidates& ranked,
                                                 const Candidates& kept) const {
    struct Kept {
      std::vector<Shape> shapes;
      std::vector<std::int32_t> positions;  ///< In `kept`.
    };
    std::map<std::int32_t, Kept> kept_of_group;
    std::vector<std::int32_t> found;
    std::int32_t passed = 0;
    for (const Candidate& candidate : ranked) {
      auto& [shapes, positions] = kept_of_group[shapes_.group_of(candidate)];
      if (static_cast<std::size_t>(passed) < kept.size() &&
          !task_.ranks_before(candidate, kept[passed])) {
        shapes.push_back(shapes_.of(candidate));
        positions.push_back(passed);
        found.push_back(passed++);
      } else {
        const std::int64_t match = first_match(shapes, shapes_.of(candidate), threshold_);
        found.push_back(match < 0 ? -1 : positions[match]);
      }
    }
    return found;
  }

 private:
  struct Entrant {
    Candidate candidate;
    Shape shape;
  };

  [[nodiscard]] std::vector<Entrant> with_shapes(const Candidates& candidates) const {
    std::vector<Entrant> entrants;
    for (const Candidate& one : candidates) entrants.push_back({one, shapes_.of(one)});
    return entrants;
  }

  /// The position of the first of the `rivals` that overlaps `shape` too much, or -1.
  [[nodiscard]] std::int64_t first_match(const std::vector<Shape>& rivals, const Shape& shape,
                                         float threshold) const {
    for (std::size_t i = 0; i < rivals.size(); ++i) {
      if (matcher_.too_much(matcher_.overlap(rivals[i], shape), threshold))
        return static_cast<std::int64_t>(i);
    }
    return -1;
  }

  /// Keeps each box that no kept box overlaps too much or, in Fast NMS, no better box.
  [[nodiscard]] Candidates greedy_or_fast(const Candidates& ranked) const {
    Candidates kept;
    std::map<std::int32_t, std::int64_t> kept_of_class;
    std::map<std::int32_t, std::vector<Shape>> rivals_of_group;
    float threshold = threshold_;
    for (const Candidate& candidate : ranked) {
      if (static_cast<std::int64_t>(kept.size()) == options_.max_total) break;
      if (kept_of_class[candidate.class_id] == options_.max_per_class) continue;
      const Shape shape = shapes_.of(candidate);
      std::vector<Shape>& rivals = rivals_of_group[shapes_.group_of(candidate)];
      const bool stays = first_match(rivals, shape, threshold) < 0;
      if (stays || options_.method == NmsMethod::fast) rivals.push_back(shape);
      if (!stays) continue;

      kept.push_back(candidate);
      ++kept_of_class[candidate.class_id];
      threshold = matcher_.next_threshold(threshold);
    }
    return kept;
  }

  /// Keeps the best box, lowers the scores of the rest by their overlap with it, and repeats.
  [[nodiscard]] Candidates soft(std::vector<Entrant> rest) const {
    const std::int64_t limit = std::min(options_.max_total, options_.max_per_class);
    const auto by_rank = [&](const Entrant& a, const Entrant& b) {
      return task_.ranks_before(a.candidate, b.candidate);
    };
    Candidates kept;
    while (!rest.empty() && static_cast<std::int64_t>(kept.size()) < limit) {
      const auto place = std::min_element(rest.begin(), rest.end(), by_rank);
      const Entrant best = *place;
      kept.push_back(best.candidate);
      rest.erase(place);
      std::size_t left = 0;
      for (const Entrant& other : rest) {
        float score = other.candidate.score;
        if (shapes_.group_of(best.candidate) == shapes_.group_of(other.candidate)) {
          score *= soft_decay(matcher_.overlap(best.shape, other.shape));
        }
        if (score != other.candidate.score && !survives_decay(score)) continue;
        rest[left] = other;
        rest[left++].candidate.score = score;
      }
      rest.resize(left);
    }
    return kept;
  }

  /// Lowers each score by its worst overlap with a better box, discounted by that box's own worst.
  [[nodiscard]] Candidates matrix(const std::vector<Entrant>& ranked) const {
    Candidates kept;
    std::vector<float> worst(ranked.size(), 0);
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      Candidate decayed = ranked[i].candidate;
      float decay = 1;
      for (std::size_t better = 0; better < i; ++better) {
        if (shapes_.group_of(ranked[better].candidate) != shapes_.group_of(decayed)) continue;
        const float value = matcher_.overlap(ranked[better].shape, ranked[i].shape).value();
        if (!(value > 0)) continue;
        worst[i] = std::max(worst[i], value);
        decay = std::min(decay, matrix_decay(value, worst[better]));
      }
      decayed.score *= decay;
      if (survives_decay(decayed.score)) kept.push_back(decayed);
    }
    return kept;
  }

  [[nodiscard]] float soft_decay(const Overlap& overlap) const {
    const float value = overlap.value();
    if (options_.method == NmsMethod::soft_linear)
      return matcher_.too_much(overlap, threshold_) ? 1 - value : 1;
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
  const Shapes& shapes_;
  Matcher matcher_;
  float threshold_;
};

/// In rank order: the best of each class up to `per_class`, and the best `total` of those.
Candidates best_of(const Task& task, Candidates candidates, std::int64_t total,
                   std::int64_t per_class) {
  std::sort(candidates.begin(), candidates.end(),
            [&](const Candidate& a, const Candidate& b) { return task.ranks_before(a, b); });
  Candidates best;
  std::map<std::int32_t, std::int64_t> seen_of_class;
  for (const Candidate& candidate : candidates) {
    if (static_cast<std::int64_t>(best.size()) == total) break;
    if (seen_of_class[candidate.class_id]++ < per_class) best.push_back(candidate);
  }
  return best;
}

}  // namespace

Outcome suppress(const Task& task, const Shapes& shapes, Candidates candidates) {
  const NmsOptions& options = task.options;
  const Suppression suppression(task, shapes);
  Outcome outcome;
  auto& [entered, kept, owners] = outcome;
  entered = best_of(task, std::move(candidates), options.max_candidates,
                    options.max_candidates_per_class);

  std::map<std::int32_t, Candidates> lists;
  for (const Candidate& candidate : entered) {
    lists[task.goes_class_by_class() ? candidate.class_id : 0].push_back(candidate);
  }
  for (const auto& [id, list] : lists) {
    const Candidates survivors = suppression.survivors(list);
    kept.insert(kept.end(), survivors.begin(), survivors.end());
  }
  kept = best_of(task, std::move(kept), options.max_total, options.max_per_class);
  if (task.needs_owners()) owners = suppression.owners(entered, kept);
  return outcome;
}

}  // namespace cldet::reference
