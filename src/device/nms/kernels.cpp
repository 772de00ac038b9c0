#include "device/nms/kernels.hpp"

#include <algorithm>
#include <string>

#include "device/nms/params.hpp"

namespace cldet::engine {
namespace {

using runtime::Defines;

/// The flags of a group are at most 32 words.
constexpr std::int64_t max_team = 1024;

/// Each program gets only the macros that it reads, so that plans share as many as they can.
Defines defines_for(unsigned stages, const Spec& spec, const Schedule& schedule,
                    const Variant& variant, const Tuning& tuning) {
  const auto has = [&](unsigned stage) { return (stages & stage) != 0; };
  const auto flag = [](bool value) { return value ? 1 : 0; };
  Defines defines;
  defines.set("CLASS_IDS", flag(spec.has_ids));
  std::int64_t asks_the_job = 2;  // See kernels/nms/job.cl.
  for (const Feature& feature : variant.features) {
    defines.set(
        std::string("FEATURE_") + feature.name,
        tuning.specialize == 0 ? asks_the_job++ : flag(feature.is_used && has(feature.stages)));
  }
  if (has(Stage::boxes | Stage::metric)) defines.set("ROTATED", flag(spec.is_rotated()));
  if (has(Stage::boxes)) {
    defines.set("BOX_TYPE", variant.box_type)
        .set("BOX_CODING", variant.box_coding)
        .set("HEAD_TENSORS", variant.head_tensors)
        .set("RARE_BUFFERS", flag(variant.rare_buffers))
        .set("LETTERBOX_BUFFER", flag(variant.letterbox_buffer));
  }
  if (has(Stage::scores)) defines.set("SCORE_TYPE", variant.score_type);
  if (has(Stage::metric)) {
    defines.set("MEASURE", static_cast<std::int64_t>(spec.options.overlap))
        .set("GIVEN_AREAS", flag(variant.given_areas))
        .set("DECAYS", flag(spec.decays_scores()));
  }
  if (has(Stage::grid)) defines.set("GRID", flag(schedule.uses_grid));
  if (has(Stage::sweep)) {
    defines.set("LOCAL_KIB", std::min<std::int64_t>(tuning.local_bytes / 16384 * 16, 48))
        .set("SWEEP_LIMITS", flag(schedule.sweep_limits));
  }
  return defines;
}

}  // namespace

Kernels build_kernels(const Device& device, const Spec& spec, const Schedule& schedule,
                      const Variant& variant, const Tuning& tuning) {
  const auto with = [&](unsigned stages) {
    return defines_for(Stage::job | stages, spec, schedule, variant, tuning);
  };
  const auto build = [&](const std::string& file, const char* name, const Defines& defines,
                         std::int64_t group) {
    return runtime::build_kernel(device, "nms/" + file, name, defines, group);
  };
  const std::int64_t stream = tuning.stream_group;
  const std::int64_t team = std::min(tuning.team_group, max_team);

  Kernels kernels;
  if (variant.head_tensors > 0)
    kernels.store_level = build("source/level_kernel.cl", "store_level", {}, 1);
  if (schedule.above_cutoff > 0) {
    kernels.find_cutoff =
        build("source/cutoff_kernel.cl", "find_cutoff", with(Stage::source), team);
  }
  if (!schedule.sweep_filters) {
    kernels.filter =
        build("source/filter_kernel.cl", "filter", with(Stage::source | Stage::filter), stream);
  }
  if (spec.limits_levels() && !schedule.sweep_limits) {
    kernels.limit_levels = build("source/level_limit_kernel.cl", "limit_levels",
                                 with(Stage::source | Stage::filter), sweep_group(tuning));
  }
  if (!spec.is_greedy() || spec.merges() || schedule.sorts_candidates || schedule.sorts_by_score ||
      schedule.sorts_by_class || spec.sorts_batch()) {
    const Defines defines = with(Stage::job).set("PIECE", first_piece(tuning));
    const bool serial = tuning.serial != 0;
    const char* file = serial ? "order/sort_serial_kernels.cl" : "order/sort_parallel_kernels.cl";
    kernels.sort_pieces = build(file, "sort_pieces", defines, serial ? 1 : stream);
    kernels.join_pieces = build(file, "join_pieces", defines, serial ? 1 : stream);
  }
  if (!spec.is_greedy() || schedule.banded > 0) {
    kernels.stage_boxes = build("suppress/stage_kernel.cl", "stage_boxes",
                                with(Stage::boxes | Stage::metric), stream);
  }
  if (schedule.banded > 0) {
    const Defines defines = with(Stage::metric | Stage::grid);
    kernels.pair_band = build("suppress/band_test_kernels.cl", "pair_band", defines, stream);
    kernels.cover_band = build("suppress/band_test_kernels.cl", "cover_band", defines, stream);
    kernels.settle_band = build("suppress/band_settle_kernel.cl", "settle_band",
                                Defines(defines)
                                    .set("BAND_STEPS", band_steps(tuning))
                                    .set("TRAY", next_band_columns(tuning)),
                                team);
  }
  if (!spec.is_greedy() && schedule.uses_grid) {
    kernels.enter_boxes =
        build("suppress/enter_kernel.cl", "enter_boxes", with(Stage::metric), stream);
  }
  if (spec.is_soft()) {
    kernels.suppress = build("suppress/soft_kernel.cl", "soft_nms",
                             with(Stage::metric | Stage::grid), sweep_group(tuning));
  } else if (spec.is_matrix()) {
    kernels.suppress =
        build("suppress/matrix_kernel.cl", "matrix_nms", with(Stage::metric | Stage::grid), stream);
  } else if (spec.is_fast()) {
    kernels.suppress =
        build("suppress/fast_kernel.cl", "fast_nms", with(Stage::metric | Stage::grid), stream);
  } else {
    kernels.suppress = build("suppress/sweep_kernel.cl", "sweep",
                             with(Stage::source | Stage::filter | Stage::metric | Stage::grid |
                                  Stage::sink | Stage::sweep),
                             sweep_group(tuning));
  }
  if (spec.needs_owners() && !schedule.sweep_owns) {
    const Defines defines = with(Stage::boxes | Stage::metric | Stage::grid);
    kernels.clear_owners = build("suppress/owner_kernels.cl", "clear_owners", defines, stream);
    kernels.find_owners = build("suppress/owner_kernels.cl", "find_owners", defines, stream);
  }
  if (schedule.segments_per_image > 1) {
    kernels.collect_classes =
        build("order/collect_kernels.cl", "collect_classes", with(Stage::job), stream);
  }
  kernels.collect_images =
      build("order/collect_kernels.cl", "collect_images", with(Stage::job), stream);
  kernels.reset_counters =
      build("order/collect_kernels.cl", "reset_counters", with(Stage::job), stream);
  if (!schedule.sweep_writes || schedule.banded > 0) {
    kernels.write_results =
        build("sink/write_kernel.cl", "write_results", with(Stage::source | Stage::sink), stream);
  }
  return kernels;
}

}  // namespace cldet::engine
