#include "nms/scratch.hpp"

#include <algorithm>

#include "runtime/integers.hpp"
#include "runtime/memory.hpp"

namespace cldet::engine {
namespace {

using runtime::ceil_div;

/// What a segment's rivals may take: a share of 9 MiB, which holds one band of 8,192, or 40 bytes a
/// candidate of a long list.
std::int64_t rival_budget(std::int64_t segments, std::int64_t capacity) {
  return capacity > 65536 ? 40 * capacity : (9 << 20) / std::max<std::int64_t>(segments, 1);
}

/// Kernels read labels four at a time.
unsigned padded(std::int64_t entries) {
  return static_cast<unsigned>(runtime::round_up(entries, 4));
}

/// As few bands as `most` rows and the budget allow, all of about one length.
unsigned band_rows(std::int64_t rows, std::int64_t most, std::int64_t budget) {
  most = runtime::round_up(most, 32);
  while (most > 32 && std::int64_t{8} * rival_words(static_cast<unsigned>(most)) > budget)
    most -= 32;
  return static_cast<unsigned>(runtime::round_up(ceil_div(rows, ceil_div(rows, most)), 32));
}

}  // namespace

ScratchMap map_scratch(const Problem& largest, const NmsOptions& options, const Schedule& schedule,
                       const Kernels& kernels, const Tuning& tuning) {
  const std::int64_t segments = largest.images * schedule.segments_per_image;
  runtime::ScratchLayout layout;
  const auto add = [&](std::int64_t entries, std::int64_t bytes) {
    return layout.add(segments * entries, bytes);
  };
  const auto add_boxes = [&](std::int64_t entries, bool with_keys, bool with_geometry) {
    const unsigned stride = padded(entries);
    return BoxArrays{add(stride, with_keys ? 8 : 0), add(stride, with_geometry ? 16 : 0),
                     add(stride, with_geometry ? 4 : 0), stride};
  };

  add(STATE_WORDS, 4);

  // Once suppression is over, this array is the second one for sorting the kept keys.
  ScratchMap map;
  Params& params = map.params;
  params.candidates.stride = padded(schedule.capacity);
  params.candidates.keys = add(params.candidates.stride, 8);
  if (schedule.sorts_candidates) map.spare_keys = add(params.candidates.stride, 8);

  const bool decays = decays_scores(options.method);
  std::int64_t staged = decays ? schedule.entrants : 0;
  if (schedule.banded > 0) {
    params.band_rows =
        band_rows(schedule.banded, band_steps(tuning) * kernels.settle_band.group_size,
                  rival_budget(segments, schedule.capacity));
    params.band_rivals = add(rival_words(params.band_rows), 8);
    staged = std::min(runtime::round_up(schedule.banded, params.band_rows), schedule.entrants);
  }
  params.staged = add_boxes(staged, false, true);
  params.row_values = add(params.staged.stride, 4);

  // Matrix NMS knows which to keep only after it has sorted all that stay.
  params.kept =
      add_boxes(is_matrix(options.method) ? schedule.entrants : schedule.keep_limit, true, !decays);
  if (schedule.uses_grid) {
    params.grid_buckets =
        static_cast<unsigned>(std::min<std::int64_t>(2 * schedule.keep_limit + 8, 1 << 28));
    params.grid_heads = add(params.grid_buckets, 4);
    params.grid_links = add(params.kept.stride, 4);
  }
  map.bytes = layout.bytes();
  return map;
}

}  // namespace cldet::engine
