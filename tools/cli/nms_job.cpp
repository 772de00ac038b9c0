#include "cli/nms_job.hpp"

#include <algorithm>

#include "cli/nms_flags.hpp"
#include "cli/nms_panel.hpp"
#include "cli/nms_shapes.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::cli {
namespace {

bool converts_boxes(const NmsOptions& options) {
  return options.output_format.value_or(options.box_format) != options.box_format;
}

/// Bit copies keep their type. Values that the run computes are written as FP32.
Type score_type(const NmsInputs& inputs, const NmsOptions& options) {
  const bool computed = inputs.objectness || options.logits || decays_scores(options.method);
  return inputs.scores.type == Type::f16 && !computed ? Type::f16 : Type::f32;
}

Type box_type(const NmsInputs& inputs, const NmsOptions& options) {
  const bool computed =
      inputs.anchors || inputs.image_sizes || inputs.letterbox || converts_boxes(options);
  return inputs.boxes.type == Type::f16 && !computed ? Type::f16 : Type::f32;
}

std::string summarise(const Dims& scores, const Array& counts, std::int64_t slots) {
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
  return counted(total, "detection") + " in " + counted(images, "image") +
         (images > 1 ? each : "") + ", from scores " + to_string(scores) + ", in " +
         counted(slots, "slot") + " an image";
}

}  // namespace

void NmsJob::declare_tensors(Flags& flags, const std::string& scores_help) {
  flags.add("--boxes", boxes_, "[B,N,4]; the batch axis is optional throughout")
      .required()
      .sets({"rotated boxes"});
  flags.add("--scores", scores_, scores_help).required();
  declare_thresholds(flags, options);
  declare_box_formats(flags, options);
  job.declare(flags);

  flags.section("Decoding");
  flags.add("--objectness", objectness_, "[B,N]: multiplies each score of a box");
  const Flag anchors = flags.add("--anchors", anchors_, "[N,4] or [B,N,4]: the boxes are deltas");
  declare_anchor_coding(flags, options, anchors);
  declare_quantization(flags, "--box-quantization", box_quantization_, "Of 8-bit boxes");
  declare_quantization(flags, "--score-quantization", score_quantization_,
                       "Of 8-bit scores and objectness");
}

void NmsJob::declare_rest(Flags& flags) {
  flags.section("Candidates and suppression");
  flags.add("--valid-boxes", valid_boxes_, "[B]: only this many leading boxes of an image count");
  flags.add("--class-thresholds", class_thresholds_, "[C]: a score threshold for each class");
  flags.add("--image-sizes", image_sizes_, "[B,2] width, height: clip boxes before suppression");
  declare_suppression(flags, options);

  flags.section("Results");
  declare_arrangement(flags, options);
  flags.add("--letterbox", letterbox_,
            "[B,6] scale x, y, pad x, y, width, height: map boxes back to the photo");
  flags.choose<Type>("--output-type", output_type_, {{"f16", Type::f16}, {"f32", Type::f32}},
                     "Of scores and boxes (default: the input's for copies, else f32)");
  flags.choose<Type>("--rows", row_type_, {{"i32", Type::i32}, {"i64", Type::i64}},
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

HostTensor NmsJob::read_boxes() {
  options.box_quantization = box_quantization_.value_or(Quantization{});
  return read_values(boxes_, box_quantization_);
}

HostTensor NmsJob::read_scores() {
  options.score_quantization = score_quantization_.value_or(Quantization{});
  return read_values(scores_, score_quantization_);
}

HostTensor NmsJob::read_values(const InputFile& file,
                               const std::optional<Quantization>& quantization) {
  if (!quantization) return hold(job.read_floats(file));
  const HostTensor view = hold(job.read(file));
  if (size_of(view.type) != 1) {
    throw Error(file.flag + ": expected i8 or u8 to go with a quantization, got " +
                to_string(view.type));
  }
  return view;
}

void NmsJob::add_optional_inputs(HostNmsInputs& inputs) {
  const std::int64_t images = inputs.scores.shape[0];
  const auto read_f32 = [this](const InputFile& file) {
    return hold(job.read(file).as(Type::f32));
  };
  const auto widened = [this](const HostTensor& view) { return hold(Array(view).as(Type::f32)); };
  if (objectness_.given()) {
    HostTensor objectness = with_batch_axis(read_values(objectness_, score_quantization_), 2);
    if (objectness.type != inputs.scores.type && !score_quantization_) {
      objectness = widened(objectness);
      inputs.scores = widened(inputs.scores);
    }
    inputs.objectness = objectness;
  }
  if (anchors_.given()) inputs.anchors = hold(job.read_floats(anchors_));
  if (valid_boxes_.given()) {
    if (inputs.valid_boxes) throw Error("--valid-boxes: expected this or --roisnum, got both");
    inputs.valid_boxes = with_batch_axis(hold(job.read_int32(valid_boxes_)), 1, images);
  }
  if (class_thresholds_.given()) inputs.class_thresholds = read_f32(class_thresholds_);
  if (image_sizes_.given()) inputs.image_sizes = with_batch_axis(read_f32(image_sizes_), 2, images);
  if (letterbox_.given()) inputs.letterbox = with_batch_axis(read_f32(letterbox_), 2, images);
}

NmsOutputs NmsJob::allocate_outputs(const NmsInputs& inputs, std::int64_t slots) {
  support::Queue& queue = job.queue();
  const std::int64_t images = inputs.scores.shape[0];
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
  return outputs;
}

void NmsJob::save_outputs(const NmsOutputs& outputs) {
  const auto save = [this](const std::string& name, const std::optional<Tensor>& tensor) {
    if (tensor) job.save(name, job.queue().download(*tensor));
  };
  save("indices", outputs.indices);
  save("classes", outputs.classes);
  save("scores", outputs.scores);
  save("boxes", outputs.boxes);
  save("rows", outputs.rows);
  save("batch_count", outputs.batch_count);
  save("records", outputs.records);
  if (count_copies_ > 0) save("repeated_count", outputs.count);
}

void NmsJob::run(HostNmsInputs inputs, const std::string& note) {
  add_optional_inputs(inputs);
  plot_.check_image(inputs.scores.shape[0]);
  const NmsInputs on_device = support::upload(job.queue(), inputs);
  NmsPlan plan(job.device(), on_device, options);
  const NmsOutputs outputs = allocate_outputs(on_device, plan.slots());
  plan.enqueue(job.queue().get(), on_device, outputs, job.timed());

  const Array counts = job.queue().download(outputs.count.value().select(1, 0));
  job.save("count", counts);
  save_outputs(outputs);
  if (plot_.wanted()) {
    job.save_text(plot_.path, draw_svg({nms_panel(job.device(), inputs, options, plot_.image)}));
  }
  job.finish(summarise(inputs.scores.shape, counts, plan.slots()) + note);
}

}  // namespace cldet::cli
