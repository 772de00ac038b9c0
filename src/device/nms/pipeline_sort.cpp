// The launches that sort lists of keys.
#include <cmath>
#include <utility>

#include "core/integers.hpp"
#include "device/nms/pipeline.hpp"

namespace cldet::engine {
namespace {

/// A list that surely has more keys than this fills a GPU, so less work counts for more than fewer
/// launches.
constexpr std::int64_t long_list = 24 << 10;

/// The most pieces that a GPU joins in one pass.
constexpr std::int64_t one_pass = 96;

/// The keys that a group places at a time.
constexpr std::int64_t stretch_keys = 32;
constexpr std::int64_t least_stretch_keys = 8;

/// Shorter first pieces are sooner sorted, and serve unless they take another launch to join.
std::int64_t piece_for(std::int64_t keys, std::int64_t longest_piece, bool is_long) {
  if (is_long) return longest_piece / 4;
  const bool halves = keys > longest_piece && keys <= one_pass * longest_piece / 2;
  return halves ? longest_piece / 2 : longest_piece;
}

/// The pieces that each pass joins on a GPU. A wide pass saves launches, and a narrow one searches.
std::int64_t join_fan(std::int64_t pieces, bool is_long) {
  if (pieces <= one_pass && !is_long) return pieces;
  const double passes = std::ceil(std::log(pieces) / std::log(is_long ? 8 : 16));
  return std::llround(std::ceil(std::pow(pieces, 1 / passes)));
}

}  // namespace

runtime::Groups Pipeline::sorters(const Lists& lists, std::int64_t keys) const {
  return {spread(lists.longest, keys), lists.images, lists.keys.per_image};
}

/// Sets the lanes of a pass. Each search waits for a chain of loads, so a key gets a lane for each
/// piece, as far as the device has room for them all at once.
runtime::Groups Pipeline::share_join(const Lists& lists, const runtime::Kernel& kernel,
                                     JoinParams& pass) const {
  const std::int64_t items = kernel.group_size;
  const std::int64_t all_keys = lists.longest * lists.images * lists.keys.per_image;
  std::int64_t keys = std::min(items, stretch_keys);
  while (keys > least_stretch_keys && items / keys < pass.fan &&
         all_keys / (keys / 2) <= groups_per_unit * run_.setup.tuning.compute_units)
    keys /= 2;
  pass.lane_bits = narrow(bits_for(items / keys));
  return sorters(lists, keys);
}

/// Returns the passes that remain. After them the keys are where `lists` then says.
Pipeline::Joins Pipeline::sort_pieces(Lists& lists) {
  Joins joins;
  if (lists.longest <= 1) return joins;
  const Tuning& tuning = run_.setup.tuning;
  const bool is_long = tuning.serial == 0 && lists.is_full && lists.longest > long_list;
  const std::int64_t first = tuning.serial != 0
                                 ? first_piece(tuning)
                                 : piece_for(lists.longest, first_piece(tuning), is_long);
  launcher_.launch(kernels_.sort_pieces, sorters(lists, stretch_keys), job_, lists.keys,
                   lists.spare, narrow(first));
  std::swap(lists.keys.keys, lists.spare);

  const std::int64_t fan =
      tuning.serial != 0 ? 2 : join_fan(ceil_div(lists.longest, first), is_long);
  for (std::int64_t piece = first; piece < lists.longest; piece *= fan) {
    joins.passes.at(joins.count++) = {lists.keys, lists.spare, narrow(piece), narrow(fan), 0};
    std::swap(lists.keys.keys, lists.spare);
  }
  return joins;
}

void Pipeline::sort(Lists& lists) {
  join(lists, sort_pieces(lists));
}

void Pipeline::join(const Lists& lists, const Joins& joins) {
  for (std::size_t i = 0; i < joins.count; ++i) {
    JoinParams pass = joins.passes.at(i);
    const runtime::Groups groups = share_join(lists, kernels_.join_pieces, pass);
    launcher_.launch(kernels_.join_pieces, groups, job_, pass);
  }
}

}  // namespace cldet::engine
