// The parameters of the metric and of suppression.
#include <algorithm>
#include <cmath>

#include "device/nms/arguments.hpp"

namespace cldet::engine {
namespace {

/// ProbIoU is 1 - sqrt(1 - exp(-distance)). The margins outweigh FP32's rounding, in which nothing
/// beyond 18 overlaps at all.
float most_distance(double threshold) {
  const double likeness = threshold * (2 - threshold) - 1e-6;
  return static_cast<float>(likeness > 1e-6 ? 0.01 - 1.05 * std::log(likeness) : 19);
}

int match_of(const Spec& spec, float threshold, bool at_least) {
  const NmsOptions& options = spec.options;
  if (options.method == NmsMethod::none) return MATCH_NEVER;
  if (spec.decays_scores()) return MATCH_MEASURED;
  // The first box is always kept, so the threshold that counts is the one after it.
  const float in_effect =
      threshold > 0.5F ? threshold * static_cast<float>(options.eta) : threshold;
  // Only an area that is not measured between the corners lets an overlap pass 1.
  if (!at_least && in_effect == 1 && !spec.rules.area_from_size) return MATCH_NEVER;
  const bool is_fraction =
      options.overlap == OverlapMeasure::iou || options.overlap == OverlapMeasure::ios;
  return at_least && in_effect == 0 && is_fraction ? MATCH_ALWAYS : MATCH_MEASURED;
}

}  // namespace

MetricParams metric_params(const Spec& spec) {
  const NmsOptions& options = spec.options;
  auto threshold = static_cast<float>(options.iou_threshold);
  if (spec.rules.iou_test == IouTest::above_double && threshold > options.iou_threshold) {
    threshold = std::nextafter(threshold, 0.0F);
  }
  const bool at_least = spec.rules.iou_test == IouTest::at_least;
  MetricParams params{};
  params.threshold = std::abs(threshold);  // Kernels read its bits, so no -0.
  params.at_least = at_least ? 1 : 0;
  params.match = static_cast<short>(match_of(spec, threshold, at_least));
  params.diou_exponent = static_cast<float>(options.diou_exponent);
  if (options.overlap == OverlapMeasure::probiou) {
    params.most_distance =
        most_distance(spec.decays_scores() || spec.adapts_threshold() ? 0 : threshold);
  }
  return params;
}

SuppressParams suppress_params(const Run& run) {
  const Spec& spec = run.spec;
  const Schedule& schedule = run.schedule;
  const ScratchMap& scratch = run.setup.scratch;
  const bool compares = !spec.is_single_class() && schedule.segments_per_image == 1 &&
                        spec.options.class_mode != ClassMode::agnostic;
  SuppressParams params{};
  params.entrant_limit = narrow(schedule.entrants);
  params.keep_limit = narrow(schedule.keep_limit);
  params.class_quota = schedule.class_quota != 0 ? narrow(schedule.class_quota) : ~0U;
  params.eta = std::abs(static_cast<float>(spec.options.eta));
  params.reorder_corners = reorders_corners(spec) ? 1 : 0;
  params.compare_classes = compares ? 1 : 0;
  params.offset_up_to = narrow(std::min<std::int64_t>(spec.rules.offset_up_to, ~0U));
  params.class_offset = spec.rules.class_offset;
  params.kept = scratch.kept;
  params.grid_heads = scratch.grid_heads;
  params.grid_links = scratch.grid_links;
  params.grid_buckets = scratch.grid_buckets;
  params.grid_stride = scratch.grid_stride;
  params.tallies = scratch.tallies;
  return params;
}

SweepParams sweep_params(const Run& run, std::int64_t decided) {
  const Spec& spec = run.spec;
  // The mean of bins is never negative, so such corners are in order.
  const bool has_bins = spec.source.model != nullptr && spec.source.model->bins > 1;
  const bool may_swap = reorders_corners(spec) && (!has_bins || run.inputs.tiles);
  const bool are_corners = !may_swap && spec.overlap_frame == OverlapFrame::network &&
                           !run.setup.variant.offsets_classes &&
                           metric_params(spec).match == MATCH_MEASURED;
  SweepParams params{};
  params.decided = narrow(decided);
  params.limits_entrants = run.schedule.entrants < run.schedule.capacity ? 1 : 0;
  params.sorted = run.schedule.sorts_candidates ? 1 : 0;
  params.bounds_are_corners = are_corners ? 1 : 0;
  params.members = run.setup.scratch.members;
  params.member_keys = run.setup.scratch.member_keys;
  return params;
}

DecayParams decay_params(const Spec& spec) {
  const NmsOptions& options = spec.options;
  const std::optional<double> least =
      options.decayed_threshold ? options.decayed_threshold : options.score_threshold;
  const bool gaussian =
      options.method == NmsMethod::soft_gaussian || options.method == NmsMethod::matrix_gaussian;
  return {gaussian ? 1 : 0,
          spec.is_soft() ? -0.5F / static_cast<float>(options.soft_sigma)
                         : static_cast<float>(options.matrix_sigma),
          least ? ordered_bits(static_cast<float>(*least)) + 1 : 0};
}

OwnerParams owner_params(const Run& run) {
  const std::optional<Tensor>& owners = run.outputs.owners;
  return {view_of<View3>(owners && owners->shape.size() == 2 ? owners->expand(1) : owners),
          run.setup.scratch.members};
}

MergeParams merge_params(const Run& run, unsigned members) {
  const Spec& spec = run.spec;
  const NmsOptions& options = spec.options;
  const bool retests = spec.rules.retests_members && options.merge == BoxMerge::enclose;
  MergeParams params{members, 0, options.plus_one ? 1 : -0.0F, {}};
  if (options.merge == BoxMerge::weighted) params.rules |= MERGE_WEIGHTED;
  if (options.merged_score == MergedScore::area_weighted) params.rules |= MERGE_AVERAGES_SCORES;
  if (reorders_corners(spec)) params.rules |= MERGE_REORDERS_CORNERS;
  if (retests && options.overlap == OverlapMeasure::iou) params.rules |= MERGE_RETESTS_IOU;
  if (retests && options.overlap == OverlapMeasure::ios) params.rules |= MERGE_RETESTS_IOS;

  // A value that equals the threshold in double is within this of it in pairs of floats.
  const double margin = spec.rules.iou_test == IouTest::at_least ? -0x1p-42 : 0x1p-42;
  const double threshold = options.iou_threshold * (1 + margin);
  params.threshold[0] = static_cast<float>(threshold);
  params.threshold[1] = static_cast<float>(threshold - params.threshold[0]);
  return params;
}

}  // namespace cldet::engine
