#include "device/nms/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/integers.hpp"

namespace cldet::engine {
namespace {

/// Up to this many rows, the pair tests of a band do not fill the device.
constexpr std::int64_t short_band = 6144;

/// More would take longer than the longer list does that fewer give.
constexpr double most_draws = 4096;

/// Up to this many keys, staging may as well do the last pass of their sort.
constexpr std::int64_t most_joined_by_staging = 1 << 17;

}  // namespace

Pipeline::Pipeline(const Run& run, const HeadTable& table, runtime::Launcher& launcher)
    : run_(run),
      spec_(run.spec),
      schedule_(run.schedule),
      kernels_(run.setup.kernels),
      scratch_(run.setup.scratch),
      table_(table),
      launcher_(launcher),
      job_(job_arguments(run)),
      metric_(metric_params(spec_)),
      suppress_(suppress_params(run)),
      spare_keys_(scratch_.candidates) {}

void Pipeline::reset_state(std::int64_t images) {
  launcher_.launch(kernels_.reset_counters, {}, job_,
                   narrow(images * schedule_.segments_per_image));
}

void Pipeline::enqueue() {
  if (schedule_.above_cutoff > 0) find_cutoff();
  if (!schedule_.sweep_filters) filter();
  if (schedule_.sorts_candidates || !spec_.is_greedy()) order_candidates();
  bool has_written = false;
  if (!spec_.is_greedy()) {
    judge_entrants();
  } else if (const std::int64_t decided = decide_bands(); needs_sweep(decided)) {
    sweep(decided);
    has_written = schedule_.sweep_writes;
  }
  if ((spec_.merges() && !schedule_.sweep_owns) || run_.outputs.owners) find_owners();
  if (spec_.merges()) order_members();
  const Lists lists = order_results();
  const bool counts_batch = spec_.shares_slots() || run_.outputs.batch_count;
  const unsigned batch_keys = counts_batch ? collect_images(lists) : 0;
  if (!has_written) write(lists, batch_keys);
}

SourceArguments Pipeline::source(Reads reads) const {
  return source_arguments(run_, table_, reads);
}

/// Groups for a kernel that loops over `units`: enough to fill the device, and at least one.
std::int64_t Pipeline::spread(std::int64_t units, std::int64_t units_per_group) const {
  const Tuning& tuning = run_.setup.tuning;
  const std::int64_t share = tuning.serial != 0 ? serial_share : units_per_group;
  return std::clamp<std::int64_t>(ceil_div(units, share), 1,
                                  groups_per_unit * tuning.compute_units);
}

/// See suppress/rows.cl.
std::int64_t Pipeline::groups_for_rows(const runtime::Kernel& kernel) const {
  return spread(schedule_.entrants, ceil_div(kernel.group_size, ROW_LANES));
}

/// See order/collect_kernels.cl. Each group adds up all earlier lists, so their number is bounded.
std::int64_t Pipeline::share_of_lists(std::int64_t lists) const {
  return std::max<std::int64_t>(ceil_div(lists, spread(lists, 1)), 1);
}

/// Of all scores, the worst of n teams' bests leaves about (1 + 1/2 + ... + 1/n) / draws above it.
void Pipeline::find_cutoff() {
  const double harmonic_sum = std::log(double{CUTOFF_TEAMS}) + 0.6;
  const double share = static_cast<double>(schedule_.above_cutoff) /
                       static_cast<double>(spec_.classes * spec_.boxes);
  launcher_.launch(kernels_.find_cutoff, {1, spec_.images}, job_, source({false, true}),
                   narrow(std::min(harmonic_sum / share, most_draws)));
}

void Pipeline::filter() {
  const bool decodes =
      run_.setup.variant.offsets_classes || (spec_.drops_infinite && !schedule_.sweep_drops);
  const FilterShape shape = filter_shape(spec_, run_.setup.tuning, kernels_.filter.group_size,
                                         schedule_.filters_by_box, false);
  launcher_.launch(kernels_.filter, {shape.groups, spec_.source.images}, job_,
                   source({decodes, true}), filter_arguments(run_, table_, shape));
  if (!spec_.limits_levels() || schedule_.sweep_limits) return;
  launcher_.launch(kernels_.limit_levels, {1, spec_.images}, job_, source({true, true}),
                   filter_arguments(run_, table_, shape));
}

/// Sorts the candidates and stages the leading ones, as far as the schedule says.
void Pipeline::order_candidates() {
  const std::int64_t longest =
      std::min<std::int64_t>(schedule_.capacity, scratch_.candidates_stride);
  Lists lists{{scratch_.candidates, scratch_.candidates_stride,
               narrow(schedule_.segments_per_image), STATE_CANDIDATES, narrow(longest), BY_SCORE},
              scratch_.spare_keys,
              longest,
              spec_.images,
              !spec_.options.score_threshold && schedule_.above_cutoff == 0};
  Joins joins = schedule_.sorts_candidates ? sort_pieces(lists) : Joins{};
  const bool stages = !spec_.is_greedy() || schedule_.banded > 0;
  const bool stage_joins = stages && joins.count > 0 && run_.setup.tuning.serial == 0 &&
                           longest <= most_joined_by_staging;
  JoinParams pass =
      stage_joins ? joins.passes.at(--joins.count) : JoinParams{lists.keys, 0, 0, 0, 0};
  join(lists, joins);
  unsigned& candidates = std::get<JobParams>(job_).candidates;
  if (stages) {
    const std::int64_t staged =
        std::min<std::int64_t>(scratch_.staged.boxes.stride, schedule_.entrants);
    candidates = pass.lists.keys;
    const runtime::Kernel& kernel = kernels_.stage_boxes;
    const std::int64_t groups =
        stage_joins ? share_join(lists, kernel, pass).x : spread(staged, kernel.group_size);
    launch_on_segments(kernel, groups, scratch_.staged, pass, source({true}));
  }
  candidates = lists.keys.keys;
}

/// The methods that are not greedy.
void Pipeline::judge_entrants() {
  if (schedule_.uses_grid) {
    launch_on_segments(kernels_.enter_boxes,
                       spread(schedule_.entrants, kernels_.enter_boxes.group_size),
                       scratch_.staged);
  }
  if (spec_.is_soft()) {
    decay_softly();
  } else if (spec_.is_matrix()) {
    decay_by_matrix();
  } else {
    launch_on_segments(kernels_.suppress, groups_for_rows(kernels_.suppress), scratch_.staged);
  }
}

/// Each kept box may have to meet every entrant, and no launch may run for long.
void Pipeline::decay_softly() {
  constexpr std::int64_t pairs_per_launch = std::int64_t{1} << 29;
  const std::int64_t step = std::clamp<std::int64_t>(
      pairs_per_launch / std::max<std::int64_t>(schedule_.entrants, 1), 512, 8192);
  for (std::int64_t kept = 0; kept < schedule_.keep_limit; kept += step) {
    launch_on_segments(
        kernels_.suppress, 1, scratch_.staged, decay_params(spec_),
        SoftParams{scratch_.heaps, narrow(std::min(kept + step, schedule_.keep_limit))});
  }
}

/// Each row may have to meet all before it, so the launches share that triangle evenly.
void Pipeline::decay_by_matrix() {
  constexpr double pairs_per_unit = 1 << 25;
  const auto rows = static_cast<double>(schedule_.entrants);
  const auto segments = static_cast<double>(spec_.images * schedule_.segments_per_image);
  const double pairs = rows * rows / 2 * std::min(segments, 4.0);
  const auto units = static_cast<double>(run_.setup.tuning.compute_units);
  const int launches =
      static_cast<int>(std::clamp(pairs / (pairs_per_unit * units), 0.0, 255.0)) + 1;
  const auto start = [&](double launch) { return narrow(rows * std::sqrt(launch / launches)); };
  for (const int decays : {0, 1}) {
    for (int launch = 0; launch < launches; ++launch) {
      launch_on_segments(kernels_.suppress, groups_for_rows(kernels_.suppress), scratch_.staged,
                         decay_params(spec_), decays, start(launch), start(launch + 1));
    }
  }
}

/// Whether candidates may be left once bands have `decided` the first.
bool Pipeline::needs_sweep(std::int64_t decided) const {
  return decided == 0 || decided < schedule_.entrants || schedule_.may_overflow();
}

/// Returns how many candidates the bands cover.
std::int64_t Pipeline::decide_bands() {
  if (schedule_.banded == 0) return 0;
  BandParams band = scratch_.band;
  const auto row_groups = [&](const runtime::Kernel& kernel) {
    return ceil_div(band.rows, kernel.group_size);
  };
  // Narrow trays finish a short band or costly pairs sooner, and wide ones cost less in all.
  const bool is_long = schedule_.banded > short_band && !spec_.is_rotated();
  band.width = narrow(is_long ? BAND_COLUMNS : BAND_COLUMNS / 2);
  launch_on_segments(kernels_.pair_band,
                     row_groups(kernels_.pair_band) * ceil_div(band.rows, band.width),
                     scratch_.staged, band);

  // The tasks beside the settlers fill a triangle, and are best if the device takes all at once.
  const Tuning& tuning = run_.setup.tuning;
  const std::int64_t settlers = row_groups(kernels_.settle_band);
  const std::int64_t tasks = std::max<std::int64_t>(tuning.compute_units - settlers, 1);
  const std::int64_t width = ceil_div(band.rows * (settlers + 1), 2 * tasks) + 8;
  band.width = narrow(std::min(round_up(width, 32), next_band_columns(tuning)));
  for (; band.first < schedule_.banded; band.first += band.rows) {
    if (band.first > 0) {
      launch_on_segments(kernels_.cover_band, row_groups(kernels_.cover_band) * BAND_LANES,
                         scratch_.staged, band);
    }
    const bool has_next = band.first + band.rows < schedule_.banded;
    band.is_final = has_next || needs_sweep(band.first + band.rows) || spec_.needs_owners() ? 0 : 1;
    launch_on_segments(kernels_.settle_band,
                       settlers * (1 + (has_next ? ceil_div(band.rows, band.width) : 0)),
                       scratch_.staged, band);
    std::swap(band.rivals, band.next_rivals);
  }
  return band.first;
}

void Pipeline::sweep(std::int64_t decided) {
  const bool writes = schedule_.sweep_writes;
  const bool filters = schedule_.sweep_filters;
  const FilterShape shape =
      filters ? filter_shape(spec_, run_.setup.tuning, kernels_.suppress.group_size,
                             schedule_.filters_by_box, true)
              : FilterShape{};
  const SweepParams params = sweep_params(run_, decided);
  launch_on_segments(
      kernels_.suppress, std::max<std::int64_t>(shape.groups, 1), params,
      source({true, filters || writes || schedule_.may_overflow() || schedule_.sweep_limits}),
      filter_arguments(run_, table_, shape), writes ? sink_arguments(run_) : SinkArguments{});
}

void Pipeline::find_owners() {
  const OwnerParams params = owner_params(run_);
  cl_mem owners = buffer_of(run_.outputs.owners);
  if (owners != nullptr) {
    const std::int64_t classes = run_.outputs.owners->shape.size() == 3 ? spec_.classes : 1;
    launcher_.launch(kernels_.clear_owners,
                     {spread(spec_.boxes, kernels_.clear_owners.group_size), spec_.images, classes},
                     owners, params.owners, narrow(spec_.boxes));
  }
  launch_on_segments(kernels_.find_owners, groups_for_rows(kernels_.find_owners), source({true}),
                     owners, params);
}

void Pipeline::order_members() {
  if (schedule_.sweep_owns) std::get<JobParams>(job_).candidates = scratch_.member_keys;
  Lists members{{scratch_.members, scratch_.candidates_stride, 1, STATE_MEMBERS,
                 narrow(schedule_.entrants), BY_OWNER},
                scratch_.spare_members,
                schedule_.entrants,
                spec_.images};
  sort(members);
  members_ = members.keys.keys;
  spare_keys_ = members.spare;
}

/// Turns the segments' kept keys into one list an image, in the output's order.
Pipeline::Lists Pipeline::order_results() {
  const bool keeps_all = spec_.is_matrix() || spec_.is_fast();
  const std::int64_t longest = keeps_all ? schedule_.entrants : schedule_.keep_limit;
  Lists lists{{scratch_.kept.keys, scratch_.kept.stride, narrow(schedule_.segments_per_image),
               STATE_KEPT, narrow(longest), BY_SCORE},
              spare_keys_,
              longest,
              spec_.images};
  const auto shorten = [&](std::int64_t limit) {
    lists.longest = std::min(lists.longest, limit);
    lists.keys.limit = narrow(lists.longest);
  };
  if (!spec_.is_greedy()) sort(lists);
  shorten(schedule_.keep_limit);

  if (const std::int64_t classes = schedule_.segments_per_image; classes > 1) {
    const Lists joined{{lists.spare, narrow(classes * lists.keys.stride), 1, STATE_COLLECTED,
                        narrow(classes * lists.longest), BY_SCORE},
                       lists.keys.keys,
                       classes * lists.longest,
                       spec_.images};
    const std::int64_t share = share_of_lists(classes);
    launcher_.launch(kernels_.collect_classes, {ceil_div(classes, share), spec_.images}, job_,
                     lists.keys, joined.keys, narrow(share));
    lists = joined;
  }
  if (schedule_.sorts_by_score) sort(lists);
  shorten(spec_.slots);
  lists.keys.order = spec_.options.order == NmsOrder::by_class ? BY_CLASS : BY_SCORE;
  if (schedule_.sorts_by_class) sort(lists);
  return lists;
}

/// Returns the sorted list of batch keys, if the layout needs one.
unsigned Pipeline::collect_images(const Lists& lists) {
  const std::int64_t longest = spec_.sorts_batch() ? spec_.images * lists.longest : 0;
  Lists batch{{scratch_.batch_keys, 0, 1, STATE_BATCH_COUNT, narrow(longest), BY_VALUE},
              scratch_.spare_batch_keys,
              longest,
              1};
  const std::int64_t share = share_of_lists(spec_.images);
  const std::optional<Tensor>& count = run_.outputs.batch_count;
  launcher_.launch(kernels_.collect_images,
                   {std::max<std::int64_t>(ceil_div(spec_.images, share), 1)}, job_, lists.keys,
                   batch.keys, narrow(spec_.images), narrow(share), buffer_of(count),
                   narrow(count ? count->offset : 0));
  sort(batch);
  return batch.keys.keys;
}

void Pipeline::write(const Lists& lists, unsigned batch_keys) {
  const ExtraArguments extras = extra_arguments(run_, batch_keys);
  const std::int64_t items =
      spec_.slots * (1 + (run_.outputs.keypoints ? spec_.source.keypoints : 0));
  launcher_.launch(
      kernels_.write_results, {spread(items, kernels_.write_results.group_size), spec_.images},
      job_, lists.keys,
      source({true, true, run_.outputs.keypoints.has_value(), run_.outputs.records.has_value()}),
      sink_arguments(run_), extras, merge_params(run_, members_));
}

}  // namespace cldet::engine
