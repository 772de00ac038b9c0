#include "nms/scratch.hpp"

#include <algorithm>

#include "runtime/integers.hpp"
#include "runtime/memory.hpp"

namespace cldet::engine {
namespace {

using runtime::ceil_div;

/// What a segment's rivals may take: a share of 8 MiB or, for long lists, which the other arrays
/// already cost 80 bytes a candidate, no more than half as much again.
std::int64_t rival_budget(std::int64_t segments, std::int64_t capacity) {
  const std::int64_t share = (8 << 20) / std::max<std::int64_t>(segments, 1);
  return capacity > 65536 ? std::min(share, 40 * capacity) : share;
}

/// Kernels read labels four at a time.
unsigned padded(std::int64_t entries) {
  return static_cast<unsigned>(runtime::round_up(entries, 4));
}

/// A lower triangle of blocks, a bit for each pair.
std::int64_t rival_words(std::int64_t blocks, std::int64_t block) {
  return blocks * (blocks + 1) / 2 * block * block / 32;
}

/// As few bands as the tuning and the budget allow, all of about one length.
std::int64_t blocks_in_band(std::int64_t rows, std::int64_t block, std::int64_t budget,
                            const runtime::Tuning& tuning) {
  std::int64_t most = ceil_div(std::min(tuning.band, max_band_rows), block);
  while (most > 1 && rival_words(most, block) * 8 > budget) --most;
  const std::int64_t blocks = ceil_div(rows, block);
  return ceil_div(blocks, ceil_div(blocks, most));
}

}  // namespace

ScratchMap map_scratch(const Problem& largest, const NmsOptions& options, const Schedule& schedule,
                       const Kernels& kernels, const runtime::Tuning& tuning) {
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
    const std::int64_t block = kernels.settle_band.group_size;
    const std::int64_t blocks =
        blocks_in_band(schedule.banded, block, rival_budget(segments, schedule.capacity), tuning);
    params.band_rows = static_cast<unsigned>(blocks * block);
    params.band_rivals = add(rival_words(blocks, block), 8);
    staged = std::min(runtime::round_up(schedule.banded, blocks * block), schedule.entrants);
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
