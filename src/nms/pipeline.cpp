#include "nms/pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/integers.hpp"

namespace cldet::engine {
namespace {

using runtime::ceil_div;

/// What a group on a serial device takes at least, to be worth its start.
constexpr std::int64_t serial_share = 4096;

/// Up to this many rows, the pair tests of a band do not fill the device.
constexpr std::int64_t short_band = 6144;

unsigned narrow(std::int64_t value) {
  return static_cast<unsigned>(value);
}

cl_mem buffer_of(const std::optional<Tensor>& tensor) {
  return tensor ? tensor->data : nullptr;
}

/// The buffers of the inputs that have one of `roles`, and null for the others.
std::array<cl_mem, input_count> buffers_of(const NmsInputs& inputs, unsigned roles) {
  std::array<cl_mem, input_count> buffers{};
  const auto views = each_input(inputs);
  std::transform(views.begin(), views.end(), buffers.begin(), [&](const auto& input) {
    return input.view != nullptr && (input.role & roles) != 0 ? input.view->data : nullptr;
  });
  return buffers;
}

/// The runs that each pass merges on a GPU. A wide pass saves launches, and a narrow one searches.
std::int64_t merge_fan(std::int64_t runs) {
  constexpr std::int64_t one_pass = 96;
  constexpr std::int64_t narrow_pass = 16;
  if (runs <= one_pass) return runs;
  const double passes = std::ceil(std::log(runs) / std::log(narrow_pass));
  return std::llround(std::ceil(std::pow(runs, 1 / passes)));
}

}  // namespace

Pipeline::Pipeline(const Setup& setup, const Problem& problem, const NmsInputs& inputs,
                   const NmsOutputs& outputs, cl_mem scratch, cl_mem state,
                   runtime::Launcher& launcher)
    : setup_(setup),
      kernels_(setup.kernels),
      problem_(problem),
      launcher_(launcher),
      schedule_(run_schedule(setup.schedule, problem, setup.options, setup.tuning)),
      params_(setup.scratch.params),
      write_params_(describe_outputs(outputs, inputs, setup.options, problem)),
      all_inputs_(buffers_of(inputs, ~0U)),
      ids_(buffers_of(inputs, holds_ids)),
      geometry_(buffers_of(inputs, holds_ids | holds_geometry)),
      scoring_(buffers_of(inputs, holds_ids | holds_scoring)),
      outputs_{buffer_of(outputs.count),       buffer_of(outputs.indices),
               buffer_of(outputs.classes),     buffer_of(outputs.scores),
               buffer_of(outputs.boxes),       buffer_of(outputs.rows),
               buffer_of(outputs.batch_count), buffer_of(outputs.records)},
      scratch_(scratch),
      state_(state) {
  describe_inputs(params_, inputs, setup.options, problem, schedule_);
}

void Pipeline::reset_state(std::int64_t images) {
  Params params = params_;
  params.images = narrow(images);
  WriteParams nothing{};
  nothing.batch_count.type = ABSENT;
  launcher_.launch(kernels_.write_results, {1, images}, ids_, scratch_, state_, params,
                   KeyLists{0, 0, 1, STATE_KEPT, 0, 0}, outputs_, nothing);
}

void Pipeline::enqueue() {
  const std::int64_t filter_groups = sweep_filter_groups();
  if (filter_groups == 0) filter();
  if (schedule_.sorts_candidates) sort_candidates();

  bool written = false;
  if (decays_scores(setup_.options.method)) {
    decay_scores();
  } else if (const std::int64_t decided = decide_bands();
             decided == 0 || decided < schedule_.entrants) {
    written = sweep_writes();
    const std::int64_t share =
        filter_groups > 1 ? kernels_.suppress.group_size : filter_groups * filter_units();
    const SweepParams stage{narrow(share), schedule_.sorts_candidates ? 1 : 0, narrow(decided),
                            written ? 1 : 0};
    launch(kernels_.suppress, all_inputs_, per_segment(std::max<std::int64_t>(filter_groups, 1)),
           stage, outputs_, write_params_);
  }
  if (!written) write(order_results());
}

runtime::Groups Pipeline::per_segment(std::int64_t groups) const {
  return {groups, problem_.images, schedule_.segments_per_image};
}

/// Groups for a kernel that loops over `units`: enough to fill the device, and at least one.
std::int64_t Pipeline::spread(std::int64_t units, std::int64_t units_per_group) const {
  const Tuning& tuning = setup_.tuning;
  const std::int64_t share = tuning.serial != 0 ? serial_share : units_per_group;
  return std::clamp<std::int64_t>(ceil_div(units, share), 1, 8 * tuning.compute_units);
}

/// Of one image; see filter.cl.
std::int64_t Pipeline::filter_units() const {
  if (params_.best_class_only != 0) return problem_.boxes;
  return params_.classes_are_inner != 0 ? problem_.boxes * (ceil_div(problem_.classes, CHUNK) + 1)
                                        : problem_.classes * (ceil_div(problem_.boxes, CHUNK) + 1);
}

/// The groups with which the sweep filters an image in less time than a launch takes, or 0. Several
/// need NVIDIA's fences, and must all fit the device at once.
std::int64_t Pipeline::sweep_filter_groups() const {
  if (decays_scores(setup_.options.method) || schedule_.sorts_candidates ||
      schedule_.segments_per_image > 1) {
    return 0;
  }
  const Tuning& tuning = setup_.tuning;
  const std::int64_t items = kernels_.suppress.group_size;
  const std::int64_t small = tuning.serial != 0 ? 256 * serial_share : CHUNK * items;
  if (problem_.classes * problem_.boxes <= small) return 1;
  const std::int64_t groups = ceil_div(filter_units(), items);
  return tuning.ptx != 0 && groups * problem_.images <= tuning.compute_units ? groups : 0;
}

/// Likewise it writes a few slots, if they depend on nothing but its own list.
bool Pipeline::sweep_writes() const {
  const std::int64_t few =
      setup_.tuning.serial != 0 ? serial_share : 4 * kernels_.suppress.group_size;
  return schedule_.segments_per_image == 1 && !schedule_.sorts_by_class && problem_.slots <= few &&
         write_params_.batch_layout == LAYOUT_BLOCKS && write_params_.batch_count.type == ABSENT &&
         write_params_.filler_from_first_box == 0;
}

void Pipeline::filter() {
  const std::int64_t share = setup_.tuning.serial != 0 ? serial_share : kernels_.filter.group_size;
  launch(kernels_.filter, params_.offset_classes != 0 ? all_inputs_ : scoring_,
         {ceil_div(filter_units(), share), problem_.images}, narrow(share));
}

void Pipeline::sort(Lists& lists) {
  if (lists.longest <= 1) return;
  const runtime::Groups groups{spread(lists.longest, 32), problem_.images, lists.keys.per_image};
  launch(kernels_.sort_tiles, ids_, groups, lists.keys, lists.spare);
  std::swap(lists.keys.keys, lists.spare);

  const std::int64_t tile = sort_tile(setup_.tuning);
  const std::int64_t fan = setup_.tuning.serial != 0 ? 2 : merge_fan(ceil_div(lists.longest, tile));
  for (std::int64_t run = tile; run < lists.longest; run *= fan) {
    launch(kernels_.merge_runs, ids_, groups, lists.keys, lists.spare, narrow(run), narrow(fan));
    std::swap(lists.keys.keys, lists.spare);
  }
}

void Pipeline::sort_candidates() {
  Lists lists{params_.candidates, setup_.scratch.spare_keys, schedule_.capacity};
  lists.keys.limit = narrow(schedule_.capacity);
  sort(lists);
  params_.candidates.keys = lists.keys.keys;
}

void Pipeline::stage_boxes(std::int64_t count) {
  launch(kernels_.stage_boxes, geometry_,
         per_segment(spread(count, kernels_.stage_boxes.group_size)));
}

void Pipeline::decay_scores() {
  stage_boxes(schedule_.entrants);
  if (is_soft(setup_.options.method)) {
    launch(kernels_.suppress, all_inputs_, per_segment(1));
    return;
  }
  for (const int decays : {0, 1}) {
    launch(kernels_.suppress, all_inputs_, per_segment(spread(schedule_.entrants, 32)), decays);
  }
}

/// Returns how many candidates the bands cover.
std::int64_t Pipeline::decide_bands() {
  if (schedule_.banded == 0) return 0;
  stage_boxes(params_.staged.stride);
  const std::int64_t rows = params_.band_rows;
  // Narrow tiles finish a short band or costly pairs sooner, and wide ones cost less in all.
  const bool is_long = schedule_.banded > short_band && params_.box_format != FORMAT_ROTATED;
  const std::int64_t width = is_long ? BAND_COLUMNS : BAND_COLUMNS / 2;
  const std::int64_t tasks = BAND_PARTS + ceil_div(rows, width);
  const std::int64_t groups = tasks * ceil_div(rows, kernels_.test_band.group_size);
  const std::int64_t settlers = ceil_div(rows, kernels_.settle_band.group_size);
  const bool rereads_boxes =
      params_.box_format == FORMAT_ROTATED || rules_of(setup_.options.rules).area_from_size;
  std::int64_t first = 0;
  for (; first < schedule_.banded; first += rows) {
    launch(kernels_.test_band, rereads_boxes ? geometry_ : ids_, per_segment(groups), narrow(first),
           narrow(width));
    launch(kernels_.settle_band, ids_, per_segment(settlers), narrow(first));
  }
  return first;
}

/// Turns the segments' kept keys into one list an image, in the output's order.
Pipeline::Lists Pipeline::order_results() {
  const std::int64_t longest =
      is_matrix(setup_.options.method) ? schedule_.entrants : schedule_.keep_limit;
  Lists lists{{params_.kept.keys, params_.kept.stride, params_.segments_per_image, STATE_KEPT,
               narrow(longest), 0},
              params_.candidates.keys,
              longest};
  const auto cut = [&](std::int64_t limit) {
    lists.longest = std::min(lists.longest, limit);
    lists.keys.limit = narrow(lists.longest);
  };
  if (decays_scores(setup_.options.method)) sort(lists);
  cut(schedule_.keep_limit);

  if (const std::int64_t classes = schedule_.segments_per_image; classes > 1) {
    const Lists joined{{lists.spare, narrow(classes * lists.keys.stride), 1, STATE_COLLECTED,
                        narrow(classes * lists.longest), 0},
                       lists.keys.keys,
                       classes * lists.longest};
    launch(kernels_.collect_classes, ids_, per_segment(1), lists.keys, joined.keys);
    lists = joined;
  }
  if (schedule_.sorts_by_score) sort(lists);
  cut(problem_.slots);
  lists.keys.by_class = setup_.options.order == NmsOrder::by_class ? 1 : 0;
  if (schedule_.sorts_by_class) sort(lists);
  return lists;
}

void Pipeline::write(const Lists& lists) {
  launch(kernels_.write_results, all_inputs_,
         {spread(problem_.slots, kernels_.write_results.group_size),
          std::max<std::int64_t>(problem_.images, 1)},
         lists.keys, outputs_, write_params_);
}

}  // namespace cldet::engine
