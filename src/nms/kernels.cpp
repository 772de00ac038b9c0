#include "nms/kernels.hpp"

#include <algorithm>

#include "nms/params.hpp"
#include "runtime/device_state.hpp"

namespace cldet::engine {

using runtime::Defines;

namespace {

/// The flags of a group are at most 32 words.
constexpr std::int64_t max_team = 1024;

}  // namespace

// Each program gets only the macros that it reads, so that plans share as many as they can.
Kernels build_kernels(const Device& device, const NmsInputs& inputs, const NmsOptions& options,
                      const Problem& problem, const Schedule& schedule) {
  const Tuning tuning(runtime::tuning_of(device));
  const auto stream = [&](const char* file, const char* name, const Defines& defines) {
    return runtime::build_kernel(device, file, name, defines, tuning.stream_group);
  };
  const auto team = [&](const char* file, const char* name, const Defines& defines,
                        std::int64_t most = max_team) {
    return runtime::build_kernel(device, file, name, defines, std::min(tuning.team_group, most));
  };
  const auto flag = [](bool value) { return value ? 1 : 0; };

  const Defines keys = Defines().set("CLASS_IDS", flag(inputs.classes.has_value()));
  const Defines boxes = Defines(keys)
                            .set("BOX_TYPE", inputs.boxes.type)
                            .set("ANCHORS", flag(inputs.anchors.has_value()))
                            .set("ROTATED", flag(options.box_format == BoxFormat::rotated));
  const auto with_scores = [&](Defines defines) {
    return defines.set("SCORE_TYPE", inputs.scores.type)
        .set("SCORE_FACTORS", flag(inputs.objectness || applies_sigmoid_on_load(inputs, options)));
  };
  const Defines overlaps = Defines(boxes).set(
      "AREA_FROM_SIZE",
      flag(rules_of(options.rules).area_from_size && !inputs.anchors && !inputs.image_sizes &&
           !options.plus_one && options.box_format == BoxFormat::center));
  const Defines greedy = Defines(overlaps).set("GRID", flag(schedule.uses_grid));

  Kernels kernels;
  kernels.filter = stream("nms/filter_kernel.cl", "filter", with_scores(boxes));
  kernels.write_results = stream("nms/write_kernel.cl", "write_results", with_scores(boxes));
  const bool decays = decays_scores(options.method);
  if (decays || schedule.sorts_candidates || schedule.sorts_by_score || schedule.sorts_by_class) {
    const Defines sort = Defines(keys).set("SORT_TILE", sort_tile(tuning));
    const bool serial = tuning.serial != 0;
    const char* file = serial ? "nms/sort_serial_kernels.cl" : "nms/sort_parallel_kernels.cl";
    const std::int64_t group = serial ? 1 : tuning.stream_group;
    kernels.sort_tiles = runtime::build_kernel(device, file, "sort_tiles", sort, group);
    kernels.merge_runs = runtime::build_kernel(device, file, "merge_runs", sort, group);
  }
  if (decays || schedule.banded > 0) {
    kernels.stage_boxes = stream("nms/stage_kernel.cl", "stage_boxes", overlaps);
  }
  if (schedule.banded > 0) {
    kernels.settle_band = team("nms/band_settle_kernel.cl", "settle_band",
                               Defines(greedy).set("BAND_STEPS", band_steps(tuning)));
    kernels.test_band = stream("nms/band_pairs_kernel.cl", "test_band", greedy);
  }
  if (is_soft(options.method)) {
    kernels.suppress = team("nms/soft_kernel.cl", "soft_nms", overlaps);
  } else if (is_matrix(options.method)) {
    kernels.suppress = stream("nms/matrix_kernel.cl", "matrix_nms", overlaps);
  } else {
    const bool plain = tuning.specialize != 0 && is_plain(inputs, options, problem, schedule);
    kernels.suppress = team("nms/sweep_kernel.cl", "sweep",
                            with_scores(greedy)
                                .set("PLAIN", flag(plain))
                                .set("SLAB_KEYS", tuning.local_bytes >= 32768 ? 1024 : 512),
                            sweep_group(tuning));
  }
  if (schedule.segments_per_image > 1) {
    kernels.collect_classes = stream("nms/collect_kernel.cl", "collect_classes", keys);
  }
  return kernels;
}

}  // namespace cldet::engine
