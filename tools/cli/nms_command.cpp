#include "cli/nms_command.hpp"

#include <algorithm>

#include "cli/choices.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::cli {
namespace {

bool converts_boxes(const NmsOptions& options) {
  return options.output_format.value_or(options.box_format) != options.box_format;
}

/// Bit copies keep their type. Values that the run computes are written as FP32.
Type score_type(const NmsInputs& inputs, const NmsOptions& options) {
  const bool computed = inputs.head || inputs.objectness || options.logits ||
                        decays_scores(options.method) || options.merged_score != MergedScore::owner;
  return inputs.scores.type == Type::f16 && !computed ? Type::f16 : Type::f32;
}

bool moves_points(const NmsInputs& inputs, const NmsOptions& options) {
  return inputs.head || inputs.image_sizes || inputs.letterbox || inputs.tiles ||
         options.merge != BoxMerge::none;
}

Type box_type(const NmsInputs& inputs, const NmsOptions& options) {
  const bool computed = moves_points(inputs, options) || inputs.anchors || converts_boxes(options);
  return inputs.boxes.type == Type::f16 && !computed ? Type::f16 : Type::f32;
}

Type keypoint_type(const NmsInputs& inputs, const NmsOptions& options) {
  return moves_points(inputs, options) ? Type::f32 : inputs.keypoints.value().type;
}

std::string source_of(const NmsInputs& inputs) {
  if (!inputs.head) return "scores " + to_string(inputs.scores.shape);
  const auto& tensors = inputs.head->tensors;
  return tensors.size() == 1
             ? "a head " + to_string(tensors.front().view.shape)
             : "a head of " + counted(static_cast<std::int64_t>(tensors.size()), "tensor");
}

std::string summarise(const NmsInputs& inputs, const Array& counts, std::int64_t slots) {
  constexpr std::int64_t most_listed = 8;
  const std::int64_t images = counts.size();
  std::int64_t total = 0;
  std::string each;
  for (std::int64_t image = 0; image < images; ++image) {
    const std::int32_t count = counts.data<std::int32_t>()[image];
    total += count;
    if (image < most_listed) each += (image == 0 ? " (" : ", ") + std::to_string(count);
  }
  each += images > most_listed ? ", ...)" : ")";
  const std::string tiles = inputs.tiles ? " of " + counted(inputs.tiles->shape[0], "tile") : "";
  return counted(total, "detection") + " in " + counted(images, "image") + tiles +
         (images > 1 ? each : "") + ", from " + source_of(inputs) + ", in " +
         counted(slots, "slot") + " an image";
}

}  // namespace

std::int64_t images_of(const HostNmsInputs& inputs) {
  const Dims& shape = inputs.head ? inputs.head->tensors.front().view.shape : inputs.scores.shape;
  return shape.size() == 0 ? 1 : shape[0];
}

void NmsCommand::declare_tensors(Flags& flags, const std::string& scores_help) {
  flags.add("--boxes", boxes_, "[B,N,4]; the batch axis is optional throughout")
      .required()
      .sets({"rotated boxes"});
  flags.add("--scores", scores_, scores_help).required();
  declare_thresholds(flags, options);
  declare_box_formats(flags, options);
  command.declare(flags);

  flags.section("Decoding");
  flags.add("--objectness", objectness_, "[B,N]: multiplies each score of a box");
  flags
      .add("--threshold-objectness", options.threshold_objectness,
           "A box's objectness must pass --score too, which spares reading most scores")
      .idle_without("--objectness and --score",
                    [this] { return objectness_.given() && options.score_threshold; });
  flags.add("--keypoints", keypoints_, "[B,N,P,2 or 3]: those of kept boxes go to keypoints.npy");
  const Flag anchors = flags.add("--anchors", anchors_, "[N,4] or [B,N,4]: the boxes are deltas");
  declare_anchor_coding(flags, options, anchors);
  declare_quantization(flags, "--box-quantization", box_quantization_, "Of 8-bit boxes");
  declare_quantization(flags, "--score-quantization", score_quantization_,
                       "Of 8-bit scores and objectness");
}

void NmsCommand::declare_rest(Flags& flags) {
  flags.section("Candidates and suppression");
  flags.add("--valid-boxes", valid_boxes_, "[B]: only this many leading boxes of an image count");
  flags.add("--class-thresholds", class_thresholds_, "[C]: a score threshold for each class");
  flags.add("--image-sizes", image_sizes_, "[B,2] width, height: clip boxes before suppression");
  flags.add("--tiles", tiles_,
            "[B,4] origin x, y, scale x, y, or [B,2] origins: the images are tiles of one photo");
  declare_suppression(flags, options);
  declare_overlap(flags, options);
  declare_merging(flags, options);

  flags.section("Results");
  declare_arrangement(flags, options);
  flags.add("--letterbox", letterbox_,
            "[B,6] scale x, y, pad x, y, width, height: map boxes back to the photo");
  flags.choose("--output-type", output_type_, choices_of({Type::f16, Type::f32}),
               "Of scores, boxes and keypoints (default: the input's for copies, else f32)");
  flags.choose("--rows", row_type_, choices_of({Type::i32, Type::i64}),
               "Also write rows.npy, [B,K,3]: image, class, box");
  flags.add("--batch-count", write_batch_count_,
            "Also write batch_count.npy, the sum of the counts");
  const auto take_copies = [this](const std::string& text) {
    count_copies_ = parse_int32(text);
    if (count_copies_ < 1) throw Error("expected at least 1, got " + text);
  };
  flags.add("--repeated-count", "R", take_copies, "Also write repeated_count.npy, [B,R]");
  plot_.declare(flags);
}

HostTensor NmsCommand::read_boxes() {
  options.box_quantization = box_quantization_.value_or(Quantization{});
  return hold(command.read_values(boxes_, box_quantization_.has_value()));
}

HostTensor NmsCommand::read_scores() {
  options.score_quantization = score_quantization_.value_or(Quantization{});
  return hold(command.read_values(scores_, score_quantization_.has_value()));
}

HostTensor NmsCommand::read_tiles() {
  const HostTensor saved = with_batch_axis(hold(command.read(tiles_).as(Type::f32)), 2);
  if (saved.shape.size() != 2 || saved.shape[1] != 2) return saved;
  std::vector<double> values;
  for (std::int64_t tile = 0; tile < saved.shape[0]; ++tile) {
    values.insert(values.end(),
                  {support::value_at(saved, {tile, 0}), support::value_at(saved, {tile, 1}), 1, 1});
  }
  return hold({Type::f32, {saved.shape[0], 4}, values});
}

void NmsCommand::add_optional_inputs(HostNmsInputs& inputs) {
  const std::int64_t images = images_of(inputs);
  const auto read_f32 = [this](const InputFile& file) {
    return hold(command.read(file).as(Type::f32));
  };
  const auto widened = [this](const HostTensor& view) { return hold(Array(view).as(Type::f32)); };
  if (objectness_.given()) {
    HostTensor objectness =
        with_batch_axis(hold(command.read_values(objectness_, score_quantization_.has_value())), 2);
    if (objectness.type != inputs.scores.type && !score_quantization_) {
      objectness = widened(objectness);
      inputs.scores = widened(inputs.scores);
    }
    inputs.objectness = objectness;
  }
  if (anchors_.given()) inputs.anchors = hold(command.read_floats(anchors_));
  if (valid_boxes_.given()) {
    if (inputs.valid_boxes) throw Error("--valid-boxes: expected this or --roisnum, got both");
    inputs.valid_boxes = with_batch_axis(hold(command.read_int32(valid_boxes_)), 1, images);
  }
  if (class_thresholds_.given()) inputs.class_thresholds = read_f32(class_thresholds_);
  if (image_sizes_.given()) inputs.image_sizes = with_batch_axis(read_f32(image_sizes_), 2, images);
  if (letterbox_.given()) {
    if (inputs.letterbox) throw Error("--letterbox: expected this or --photo-size, got both");
    inputs.letterbox = with_batch_axis(read_f32(letterbox_), 2, images);
  }
  if (keypoints_.given())
    inputs.keypoints = with_batch_axis(hold(command.read_floats(keypoints_)), 4);
  if (tiles_.given()) inputs.tiles = read_tiles();
}

NmsOutputs NmsCommand::allocate_outputs(const NmsInputs& inputs, const NmsOutputs& shapes) {
  support::Queue& queue = command.queue();
  const std::int64_t images = shapes.indices->shape[0];
  const std::int64_t slots = shapes.indices->shape[1];
  const std::int64_t values = box_values(options.box_format);
  NmsOutputs outputs;
  outputs.count = queue.allocate(Type::i32, {images, std::max<std::int64_t>(count_copies_, 1)});
  outputs.indices = queue.allocate(Type::i32, {images, slots});
  outputs.classes = queue.allocate(Type::i32, {images, slots});
  outputs.scores =
      queue.allocate(output_type_.value_or(score_type(inputs, options)), {images, slots});
  if (inputs.records) {
    if (output_type_) throw Error("--output-type: expected none, as records keep their type");
    outputs.records =
        queue.allocate(inputs.records->type, {images, slots, inputs.records->shape[2]});
    outputs.boxes = outputs.records->slice(2, record_box_start, values);
  } else {
    outputs.boxes =
        queue.allocate(output_type_.value_or(box_type(inputs, options)), {images, slots, values});
  }
  if (row_type_) outputs.rows = queue.allocate(*row_type_, {images, slots, 3});
  if (write_batch_count_) outputs.batch_count = queue.allocate(Type::i32, {1});
  if (shapes.keypoints) {
    outputs.keypoints = queue.allocate(output_type_.value_or(keypoint_type(inputs, options)),
                                       shapes.keypoints->shape);
  }
  if (options.find_owners) outputs.owners = queue.allocate(Type::i32, shapes.owners->shape);
  return outputs;
}

void NmsCommand::save_outputs(const NmsOutputs& outputs) {
  const auto save = [this](const std::string& name, const std::optional<Tensor>& tensor) {
    if (tensor) command.save(name, command.queue().download(*tensor));
  };
  save("indices", outputs.indices);
  save("classes", outputs.classes);
  save("scores", outputs.scores);
  save("boxes", outputs.boxes);
  save("rows", outputs.rows);
  save("batch_count", outputs.batch_count);
  save("records", outputs.records);
  save("keypoints", outputs.keypoints);
  save("owners", outputs.owners);
  if (count_copies_ > 0) save("repeated_count", outputs.count);
}

void NmsCommand::run(HostNmsInputs inputs) {
  add_optional_inputs(inputs);
  finish(compute(inputs));
}

NmsRun NmsCommand::compute(const HostNmsInputs& inputs, bool with_network_boxes) {
  const NmsOutputs shapes = nms_output_shapes(inputs, options);
  plot_.check_image(shapes.count->shape[0]);
  if (options.box_format == BoxFormat::rotated && options.rules == Peer::detectron2 &&
      !options.angles && angle_unit(options) == AngleUnit::radians) {
    command.warn(
        "--angles: taken as radians, since --mode is not Detectron2's own; its angles are "
        "degrees-ccw");
  }
  NmsRun run{support::upload(command.queue(), inputs), {}};
  NmsPlan plan(command.device(), run.inputs, options);
  run.outputs = allocate_outputs(run.inputs, shapes);
  if (with_network_boxes) {
    run.outputs.network_boxes = command.queue().allocate(Type::f32, shapes.network_boxes->shape);
  }
  plan.enqueue(command.queue().get(), run.inputs, run.outputs, command.timed());
  command.queue().finish();
  return run;
}

void NmsCommand::finish(const NmsRun& run, std::optional<MaskImages> masks) {
  const Array counts = command.queue().download(run.outputs.count.value().select(1, 0));
  command.save("count", counts);
  save_outputs(run.outputs);
  if (plot_.wanted()) {
    command.save_text(plot_.path,
                      draw_svg({nms_panel(command, run.inputs, options, plot_.image, masks)}));
  }
  if (masks) command.save("masks", std::move(masks->pixels));
  command.finish(summarise(run.inputs, counts, run.outputs.indices->shape[1]));
}

}  // namespace cldet::cli
