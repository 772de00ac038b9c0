#include "nms/margin.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace cldet::test {
namespace {

/// With owners wherever they have a say.
reference::NmsResult result_if_moved(Problem problem, double change) {
  NmsOptions& options = problem.options;
  options.iou_threshold = std::clamp(options.iou_threshold + change, 0.0, 1.0);
  options.soft_sigma *= 1 + change;
  options.matrix_sigma *= 1 + change;
  options.find_owners = options.find_owners || options.merge != BoxMerge::none;
  return problem.expected();
}

bool has_near_tie(const std::vector<Detection>& found) {
  const auto nearly_tie = [](const Detection& a, const Detection& b) {
    return a.score != b.score && std::abs(a.score - b.score) < 2e-6 * a.score + 1e-30;
  };
  return std::adjacent_find(found.begin(), found.end(), nearly_tie) != found.end();
}

bool has_exact_overlaps(const Problem& problem) {
  const auto& [inputs, options] = std::tie(problem.inputs, problem.options);
  const BoxCoding coding = inputs.head ? inputs.head->model.box_coding : BoxCoding::corner;
  return (coding == BoxCoding::center || coding == BoxCoding::corner) && !inputs.anchors &&
         !problem.is_rotated() && options.overlap != OverlapMeasure::diou &&
         !decays(options.method);
}

bool has_clear_overlaps(const Problem& problem) {
  const auto same = [](const Detection& a, const Detection& b) {
    return a.index == b.index && a.class_id == b.class_id && a.image == b.image;
  };
  const reference::NmsResult result = result_if_moved(problem, 0);
  const std::vector<Detection>& found = result.detections;
  for (const double change : {-2e-4, 2e-4}) {
    const reference::NmsResult other = result_if_moved(problem, change);
    if (result.owners != other.owners ||
        !std::equal(found.begin(), found.end(), other.detections.begin(), other.detections.end(),
                    same)) {
      return false;
    }
  }
  return !decays(problem.options.method) || !has_near_tie(found);
}

/// Looks at the pairs of all images that pass the threshold, or nearly do.
bool has_clear_scores(const Problem& problem) {
  Problem all{problem.inputs, {}};
  all.inputs.head->model.limits_pairs_to_boxes = false;
  all.inputs.head->model.max_candidates_per_level = no_limit;
  all.options.method = NmsMethod::none;
  all.options.batch_layout = BatchLayout::merged;
  const std::optional<double> threshold = problem.options.score_threshold;
  if (threshold) all.options.score_threshold = *threshold - 1e-5;
  const std::vector<Detection> pairs = all.expected().detections;
  return !has_near_tie(pairs) &&
         (pairs.empty() || pairs.back().score > threshold.value_or(-1) + 1e-5);
}

/// Two products that nearly tie may have the same rounded root, which then looks like a safe tie.
bool has_clear_products(Problem problem) {
  if (!problem.inputs.head || !problem.inputs.head->model.geometric_mean) return true;
  problem.inputs.head->model.geometric_mean = false;
  std::optional<double>& threshold = problem.options.score_threshold;
  if (threshold) threshold = *threshold * std::abs(*threshold);
  return has_clear_scores(problem);
}

}  // namespace

bool has_margin(const Problem& problem) {
  if (!divides_exactly() && !has_clear_products(problem)) return false;
  const auto& head = problem.inputs.head;
  if (head &&
      (head->model.score_coding != ScoreCoding::probabilities || head->model.geometric_mean) &&
      !has_clear_scores(problem))
    return false;
  return has_exact_overlaps(problem) || has_clear_overlaps(problem);
}

Problem draw_with_margin(const std::function<Problem()>& draw) {
  for (int attempt = 0; attempt < 300; ++attempt) {
    Problem problem = draw();
    if (has_margin(problem)) return problem;
  }
  throw std::logic_error("every problem drawn has a close call: draw smaller ones");
}

void drop_close_calls(const Problem& problem, Array& scores, double margin) {
  const auto fates = [&](double change) {
    const reference::NmsResult result = result_if_moved(problem, change);
    std::vector<std::int32_t> owners = result.owners;
    owners.resize(scores.size(), -1);
    for (const Detection& kept : result.detections) owners[kept.index] = kept.index;
    return owners;
  };
  for (bool dropped = !has_exact_overlaps(problem); dropped;) {
    const std::vector<std::int32_t> below = fates(-margin);
    const std::vector<std::int32_t> above = fates(margin);
    dropped = below != above;
    for (std::int64_t box = 0; box < scores.size(); ++box) {
      if (below[box] != above[box]) scores.set(box, nan);
    }
  }
}

}  // namespace cldet::test
