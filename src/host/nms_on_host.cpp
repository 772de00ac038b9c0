#include "host/nms_on_host.hpp"

#include <algorithm>
#include <random>

#include "nms/spec/names.hpp"
#include "nms/spec/spec.hpp"
#include "reference/elements.hpp"
#include "runtime/views.hpp"

namespace cldet {
namespace host {
namespace {

/// Nanoseconds for each pair of a candidate and a box that may be kept. Most pairs are never
/// tested, because most boxes are not kept.
double pair_price(const reference::Task& task) {
  const NmsOptions& options = task.options;
  if (options.method == NmsMethod::none) return 0;
  const bool tests_all = options.method != NmsMethod::greedy;
  double price = tests_all ? 2 : 0.1;
  if (options.find_owners || options.merge != BoxMerge::none) price *= 2;
  if (task.is_rotated()) price *= options.overlap == OverlapMeasure::probiou ? 30 : 10;
  return price;
}

/// The share of the pairs of candidates that have to be tested, from a sample of their classes.
double share_of_rivals(const reference::Task& task, const Scan& scan, double entrants) {
  const ClassMode mode = task.options.class_mode;
  const bool has_offsets =
      mode == ClassMode::offset && entrants <= static_cast<double>(task.rules.offset_up_to);
  if (entrants < 100 || mode == ClassMode::agnostic || has_offsets) return 1;
  const auto* list = scan.shortlists ? &scan.shortlists->front() : nullptr;
  const std::size_t boxes = list != nullptr ? list->size() : task.contents.boxes;
  const auto& ids = task.inputs.classes;
  if (boxes == 0 || (!ids && list == nullptr)) {
    return task.options.best_class_only ? 1 : 1.0 / task.contents.classes;
  }
  const auto class_of = [&](std::size_t place) -> std::int64_t {
    if (!ids) return (*list)[place].first;
    const auto box = list != nullptr ? (*list)[place].box : static_cast<std::int32_t>(place);
    return reference::integer_at(*ids, {0, box});
  };
  constexpr int pairs = 64;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the choice must repeat.
  int equal = 1;
  for (int pair = 1; pair < pairs; ++pair) {
    const std::int64_t first = class_of(random() % boxes);
    if (class_of(random() % boxes) == first) ++equal;
  }
  return static_cast<double>(equal) / pairs;
}

}  // namespace

NmsOnHost::NmsOnHost(const HostNmsInputs& inputs, const NmsOptions& options)
    : task_(inputs, options), scan_(scan_scores(task_)) {}

double NmsOnHost::microseconds() const {
  const NmsOptions& options = task_.options;
  const auto number = [](std::int64_t value) { return static_cast<double>(value); };
  const double images = task_.inputs.tiles ? 1 : std::max(task_.contents.images, 1);
  const double candidates = number(scan_.candidates);
  const double entrants = std::min(candidates / images, number(options.max_candidates));
  const bool stops_early = options.method == NmsMethod::greedy && !task_.inputs.tiles;
  const double rivals = stops_early ? std::min(entrants, number(options.max_total)) : entrants;
  const double pairs = images * entrants * rivals * share_of_rivals(task_, scan_, entrants);
  return (3 * number(scan_.scores) + 50 * candidates + pairs * pair_price(task_)) / 1000;
}

HostNmsResult NmsOnHost::run() const {
  reference::NmsResult all =
      reference::nms_among(task_, scan_.shortlists ? &*scan_.shortlists : nullptr);
  // The values of the padding follow those of the detections.
  const std::size_t count = all.detections.size();
  all.keypoints.resize(count * task_.contents.keypoints * task_.contents.keypoint_values);
  all.network_boxes.resize(task_.is_rotated() ? 0 : 4 * count);
  return {std::move(all.detections), std::move(all.keypoints), std::move(all.network_boxes),
          std::move(all.owners)};
}

}  // namespace host

HostNmsResult nms_on_host(const HostNmsInputs& inputs, const NmsOptions& options) {
  engine::resolve(inputs, options);
  engine::for_each_input(runtime::check_memory, inputs);
  return host::NmsOnHost(inputs, options).run();
}

}  // namespace cldet
