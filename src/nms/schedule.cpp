#include "nms/schedule.hpp"

#include <algorithm>

namespace cldet::engine {
namespace {

/// The values of `Tuning::algorithm`.
enum Algorithm : std::uint8_t { automatic, sweep_only, sorted_sweep, bands };

/// Up to this limit on detections, one group's sweep beats the launches that anything else needs.
constexpr std::int64_t sweep_keep_limit = 512;

/// From this limit on an image, its classes are better suppressed side by side.
constexpr std::int64_t split_keep_limit = 4096;

/// Candidates that one group selects from as quickly as the device sorts them.
constexpr std::int64_t selection_capacity = 16384;

/// More segments than this keep the device busy with a group each.
constexpr std::int64_t band_segments = 16;

/// Candidates expected for each detection. The sweep takes over if it was too few.
constexpr std::int64_t candidates_per_detection = 4;

bool splits_classes(const Problem& problem, const NmsOptions& options) {
  if (!has_independent_classes(problem, options)) return false;
  const bool must = options.max_candidates_per_class != no_limit || adapts_threshold(options) ||
                    decays_scores(options.method);
  const bool limits_classes = class_limit(options) < std::min(problem.boxes, problem.slots);
  return must || limits_classes || (problem.slots > split_keep_limit && !options.best_class_only);
}

void set_limits(Schedule& schedule, const Problem& problem, const NmsOptions& options) {
  const bool one_class = schedule.segments_per_image > 1 || problem.is_single_class();
  const std::int64_t per_class = class_limit(options);
  schedule.capacity = problem.boxes * (one_class || options.best_class_only ? 1 : problem.classes);
  schedule.entrants =
      std::min({schedule.capacity, options.max_candidates, options.max_candidates_per_class});
  schedule.keep_limit = std::min(schedule.entrants, problem.slots);
  if (one_class || per_class == 0) {
    schedule.keep_limit = std::min(schedule.keep_limit, per_class);
  } else if (per_class < std::min(problem.boxes, schedule.keep_limit)) {
    schedule.class_quota = per_class;
    if (!problem.has_ids) {
      schedule.keep_limit = std::min(schedule.keep_limit, per_class * problem.classes);
    }
  }
}

void choose_greedy_stages(Schedule& schedule, const Problem& problem, const NmsOptions& options,
                          const runtime::Tuning& tuning) {
  const std::int64_t expected =
      std::min(schedule.entrants, candidates_per_detection * schedule.keep_limit);
  // A band's verdicts assume that keeping a box never changes the rules.
  const bool can_band = tuning.band > 0 &&
                        std::min(tuning.team_group, tuning.max_group) >= least_band_group &&
                        schedule.class_quota == 0 && !adapts_threshold(options);
  bool bands_pay = false;
  if (tuning.algorithm == automatic) {
    schedule.uses_grid = schedule.keep_limit > sweep_keep_limit;
    schedule.sorts_candidates = schedule.capacity > selection_capacity && expected > 4096;
    bands_pay = schedule.uses_grid && schedule.entrants > 1024 &&
                problem.images * schedule.segments_per_image <= band_segments;
  } else {
    schedule.uses_grid = schedule.sorts_candidates = tuning.algorithm != sweep_only;
    bands_pay = tuning.algorithm == bands;
  }
  if (can_band && bands_pay) schedule.banded = expected;
  // Selection reads only keys, which do not hold class ids.
  schedule.sorts_candidates |= schedule.banded > 0 || problem.has_ids;
}

Schedule make_schedule(const Problem& problem, const NmsOptions& options,
                       const runtime::Tuning& tuning, std::int64_t segments_per_image) {
  Schedule schedule;
  schedule.segments_per_image = segments_per_image;
  set_limits(schedule, problem, options);
  if (decays_scores(options.method)) {
    schedule.sorts_candidates = is_matrix(options.method) || schedule.entrants < schedule.capacity;
  } else {
    choose_greedy_stages(schedule, problem, options, tuning);
  }

  const bool by_class = options.order == NmsOrder::by_class && !problem.is_single_class();
  const bool may_overflow = segments_per_image * schedule.keep_limit > problem.slots;
  schedule.sorts_by_score = segments_per_image > 1 && (!by_class || may_overflow);
  schedule.sorts_by_class = by_class && (segments_per_image == 1 || schedule.sorts_by_score);
  return schedule;
}

}  // namespace

Schedule plan_schedule(const Problem& largest, const NmsOptions& options,
                       const runtime::Tuning& tuning) {
  return make_schedule(largest, options, tuning,
                       splits_classes(largest, options) ? largest.classes : 1);
}

Schedule run_schedule(const Schedule& planned, const Problem& problem, const NmsOptions& options,
                      const runtime::Tuning& tuning) {
  Schedule schedule = make_schedule(problem, options, tuning, planned.segments_per_image);
  schedule.uses_grid = planned.uses_grid;
  schedule.sorts_candidates &= planned.sorts_candidates;
  schedule.banded = std::min(schedule.banded, planned.banded);
  return schedule;
}

}  // namespace cldet::engine
