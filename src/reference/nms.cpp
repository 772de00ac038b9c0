// NMS from end to end: filter, rank, limit, suppress, limit again, merge, pad and order.
#include "cldet/reference/nms.hpp"

#include <algorithm>
#include <map>

#include "nms/spec/names.hpp"
#include "nms/spec/spec.hpp"
#include "reference/nms_geometry.hpp"
#include "reference/nms_merge.hpp"
#include "reference/nms_methods.hpp"
#include "reference/nms_ranking.hpp"
#include "reference/nms_scores.hpp"
#include "reference/nms_shortlist.hpp"
#include "runtime/check.hpp"
#include "runtime/views.hpp"

namespace cldet::reference {
namespace {

/// What a slot of the outputs holds.
struct Entry {
  Detection detection;
  float rank_score = 0;
  Box network_box{};
  std::vector<float> keypoints{};
};

/// An image after suppression. Both lists are in rank order.
struct Outcome {
  Candidates entered;
  Candidates kept;
  std::vector<std::int32_t>
      owners{};  ///< Of `entered`, as positions in `kept`, if they are needed.
};

/// In rank order: the best of each class up to `per_class`, and the best `total` of those.
Candidates best_of(const Task& task, Candidates candidates, std::int64_t total,
                   std::int64_t per_class) {
  rank(task, candidates);
  if (per_class != no_limit) {
    Candidates within_limit;
    std::map<std::int32_t, std::int64_t> seen_of_class;
    for (const Candidate& candidate : candidates) {
      if (seen_of_class[candidate.class_id]++ < per_class) within_limit.push_back(candidate);
    }
    candidates = std::move(within_limit);
  }
  candidates.resize(std::min<std::int64_t>(candidates.size(), total));
  return candidates;
}

Candidates suppress_class_by_class(const Task& task, const Candidates& ranked) {
  std::map<std::int32_t, Candidates> classes;
  for (const Candidate& candidate : ranked) classes[candidate.class_id].push_back(candidate);
  Candidates kept;
  for (const auto& [id, of_class] : classes) {
    const Candidates survivors = suppress(task, of_class, false);
    kept.insert(kept.end(), survivors.begin(), survivors.end());
  }
  return kept;
}

Outcome detect(const Task& task, Candidates candidates) {
  const NmsOptions& options = task.options;
  const bool offset = options.class_mode == ClassMode::offset &&
                      static_cast<std::int64_t>(candidates.size()) <= task.rules.offset_up_to;
  const bool across_classes = offset || options.class_mode == ClassMode::agnostic;
  // Plain greedy NMS gives the same in one pass over all classes, and can then stop early.
  const bool is_plain = options.method == NmsMethod::greedy && options.eta == 1;
  const bool class_by_class =
      task.contents.classes > 1 && options.class_mode == ClassMode::compare && !is_plain;
  add_shapes(task, candidates, offset);

  Outcome outcome;
  auto& [entered, kept, owners] = outcome;
  entered = best_of(task, std::move(candidates), options.max_candidates,
                    options.max_candidates_per_class);
  kept = class_by_class ? suppress_class_by_class(task, entered)
                        : suppress(task, entered, across_classes);
  kept = best_of(task, std::move(kept), options.max_total, options.max_per_class);
  if (options.find_owners || options.merge != BoxMerge::none)
    owners = find_owners(task, entered, kept, across_classes);
  return outcome;
}

Entry entry_of(const Task& task, const Candidate& candidate, Figure figure) {
  const Box network_box = figure.box;
  auto [box, score, keypoints] = for_output(task, candidate, std::move(figure));
  const Detection detection{task.inputs.tiles ? 0 : candidate.place.image,
                            task.number_of(candidate.place),
                            candidate.class_id,
                            score,
                            {box[0], box[1], box[2], box[3]},
                            box[4]};
  return {detection, candidate.score, network_box, std::move(keypoints)};
}

void append_entries(const Task& task, const Outcome& outcome, std::vector<Entry>& entries) {
  const auto& [entered, kept, owners] = outcome;
  if (entries.empty()) entries.reserve(kept.size());
  if (task.options.merge == BoxMerge::none) {
    for (const Candidate& candidate : kept)
      entries.push_back(entry_of(task, candidate, figure_of(task, candidate)));
    return;
  }
  std::vector<Candidates> owned(kept.size());
  for (std::size_t i = 0; i < entered.size(); ++i) {
    const std::int32_t owner = owners[i];
    if (owner >= 0 && task.ranks_before(kept[owner], entered[i]))
      owned[owner].push_back(entered[i]);
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    entries.push_back(entry_of(task, kept[i], merged(task, kept[i], std::move(owned[i]))));
  }
}

void append_owners(const Task& task, const Outcome& outcome, std::vector<std::int32_t>& owners) {
  const Contents& contents = task.contents;
  const bool row_per_class = contents.classes != 1 && !task.options.best_class_only;
  const std::size_t boxes =
      static_cast<std::size_t>(contents.boxes) * (task.inputs.tiles ? contents.images : 1);
  const std::size_t start = owners.size();
  owners.resize(
      runtime::host_size("owners", start + boxes * (row_per_class ? contents.classes : 1)), -1);
  for (std::size_t i = 0; i < outcome.entered.size(); ++i) {
    if (outcome.owners[i] < 0) continue;
    const Candidate& candidate = outcome.entered[i];
    const std::size_t row = start + (row_per_class ? candidate.class_id * boxes : 0);
    owners[row + task.number_of(candidate.place)] =
        task.number_of(outcome.kept[outcome.owners[i]].place);
  }
}

Entry blank_entry(const Task& task) {
  const bool zero = task.options.padding == Padding::zero;
  const std::int32_t id = zero ? 0 : -1;
  const float value = zero ? 0 : task.rules.minus_one_value;
  const std::size_t keypoint_values =
      static_cast<std::size_t>(task.contents.keypoints) * task.contents.keypoint_values;
  return {{id, id, id, value, {value, value, value, value}, task.is_rotated() ? value : 0},
          value,
          {value, value, value, value},
          std::vector<float>(keypoint_values, value)};
}

/// `kept` points at the image's `count` entries, in rank order.
Entry padding_of(const Task& task, const std::optional<Candidate>& first_pair, const Entry* kept,
                 std::size_t count) {
  if (task.options.padding != Padding::min_score) return blank_entry(task);
  if (count > 0 && !(task.rules.filler_from_first_box && first_pair)) return kept[count - 1];
  if (!first_pair) return blank_entry(task);

  std::map<std::int32_t, const Entry*> last_of_class;
  for (std::size_t i = 0; i < count; ++i) last_of_class[kept[i].detection.class_id] = &kept[i];
  Entry lowest = entry_of(task, *first_pair, figure_of(task, *first_pair));
  for (const auto& [id, last] : last_of_class) {
    if (last->rank_score < lowest.rank_score) lowest = *last;
  }
  return lowest;
}

/// The images follow each other, each in rank order, so a stable sort by one key is enough.
void put_in_output_order(std::vector<Entry>& entries, const NmsOptions& options) {
  const bool by_class = options.order == NmsOrder::by_class;
  const bool by_image = options.batch_layout != BatchLayout::merged;
  if (by_image && !by_class) return;
  std::stable_sort(entries.begin(), entries.end(), [&](const Entry& a, const Entry& b) {
    if (by_image && a.detection.image != b.detection.image)
      return a.detection.image < b.detection.image;
    return by_class ? a.detection.class_id < b.detection.class_id : a.rank_score > b.rank_score;
  });
}

}  // namespace

NmsResult nms_among(const Task& task, const Shortlists* shortlists) {
  const HostNmsInputs& inputs = task.inputs;
  const NmsOptions& options = task.options;
  const std::int32_t images = inputs.tiles ? 1 : task.contents.images;
  const std::int32_t tiles = inputs.tiles ? task.contents.images : 1;
  Scores scores(task);
  NmsResult result;
  std::vector<Entry> entries;
  std::vector<Entry> padding;
  for (std::int32_t image = 0; image < images; ++image) {
    Candidates candidates;
    for (std::int32_t part = image; part < image + tiles; ++part) {
      scores.find(part, shortlists != nullptr ? &shortlists->at(part) : nullptr, candidates);
    }
    const Outcome outcome = detect(task, std::move(candidates));
    const std::size_t start = entries.size();
    append_entries(task, outcome, entries);
    padding.push_back(
        padding_of(task, scores.first_pair(image), entries.data() + start, outcome.kept.size()));
    if (options.find_owners) append_owners(task, outcome, result.owners);
  }
  put_in_output_order(entries, options);

  const auto report = [&](const std::vector<Entry>& from, std::vector<Detection>& detections) {
    detections.reserve(from.size());
    for (const auto& [detection, rank_score, box, keypoints] : from) {
      detections.push_back(detection);
      result.keypoints.insert(result.keypoints.end(), keypoints.begin(), keypoints.end());
      if (!task.is_rotated())
        result.network_boxes.insert(result.network_boxes.end(), box.begin(), box.begin() + 4);
    }
  };
  report(entries, result.detections);
  report(padding, result.padding);
  return result;
}

NmsResult nms(const HostNmsInputs& inputs, const NmsOptions& options) {
  engine::resolve(inputs, options);
  engine::for_each_input(runtime::check_memory, inputs);
  return nms_among(Task(inputs, options), nullptr);
}

}  // namespace cldet::reference
