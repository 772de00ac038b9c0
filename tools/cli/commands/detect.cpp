#include <algorithm>
#include <memory>

#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "cli/detect/head_files.hpp"
#include "cli/detect/mask_request.hpp"
#include "cli/detect/model_flags.hpp"
#include "cli/nms_command.hpp"
#include "cli/nms_flags.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  NmsCommand nms;
  ModelChoice choice;
  HeadFiles files;
  MaskRequest masks;
  std::vector<std::array<std::int32_t, 2>> photo_sizes;
  std::optional<Fit> fit;
};

/// Plain views copy FP16 scores where a head would widen them, and serve what they can.
bool reads_as_views(const Arguments& args) {
  const auto& [model, tensors, allowed_classes] = args.choice.head;
  const std::optional<HeadLayout> layout = args.choice.layout;
  const bool is_changed =
      model.normalized || args.masks.wanted() || args.nms.command.typed_in(describing_section);
  return (layout == HeadLayout::yolov8 || layout == HeadLayout::yolov5) && !is_changed &&
         tensors.size() == 1 && tensors[0].view.shape.size() == 3 && allowed_classes.empty();
}

HostNmsInputs inputs_of(Arguments& args) {
  const HostHead& head = args.choice.head;
  NmsOptions& options = args.nms.options;
  if (reads_as_views(args)) {
    const auto& [view, part, quantization] = head.tensors.front();
    options.box_quantization = options.score_quantization = quantization;
    return head_inputs(args.nms.command.typed("--transposed") ? view.transpose(1, 2) : view,
                       *args.choice.layout, head.model.extra_channels);
  }
  if (head.model.rotated) {
    options.box_format = BoxFormat::rotated;
    if (!args.nms.command.typed("--output-format")) options.output_format.reset();
  }
  HostNmsInputs inputs;
  inputs.head = head;
  return inputs;
}

Fit fit_of(const Arguments& args) {
  return args.fit.value_or(args.choice.layout ? cldet::fit_of(*args.choice.layout) : Fit::centered);
}

HostTensor letterbox_of(Arguments& args, std::int64_t images) {
  const auto given = static_cast<std::int64_t>(args.photo_sizes.size());
  if (given != 1 && given != images) {
    throw Error("--photo-size: expected one for all, or one for each of " +
                counted(images, "image") + ", got " + std::to_string(given));
  }
  std::vector<double> values;
  for (const auto& size : args.photo_sizes) {
    const auto row = cldet::letterbox_of(size, args.choice.head.model.input_size, fit_of(args));
    values.insert(values.end(), row.begin(), row.end());
  }
  const HostTensor rows = args.nms.hold({Type::f32, {given, 6}, values});
  return given == 1 ? rows.select(0, 0).expand(0, images) : rows;
}

bool uses_input_size(const Arguments& args) {
  const Model& model = args.choice.head.model;
  return !model.strides.empty() || model.normalized || !args.photo_sizes.empty() ||
         args.masks.wanted();
}

/// A grid's size is checked against the tensors. Decoded boxes fit any input, so that a default
/// which is wrong would scale them in silence.
bool default_size_is_doubtful(const Arguments& args) {
  const auto& [model, tensors, allowed_classes] = args.choice.head;
  if (args.nms.command.typed("--input-size") || !uses_input_size(args) || !model.strides.empty()) {
    return false;
  }
  const bool cancels = model.normalized && !args.photo_sizes.empty() && !args.masks.wanted() &&
                       fit_of(args) == Fit::stretched;
  if (cancels || args.choice.layout == HeadLayout::rt_detr) return false;
  std::int64_t cells = 0;
  for (const std::int64_t stride : {8, 16, 32}) {
    cells += (model.input_size[0] / stride) * (model.input_size[1] / stride);
  }
  const std::int64_t boxes = tensors.front().view.shape[model.boxes_last ? 2 : 1];
  return boxes != cells && boxes != 3 * cells;
}

void warn_of_misreading(Arguments& args, const HostNmsInputs& inputs) {
  Command& command = args.nms.command;
  for (const std::string& warning : head_warnings(inputs, args.nms.options)) command.warn(warning);
  if (default_size_is_doubtful(args)) {
    const auto [width, height] = args.choice.head.model.input_size;
    command.warn("--input-size: not given, so taken as " + std::to_string(width) + ',' +
                 std::to_string(height) + ", which the head's shape does not confirm");
  }
}

void run(Arguments& args) {
  NmsCommand& nms = args.nms;
  HostHead& head = args.choice.head;
  head.tensors = args.files.read(nms);
  HostNmsInputs inputs = inputs_of(args);
  if (!args.photo_sizes.empty()) inputs.letterbox = letterbox_of(args, images_of(inputs));
  nms.add_optional_inputs(inputs);
  nms_output_shapes(inputs, nms.options);
  warn_of_misreading(args, inputs);
  if (args.masks.wanted()) args.masks.read(nms, inputs);

  const NmsRun nms_run = nms.compute(inputs, args.masks.wanted());
  std::optional<MaskImages> masks;
  if (args.masks.wanted()) masks = args.masks.assemble(nms.command, nms_run);
  nms.finish(nms_run, std::move(masks));
}

void declare_frames(Flags& flags, Arguments& args) {
  const auto take_input = [&args](const std::string& text) {
    args.choice.head.model.input_size = parse_size(text);
  };
  const auto take_photo = [&args](const std::string& text) {
    args.photo_sizes.push_back(parse_size(text));
  };
  const auto has_four_axes = [&args] {
    const auto& tensors = args.choice.head.tensors;
    return args.masks.wanted() || std::any_of(tensors.begin(), tensors.end(), [](const auto& one) {
             return one.view.shape.size() == 4;
           });
  };
  flags
      .add("--channels-last", args.choice.head.model.channels_last,
           "Tensors with four axes are [B,H,W,C], not [B,C,H,W]")
      .idle_without("a tensor with four axes", has_four_axes);
  flags.add("--input-size", "W,H", take_input, "Of the network (default: the model's usual one)")
      .idle_without("a grid, --normalized, --photo-size or --masks",
                    [&args] { return uses_input_size(args); });
  const Flag photo = flags
                         .add_list("--photo-size", "W,H", take_photo,
                                   "In place of --letterbox: one for all images, or one for each")
                         .sets({"letterbox"});
  flags
      .choose("--fit", args.fit, choices_of<Fit>(),
              "How the photo lay in the input (default: as the model's authors put it)")
      .needs(photo);
}

}  // namespace

void add_detect(Flags& program) {
  const auto args = std::make_shared<Arguments>();
  NmsOptions& options = args->nms.options;
  Flags flags = program.command("detect", "Decode a detector's raw outputs and run NMS on them",
                                [args] { run(*args); });
  declare_like(flags, options, adapt_to_heads);
  args->choice.declare_layout(flags, options);
  args->files.declare(flags);
  declare_thresholds(flags, options, true);
  flags
      .add("--multi-label", options.best_class_only, "Not only a box's best class is a candidate",
           false)
      .sets({"best_class_only"});
  flags
      .add("--any-objectness", options.threshold_objectness,
           "A box's objectness need not pass --score on its own", false)
      .sets({"threshold_objectness"});
  declare_output_format(flags, options, "corner");
  args->nms.command.declare(flags);

  flags.section("Decoding");
  declare_frames(flags, *args);
  args->choice.declare_description(flags);
  flags.section("Masks");
  args->masks.declare(flags);
  args->nms.declare_rest(flags);
}

}  // namespace cldet::cli
