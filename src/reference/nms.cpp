// NMS from end to end: filter, rank, limit, suppress, limit again, pad and order.
#include "cldet/reference/nms.hpp"

#include <algorithm>
#include <map>

#include "nms/each_input.hpp"
#include "nms/validate.hpp"
#include "reference/nms_image.hpp"
#include "reference/nms_methods.hpp"
#include "runtime/views.hpp"

namespace cldet::reference {
namespace {

using engine::Rules;

/// In rank order: the best of each class up to `per_class`, and the best `total` of those.
Candidates best_of(Candidates candidates, std::int64_t total, std::int64_t per_class,
                   const Rules& rules) {
  std::sort(candidates.begin(), candidates.end(),
            [&](const auto& a, const auto& b) { return ranks_before(a, b, rules); });
  Candidates best;
  std::map<std::int32_t, std::int64_t> seen_of_class;
  for (const Candidate& candidate : candidates) {
    if (static_cast<std::int64_t>(best.size()) == total) break;
    if (seen_of_class[candidate.class_id]++ < per_class) best.push_back(candidate);
  }
  return best;
}

/// The image's detections, in rank order.
Candidates detect(const Image& image, const NmsOptions& options, const Rules& rules,
                  bool class_by_class) {
  Candidates candidates = image.candidates();
  const bool offset = options.class_mode == ClassMode::offset &&
                      static_cast<std::int64_t>(candidates.size()) <= rules.offset_up_to;
  image.add_shapes(candidates, offset);

  std::map<std::int32_t, Candidates> groups;
  for (const Candidate& candidate : best_of(std::move(candidates), options.max_candidates,
                                            options.max_candidates_per_class, rules)) {
    groups[class_by_class ? candidate.class_id : 0].push_back(candidate);
  }

  const bool across_classes = offset || options.class_mode == ClassMode::agnostic;
  Candidates kept;
  for (const auto& [id, group] : groups) {
    const Candidates survivors = suppress(group, options, across_classes);
    kept.insert(kept.end(), survivors.begin(), survivors.end());
  }
  return best_of(std::move(kept), options.max_total, options.max_per_class, rules);
}

Candidate lowest_scoring(const Image& image, const Candidates& ranked, const Rules& rules) {
  if (!rules.filler_from_first_box) return ranked.empty() ? image.first_pair() : ranked.back();
  std::map<std::int32_t, Candidate> last_of_class;
  for (const Candidate& candidate : ranked) last_of_class[candidate.class_id] = candidate;
  Candidate lowest = image.first_pair();
  for (const auto& [id, last] : last_of_class) {
    if (last.score < lowest.score) lowest = last;
  }
  return lowest;
}

Detection padding_of(const Image& image, const Candidates& ranked, const NmsOptions& options,
                     const Rules& rules) {
  if (options.padding == Padding::zero) return {};
  if (options.padding == Padding::min_score && image.has_boxes()) {
    return image.detection(lowest_scoring(image, ranked, rules));
  }
  const float value = rules.minus_one_value;
  const float angle = options.box_format == BoxFormat::rotated ? value : 0;
  return {-1, -1, -1, value, {value, value, value, value}, angle};
}

/// The images follow each other, each in rank order, so a stable sort by one key is enough.
void put_in_output_order(Candidates& detections, const NmsOptions& options) {
  std::stable_sort(detections.begin(), detections.end(), [&](const auto& a, const auto& b) {
    if (options.batch_layout != BatchLayout::merged && a.image != b.image) return a.image < b.image;
    return options.order == NmsOrder::by_class ? a.class_id < b.class_id : a.score > b.score;
  });
}

}  // namespace

NmsResult nms(const HostNmsInputs& inputs, const NmsOptions& options) {
  const engine::Problem problem = engine::check_problem(inputs, options);
  for (const auto& [name, view, role] : engine::each_input(inputs)) {
    if (view != nullptr) runtime::check_memory(name, *view);
  }

  const Rules& rules = engine::rules_of(options.rules);
  NmsOptions settled = options;
  if (rules.static_class_slots && options.max_per_class == 0) settled.max_per_class = no_limit;
  if (problem.classes == 1 && !inputs.classes) settled.class_mode = ClassMode::compare;
  const bool class_by_class = !inputs.classes && settled.class_mode == ClassMode::compare;

  NmsResult result;
  std::vector<Image> images;
  Candidates detections;
  for (std::int32_t index = 0; index < problem.images; ++index) {
    const Image& image = images.emplace_back(inputs, settled, index);
    const Candidates kept = detect(image, settled, rules, class_by_class);
    detections.insert(detections.end(), kept.begin(), kept.end());
    result.padding.push_back(padding_of(image, kept, settled, rules));
  }

  put_in_output_order(detections, options);
  for (const Candidate& candidate : detections) {
    result.detections.push_back(images[candidate.image].detection(candidate));
  }
  return result;
}

}  // namespace cldet::reference
