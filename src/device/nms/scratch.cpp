#include "device/nms/scratch.hpp"

#include <algorithm>

#include "core/integers.hpp"
#include "device/runtime/memory.hpp"

namespace cldet::engine {
namespace {

/// What the rivals of a segment's band may take: a share of 9 MiB, which holds those of 8,192 rows,
/// or 40 bytes a candidate.
std::int64_t rival_budget(std::int64_t segments, std::int64_t capacity) {
  return std::max(40 * capacity, (9 << 20) / std::max<std::int64_t>(segments, 1));
}

/// The filter's list holds more than stay. See source/level_limit.cl for the least it needs.
std::int64_t room_before_level_limit(const Spec& spec) {
  const std::int64_t pairs = spec.boxes * spec.classes;
  return std::min(pairs, spec.all_levels_limit() + spec.classes + 16384 + pairs / 64);
}

/// Kernels read labels four at a time.
unsigned padded(std::int64_t entries) {
  return static_cast<unsigned>(round_up(entries, 4));
}

/// As few bands as `most` rows and the budget allow, all of about one length.
unsigned band_rows(std::int64_t rows, std::int64_t most, std::int64_t budget) {
  most = round_up(most, 32);
  while (most > 32 && std::int64_t{8} * rival_words(static_cast<unsigned>(most)) > budget)
    most -= 32;
  return static_cast<unsigned>(round_up(ceil_div(rows, ceil_div(rows, most)), 32));
}

}  // namespace

ScratchMap map_scratch(const Spec& largest, const Schedule& schedule, const Variant& variant,
                       const Kernels& kernels, const Tuning& tuning) {
  const std::int64_t segments = largest.images * schedule.segments_per_image;
  runtime::ScratchLayout layout;
  const auto add = [&](std::int64_t entries, std::int64_t bytes) {
    return layout.add(segments * entries, bytes);
  };
  const bool has_shapes = largest.is_rotated() || variant.given_areas;
  const auto add_boxes = [&](std::int64_t entries, bool with_keys, bool with_geometry) {
    const unsigned stride = padded(entries);
    const unsigned bounded = with_geometry ? stride : 0;
    const unsigned shaped = has_shapes ? bounded : 0;
    return BoxArrays{add(stride, with_keys ? 8 : 0),
                     add(bounded, 16),
                     add(bounded, 4),
                     add(shaped, 16),
                     add(shaped, 4),
                     stride};
  };

  add(STATE_WORDS, 4);

  // Unless merging needs it to the end, this array is later the second one for sorting the kept
  // keys.
  ScratchMap map;
  map.candidates_stride =
      padded(largest.limits_levels() ? room_before_level_limit(largest) : schedule.room);
  map.candidates = add(map.candidates_stride, 8);
  if (schedule.sorts_candidates) map.spare_keys = add(map.candidates_stride, 8);
  if (largest.merges()) {
    map.members = add(map.candidates_stride, 8);
    if (schedule.sweep_owns) map.member_keys = add(map.candidates_stride, 8);
    map.spare_members = add(map.candidates_stride, 8);
  }

  std::int64_t staged = largest.is_greedy() ? 0 : schedule.entrants;
  if (schedule.banded > 0) {
    map.band.rows = band_rows(schedule.banded, band_steps(tuning) * kernels.settle_band.group_size,
                              rival_budget(segments, schedule.capacity));
    map.band.rivals = add(rival_words(map.band.rows), 8);
    if (map.band.rows < schedule.banded) map.band.next_rivals = add(rival_words(map.band.rows), 8);
    staged = std::min(round_up(schedule.banded, map.band.rows), schedule.entrants);
  }
  map.staged.boxes = add_boxes(staged, false, true);
  map.staged.row_values = add(map.staged.boxes.stride, 4);

  // Matrix and Fast NMS know which to keep only after they have sorted all that stay.
  const bool keeps_all = largest.is_matrix() || largest.is_fast();
  const std::int64_t kept = keeps_all ? schedule.entrants : schedule.keep_limit;
  map.kept = add_boxes(kept, true, largest.is_greedy());
  if (schedule.uses_grid) {
    const std::int64_t entered = largest.is_greedy() ? kept : staged;
    map.grid_buckets = narrow(std::min<std::int64_t>(2 * entered + 9, 1 << 28));
    map.grid_stride = padded(entered);
    map.grid_heads = add(map.grid_buckets, 4);
    map.grid_links = add(map.grid_stride, 4);
    if (largest.is_soft()) map.heaps = add(map.staged.boxes.stride, 16);
  }
  if (schedule.class_quota != 0) map.tallies = add(std::int64_t{2} * map.kept.stride, 8);
  if (largest.sorts_batch()) {
    const std::int64_t detections =
        largest.images * std::min(largest.slots, schedule.segments_per_image * schedule.keep_limit);
    map.batch_keys = layout.add(detections, 8);
    map.spare_batch_keys = layout.add(detections, 8);
  }
  map.bytes = layout.bytes();
  return map;
}

}  // namespace cldet::engine
