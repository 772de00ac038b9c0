#include "device/nms/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "device/nms/budget.hpp"
#include "device/nms/estimate.hpp"
#include "device/nms/filter_shape.hpp"

namespace cldet::engine {
namespace {

/// From this limit on an image, its classes are better suppressed side by side.
constexpr std::int64_t split_keep_limit = 4096;

/// Candidates that bands cover for each detection. The sweep takes over if it was too few.
constexpr std::int64_t candidates_per_detection = 4;

constexpr std::int64_t short_for_chunks = 1 << 17;

bool splits_classes(const Spec& spec) {
  // Owners are found among the kept boxes of the whole image.
  if (!spec.has_independent_classes() || spec.needs_owners()) return false;
  const bool must = spec.options.max_candidates_per_class != no_limit || spec.adapts_threshold() ||
                    spec.decays_scores();
  const std::int64_t per_class = spec.options.max_per_class;
  const bool limits_classes = per_class < std::min(spec.boxes, spec.slots) &&
                              (spec.is_fast() || affords_class_segments(spec, per_class));
  return must || limits_classes || (spec.slots > split_keep_limit && !spec.options.best_class_only);
}

void set_limits(Schedule& schedule, const Spec& spec) {
  const bool one_class = schedule.segments_per_image > 1 || spec.is_single_class();
  const std::int64_t per_class = spec.options.max_per_class;
  schedule.capacity = spec.boxes * (one_class || spec.options.best_class_only ? 1 : spec.classes);
  schedule.capacity = std::min(schedule.capacity, spec.all_levels_limit());
  schedule.room = schedule.capacity;
  schedule.entrants = std::min(
      {schedule.capacity, spec.options.max_candidates, spec.options.max_candidates_per_class});
  schedule.keep_limit = std::min(schedule.entrants, spec.slots);
  if (one_class || per_class == 0) {
    schedule.keep_limit = std::min(schedule.keep_limit, per_class);
  } else if (per_class < std::min(spec.boxes, schedule.keep_limit)) {
    schedule.class_quota = per_class;
    if (!spec.has_ids) {
      schedule.keep_limit = std::min(schedule.keep_limit, per_class * spec.classes);
    }
  }
}

/// Whether results depend on the entrants beyond what suppression visits.
bool needs_all_entrants(const Spec& spec) {
  return spec.needs_owners() || spec.options.class_mode == ClassMode::offset;
}

/// More above the cutoff take longer to order, and fewer take more draws to find it.
void choose_cutoff(Schedule& schedule, const Spec& spec) {
  const auto balanced = std::llround(7 * std::sqrt(static_cast<double>(schedule.capacity)));
  const auto wanted = std::max<std::int64_t>({4096, 8 * schedule.keep_limit, balanced});
  const bool can_cut_off = schedule.segments_per_image == 1 && spec.source.images == spec.images &&
                           !needs_all_entrants(spec) && !spec.limits_levels() &&
                           !tests_objectness_first(spec);
  if (!spec.options.score_threshold && can_cut_off && schedule.capacity > 8 * wanted) {
    schedule.above_cutoff = wanted;
  }
}

/// Up to this many kept boxes, testing them all is about as quick as keeping a grid.
std::int64_t kept_without_grid(const Tuning& tuning) {
  return std::max<std::int64_t>(512, 8 * sweep_group(tuning));
}

/// Whether keeping a box never changes the rules.
bool keeps_its_rules(const Schedule& schedule, const Spec& spec) {
  return schedule.class_quota == 0 && !spec.adapts_threshold();
}

bool can_band(const Schedule& schedule, const Spec& spec, const Tuning& tuning) {
  return tuning.band > 0 && tuning.largest_team() >= least_band_group &&
         keeps_its_rules(schedule, spec);
}

void choose_greedy_stages(Schedule& schedule, const Spec& spec, const Tuning& tuning,
                          Algorithm algorithm) {
  schedule.banded = 0;
  if (algorithm == Algorithm::bands && can_band(schedule, spec, tuning)) {
    schedule.banded = affordable_banded(
        spec, schedule,
        std::min(schedule.entrants, candidates_per_detection * schedule.keep_limit));
  }
  // Owners need all entrants to stay listed.
  const bool is_long = schedule.capacity > (tuning.serial != 0 ? 4096 : 65536);
  schedule.sweep_prunes = is_long && !spec.needs_owners();
  schedule.sorts_candidates =
      algorithm != Algorithm::sweep ||
      (spec.needs_owners() && (is_long || schedule.entrants < schedule.capacity));
  schedule.uses_grid = tuning.algorithm != 0
                           ? algorithm != Algorithm::sweep
                           : schedule.banded > 0 || schedule.keep_limit > kept_without_grid(tuning);
  if (!spec.needs_owners()) {
    schedule.room = std::min(schedule.capacity, affordable_room(spec, schedule));
  }
}

void choose_greedy_algorithm(Schedule& schedule, const Spec& spec, const Tuning& tuning) {
  if (tuning.algorithm != 0) {
    choose_greedy_stages(schedule, spec, tuning, static_cast<Algorithm>(tuning.algorithm));
    return;
  }
  choose_greedy_stages(schedule, spec, tuning,
                       fastest_algorithm(schedule, spec, tuning, can_band(schedule, spec, tuning)));
  // Sorting a list that overflows is in vain.
  if (schedule.may_overflow() && !spec.options.score_threshold && schedule.above_cutoff == 0) {
    choose_greedy_stages(schedule, spec, tuning, Algorithm::sweep);
  }
}

void choose_other_stages(Schedule& schedule, const Spec& spec) {
  // With a low limit, Soft-NMS is linear without a grid. Its heaps need scores that only fall.
  schedule.uses_grid =
      !spec.is_soft() || (schedule.keep_limit > 1024 && !spec.rules.area_from_size);
  schedule.sorts_candidates = schedule.uses_grid || schedule.entrants < schedule.capacity;
}

Schedule make_schedule(const Spec& spec, const Tuning& tuning, std::int64_t segments_per_image) {
  Schedule schedule;
  schedule.segments_per_image = segments_per_image;
  set_limits(schedule, spec);
  if (spec.is_greedy()) {
    choose_cutoff(schedule, spec);
    choose_greedy_algorithm(schedule, spec, tuning);
  } else {
    choose_other_stages(schedule, spec);
  }

  const bool by_class = spec.options.order == NmsOrder::by_class && !spec.is_single_class();
  const bool may_overflow = segments_per_image * schedule.keep_limit > spec.slots;
  schedule.sorts_by_score = segments_per_image > 1 && (!by_class || may_overflow);
  schedule.sorts_by_class = by_class && (segments_per_image == 1 || schedule.sorts_by_score);
  return schedule;
}

}  // namespace

Schedule plan_schedule(const Spec& spec, const NmsInputs& inputs, const Tuning& tuning) {
  Schedule schedule = make_schedule(spec, tuning, splits_classes(spec) ? spec.classes : 1);
  // An item for each score spreads a short list over the device, if a warp's atomics count as one.
  const bool is_short = spec.classes == 1 && spec.images * spec.boxes <= short_for_chunks;
  schedule.filters_by_box =
      needs_boxes_apart(spec) ||
      (is_short && tuning.ptx != 0 && (schedule.sorts_candidates || !spec.is_greedy()));
  if (!spec.is_greedy() || schedule.segments_per_image > 1) return schedule;

  const bool counts_candidates = schedule.entrants < schedule.capacity || needs_all_entrants(spec);
  schedule.sweep_drops = spec.drops_infinite && schedule.banded == 0 && !counts_candidates;

  // The sweep does other stages' work where that takes less time than a launch.
  const bool comes_first = !schedule.sorts_candidates && !inputs.tiles;
  schedule.sweep_limits = comes_first && spec.limits_levels() && tuning.serial == 0;
  schedule.sweep_filters =
      comes_first && schedule.sweep_limits == spec.limits_levels() && suits_sweep(spec, tuning);
  schedule.sweep_owns = spec.merges() && !spec.options.find_owners && schedule.banded == 0 &&
                        schedule.keep_limit == schedule.entrants && keeps_its_rules(schedule, spec);
  const std::int64_t few = tuning.serial != 0 ? serial_share : 4 * sweep_group(tuning);
  schedule.sweep_writes = spec.slots <= few && !spec.shares_slots() && !schedule.sorts_by_class &&
                          !spec.needs_owners() && !spec.rules.filler_from_first_box &&
                          !inputs.records && spec.source.keypoint_values == 0 &&
                          spec.source.coefficients == 0;
  return schedule;
}

Schedule run_schedule(const Schedule& planned, const Spec& spec, const Tuning& tuning) {
  Schedule schedule = make_schedule(spec, tuning, planned.segments_per_image);
  schedule.filters_by_box = planned.filters_by_box;
  schedule.sweep_filters = planned.sweep_filters;
  schedule.sweep_limits = planned.sweep_limits;
  schedule.sweep_drops = planned.sweep_drops;
  schedule.sweep_prunes = planned.sweep_prunes;
  schedule.sweep_owns = planned.sweep_owns;
  schedule.sweep_writes = planned.sweep_writes;
  schedule.uses_grid = planned.uses_grid;
  schedule.room = planned.room;
  const bool cuts_off = schedule.may_overflow() && !spec.options.score_threshold;
  schedule.above_cutoff = cuts_off ? planned.above_cutoff : 0;
  schedule.sorts_candidates =
      planned.sorts_candidates && (schedule.sorts_candidates || spec.is_soft());
  schedule.banded = std::min(schedule.banded, planned.banded);
  return schedule;
}

}  // namespace cldet::engine
