#include "nms/schedule.hpp"

#include <algorithm>

#include "nms/estimate.hpp"

namespace cldet::engine {
namespace {

/// From this limit on an image, its classes are better suppressed side by side.
constexpr std::int64_t split_keep_limit = 4096;

/// Candidates that bands cover for each detection. The sweep takes over if it was too few.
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

/// Up to this many kept boxes, testing them all is about as quick as keeping a grid.
std::int64_t kept_without_grid(const Tuning& tuning) {
  return std::max<std::int64_t>(512, 8 * sweep_group(tuning));
}

void choose_greedy_stages(Schedule& schedule, const Problem& problem, const NmsOptions& options,
                          const Tuning& tuning) {
  // A band's verdicts assume that keeping a box never changes the rules.
  const bool can_band = tuning.band > 0 && tuning.largest_team() >= least_band_group &&
                        schedule.class_quota == 0 && !adapts_threshold(options);
  const Algorithm algorithm = tuning.algorithm != 0
                                  ? static_cast<Algorithm>(tuning.algorithm)
                                  : fastest_algorithm(schedule, problem, options, tuning, can_band);
  if (can_band && algorithm == Algorithm::bands) {
    schedule.banded = std::min(schedule.entrants, candidates_per_detection * schedule.keep_limit);
  }
  // Selection reads only keys, which do not hold class ids.
  schedule.sorts_candidates = algorithm != Algorithm::sweep || problem.has_ids;
  schedule.uses_grid = tuning.algorithm != 0
                           ? algorithm != Algorithm::sweep
                           : schedule.banded > 0 || schedule.keep_limit > kept_without_grid(tuning);
}

Schedule make_schedule(const Problem& problem, const NmsOptions& options, const Tuning& tuning,
                       std::int64_t segments_per_image) {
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

Schedule plan_schedule(const Problem& largest, const NmsOptions& options, const Tuning& tuning) {
  return make_schedule(largest, options, tuning,
                       splits_classes(largest, options) ? largest.classes : 1);
}

Schedule run_schedule(const Schedule& planned, const Problem& problem, const NmsOptions& options,
                      const Tuning& tuning) {
  Schedule schedule = make_schedule(problem, options, tuning, planned.segments_per_image);
  schedule.uses_grid = planned.uses_grid;
  schedule.sorts_candidates &= planned.sorts_candidates;
  schedule.banded = std::min(schedule.banded, planned.banded);
  return schedule;
}

}  // namespace cldet::engine
