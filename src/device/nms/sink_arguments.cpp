// The arguments of the sink.
#include "core/integers.hpp"
#include "device/nms/arguments.hpp"

namespace cldet::engine {
namespace {

template <class Value>
unsigned char byte_of(Value value) {
  return static_cast<unsigned char>(value);
}

int score_origin(const Spec& spec) {
  if (spec.decays_scores()) return SCORES_DECAYED;
  const Source& source = spec.source;
  const bool is_stored = !source.levels[0].scores.is_quantized() && !source.has_objectness &&
                         source.score_coding == ScoreCoding::probabilities;
  return is_stored ? SCORES_STORED : SCORES_DECODED;
}

}  // namespace

SinkArguments sink_arguments(const Run& run) {
  const Spec& spec = run.spec;
  const NmsOptions& options = spec.options;
  const NmsOutputs& outputs = run.outputs;
  SinkParams params{};
  params.count = untyped_view_of(outputs.count);
  params.indices = untyped_view_of(outputs.indices);
  params.classes = untyped_view_of(outputs.classes);
  params.scores = view_of<View2>(outputs.scores);
  params.boxes = view_of<View3>(outputs.boxes);
  params.rows = view_of<View3>(outputs.rows);
  params.network_boxes = view_of<View3>(outputs.network_boxes);
  params.slots = narrow(spec.slots);
  if (outputs.count) {
    params.count_copies = outputs.count->shape.size() == 2 ? narrow(outputs.count->shape[1]) : 1;
  }
  // A photo without tiles has no box to repeat.
  const bool is_void = spec.source.images == 0 && options.padding == Padding::min_score;
  params.padding = byte_of(is_void ? Padding::minus_one : options.padding);
  params.blank = options.padding == Padding::zero ? 0 : spec.rules.minus_one_value;
  params.filler_class = byte_of(options.background_class == 0 && spec.classes > 1 &&
                                !spec.rules.filler_from_first_box);
  params.score_origin = byte_of(score_origin(spec));
  params.box_format = byte_of(*options.output_format);
  return {{{buffer_of(outputs.count), buffer_of(outputs.indices), buffer_of(outputs.classes),
            buffer_of(outputs.scores), buffer_of(outputs.boxes), buffer_of(outputs.rows),
            buffer_of(outputs.network_boxes)}},
          params};
}

ExtraArguments extra_arguments(const Run& run, unsigned batch_keys) {
  const Source& source = run.spec.source;
  const NmsOutputs& outputs = run.outputs;
  ExtraParams params{};
  params.batch_layout = static_cast<int>(run.spec.shares_slots() ? run.spec.options.batch_layout
                                                                 : BatchLayout::blocks);
  params.batch_keys = batch_keys;
  params.stored_records = view_of<View3>(run.inputs.records);
  params.records = view_of<View3>(outputs.records);
  if (outputs.records) params.record_width = narrow(outputs.records->shape[2]);
  params.keypoints = view_of<View3>(outputs.keypoints);
  if (outputs.keypoints) {
    params.keypoint_value_stride = narrow(outputs.keypoints->strides[3]);
    params.keypoint_count = narrow(source.keypoints);
    params.keypoint_values = byte_of(source.keypoint_values);
    params.keypoint_coding =
        byte_of(source.model != nullptr ? source.model->keypoint_coding : KeypointCoding::decoded);
  }
  return {
      {{buffer_of(run.inputs.records), buffer_of(outputs.records), buffer_of(outputs.keypoints)}},
      params};
}

}  // namespace cldet::engine
