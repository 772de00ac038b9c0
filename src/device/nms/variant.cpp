#include "device/nms/variant.hpp"

#include <algorithm>

#include "device/nms/filter_shape.hpp"
#include "device/nms/params.hpp"

namespace cldet::engine {
namespace {

int coding_of(const Source& source, const NmsInputs& inputs) {
  if (source.model == nullptr) return inputs.anchors ? CODING_DELTAS : CODING_FORMAT;
  switch (source.model->box_coding) {
    case BoxCoding::offsets:
      return CODING_OFFSETS;
    case BoxCoding::distances:
      return CODING_DISTANCES;
    case BoxCoding::anchors:
      return CODING_ANCHORS;
    case BoxCoding::deltas:
      return CODING_DELTAS;
    case BoxCoding::shifts:
      return CODING_SHIFTS;
    default:
      return CODING_FORMAT;
  }
}

/// The type that a part has on all levels, if that is `type`.
int shared_type(const Source& source, PartLayout LevelLayout::*part, Type type) {
  for (std::size_t level = 0; level < std::max<std::size_t>(source.level_count, 1); ++level) {
    if ((source.levels.at(level).*part).type != type) return TYPE_MIXED;
  }
  return static_cast<int>(type);
}

/// The counts that source/pyramid.cl has.
std::int64_t arguments_for(std::size_t tensors) {
  if (tensors == 1) return 1;
  return 3 * ceil_power_of_two(ceil_div(static_cast<std::int64_t>(tensors), 3));
}

}  // namespace

// NOLINTNEXTLINE(readability-function-size): a table, with a row for each feature.
Variant variant_of(const Spec& spec, const NmsInputs& inputs, const Schedule& schedule,
                   const Tuning& tuning) {
  const Source& source = spec.source;
  const NmsOptions& options = spec.options;
  Variant variant;
  variant.box_coding = coding_of(source, inputs);
  const LevelLayout& finest = source.levels[0];
  variant.box_type = shared_type(source, &LevelLayout::boxes, finest.boxes.type);
  variant.score_type = shared_type(source, &LevelLayout::scores, finest.scores.type);
  if (source.has_objectness &&
      shared_type(source, &LevelLayout::objectness, finest.scores.type) == TYPE_MIXED) {
    variant.score_type = TYPE_MIXED;
  }
  if (source.level_count > 0) variant.head_tensors = arguments_for(inputs.head->tensors.size());
  static const Model plain;
  const Model& model = source.model != nullptr ? *source.model : plain;
  const bool is_softmax = source.score_coding == ScoreCoding::softmax;
  const bool is_as_stored = variant.box_coding == CODING_FORMAT && !spec.clips_early() &&
                            !inputs.image_sizes && !inputs.tiles;
  variant.given_areas = spec.rules.area_from_size && is_as_stored && !options.plus_one &&
                        options.box_format == BoxFormat::center;
  variant.offsets_classes = !spec.is_single_class() && options.class_mode == ClassMode::offset;
  const bool has_class_rules = options.background_class || inputs.class_thresholds ||
                               (inputs.head && !inputs.head->allowed_classes.empty());
  // Output boxes then mean what the input's bits do.
  const bool copies_boxes =
      is_as_stored && !finest.boxes.is_quantized() && variant.box_type != TYPE_MIXED &&
      options.output_format == options.box_format && !model.normalized && !model.y_first &&
      !inputs.letterbox && !spec.rules.clip_to_unit && !spec.merges();

  const std::array features = {
      Feature{"TILES", Stage::job, inputs.tiles.has_value()},
      Feature{"CLASS_SEGMENTS", Stage::job, schedule.segments_per_image > 1},
      Feature{"IDS_BREAK_TIES", Stage::job, spec.ids_break_ties()},
      Feature{"MERGING", Stage::job, spec.merges()},
      Feature{"SHARED_SLOTS", Stage::job, spec.shares_slots()},

      Feature{"VALID_BOXES", Stage::source, inputs.valid_boxes.has_value()},
      Feature{"OBJECTNESS", Stage::source, source.has_objectness},
      Feature{"SIGMOID", Stage::source,
              source.score_coding == ScoreCoding::logits && !spec.ranks_logits},
      Feature{"LATE_SIGMOID", Stage::source, spec.ranks_logits},
      Feature{"SOFTMAX", Stage::source, source.score_coding == ScoreCoding::softmax},
      Feature{"GEOMETRIC_MEAN", Stage::source, source.geometric_mean},
      Feature{"CLIPS_TO_INPUT", Stage::source, spec.clips_to_input},
      Feature{"CLIPS_TO_PHOTO", Stage::source, spec.clips_to_photo},
      Feature{"BACKGROUND_FIRST", Stage::scores,
              is_softmax && source.background == Background::first},
      Feature{"BACKGROUND_IS_A_CLASS", Stage::scores,
              is_softmax && source.background == Background::class_zero},
      Feature{"ANGLE_LOGITS", Stage::source, model.angle_coding == AngleCoding::logits},
      Feature{"ANGLE_FRACTIONS", Stage::source, model.angle_coding != AngleCoding::radians},
      Feature{"NORMALIZED", Stage::source, model.normalized},
      Feature{"DISTANCE_BINS", Stage::source, model.bins > 1},
      Feature{"Y_FIRST", Stage::source, model.y_first},
      Feature{"UNEVEN_CELLS", Stage::source, !model.boxes_per_cell_by_level.empty()},
      Feature{"OWN_SPACING", Stage::source,
              model.cell_spacing != CellSpacing::stride || model.pixel_units},
      Feature{"IMAGE_SIZES", Stage::source, inputs.image_sizes.has_value()},

      Feature{"FILTER_BY_BOX", Stage::filter, schedule.filters_by_box},
      Feature{"OBJECTNESS_FIRST", Stage::filter, tests_objectness_first(spec)},
      Feature{"BEST_CLASS", Stage::filter, picks_best_class(spec)},
      Feature{"CLASS_RULES", Stage::filter, has_class_rules},
      Feature{"DROPS_INFINITE", Stage::filter, spec.drops_infinite && !schedule.sweep_drops},
      Feature{"LIMITS_LEVELS", Stage::filter, spec.limits_levels()},
      Feature{"DROPS_NEGATIVE", Stage::filter, spec.drops_negative},
      Feature{"DROPS_OUTSIDE", Stage::filter, spec.drops_outside},
      Feature{"CUTOFF", Stage::filter, schedule.above_cutoff > 0},
      Feature{"CLASS_OFFSETS", Stage::filter | Stage::metric, variant.offsets_classes},

      Feature{"PLUS_ONE", Stage::metric, options.plus_one},
      Feature{"OVERLAP_IN_PHOTO", Stage::metric, spec.overlap_frame == OverlapFrame::photo},
      Feature{"WHOLE_PIXELS", Stage::metric, spec.overlap_frame == OverlapFrame::whole_pixels},
      Feature{"PRODUCT_TEST", Stage::metric, spec.rules.iou_test == IouTest::product_above},
      Feature{"ETA", Stage::metric, spec.adapts_threshold()},
      Feature{"CLASS_QUOTA", Stage::metric, schedule.class_quota != 0},

      Feature{"LETTERBOX", Stage::sink, inputs.letterbox.has_value()},
      Feature{"CLIPS_BOXES", Stage::sink, inputs.letterbox && options.clip},
      Feature{"CLIPS_KEYPOINTS", Stage::sink, inputs.letterbox && spec.clips_keypoints},
      Feature{"KEEPS_ANGLES", Stage::sink, spec.keeps_angles()},
      Feature{"UNIT_CLIP", Stage::sink, spec.rules.clip_to_unit},
      Feature{"FIRST_BOX_FILLER", Stage::sink, spec.rules.filler_from_first_box},
      Feature{"STORED_BOXES", Stage::sink, copies_boxes},
      Feature{"KEYPOINTS", Stage::sink, source.keypoint_values > 0},
      Feature{"RECORDS", Stage::sink, inputs.records || source.coefficients > 0},
      Feature{"COEFFICIENTS", Stage::sink, source.coefficients > 0},

      Feature{"SWEEP_FILTERS", Stage::sweep, schedule.sweep_filters},
      Feature{"SWEEP_DROPS", Stage::sweep, schedule.sweep_drops},
      Feature{"SWEEP_PRUNES", Stage::sweep, schedule.sweep_prunes},
      Feature{"SWEEP_OWNS", Stage::sweep, schedule.sweep_owns},
      Feature{"SWEEP_WRITES", Stage::sweep, schedule.sweep_writes},
      Feature{"SWEEP_REFILTERS", Stage::sweep, schedule.may_overflow()},
  };
  static_assert(std::tuple_size_v<decltype(features)> <= std::size_t{32} * FEATURE_WORDS);
  variant.features.assign(features.begin(), features.end());
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (features[i].is_used) variant.feature_bits[i / 32] |= 1U << i % 32;
  }

  variant.rare_buffers = tuning.specialize == 0 || inputs.anchors || inputs.valid_boxes ||
                         inputs.image_sizes || inputs.tiles || has_class_rules ||
                         (source.level_count == 0 && source.keypoint_values > 0);
  variant.letterbox_buffer = tuning.specialize == 0 || inputs.letterbox;
  return variant;
}

}  // namespace cldet::engine
