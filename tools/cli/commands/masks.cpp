#include "cldet/masks.hpp"

#include <memory>

#include "cli/command.hpp"
#include "cli/commands.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"
#include "support/mask_scene.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  Command command;
  InputFile prototypes, coefficients, indices, boxes, count, letterbox;
  std::optional<Quantization> prototype_quantization, coefficient_quantization;
  bool channels_last = false;
  MaskOptions options;
};

void run(Arguments& arguments) {
  Command& command = arguments.command;
  MaskOptions& options = arguments.options;
  options.prototype_quantization = arguments.prototype_quantization.value_or(Quantization());
  options.coefficient_quantization = arguments.coefficient_quantization.value_or(Quantization());
  const Array prototypes =
      command.read_values(arguments.prototypes, arguments.prototype_quantization.has_value());
  const Array coefficients =
      command.read_values(arguments.coefficients, arguments.coefficient_quantization.has_value());
  const Array indices = command.read_int32(arguments.indices);
  const Array boxes = command.read_floats(arguments.boxes);
  HostMaskInputs host{with_batch_axis(prototypes.view(), 4),
                      with_batch_axis(coefficients.view(), 3), with_batch_axis(indices.view(), 2),
                      with_batch_axis(boxes.view(), 3)};
  if (arguments.channels_last && host.prototypes.shape.size() == 4) {
    host.prototypes = host.prototypes.transpose(1, 3).transpose(2, 3);
  }
  Array count;
  if (arguments.count.given()) {
    count = command.read_int32(arguments.count);
    host.count = with_batch_axis(count.view(), 1);
  }
  Array letterbox;
  if (arguments.letterbox.given()) {
    letterbox = command.read(arguments.letterbox).as(Type::f32);
    host.letterbox = with_batch_axis(letterbox.view(), 2);
    if (!options.size) options.size = largest_photo(*host.letterbox);
  }

  const Dims shape = masks_shape(host, options);
  const MaskInputs inputs = upload(command.queue(), host);
  MaskPlan plan(command.device(), inputs, options);
  const Tensor masks = command.queue().allocate(Type::u8, shape);
  plan.enqueue(command.queue().get(), inputs, masks, command.timed());
  command.save("masks", command.queue().download(masks));
  command.finish("made masks " + to_string(shape) + " from " +
                 counted(inputs.prototypes.shape[1], "prototype"));
}

}  // namespace

void add_masks(Flags& program) {
  const auto arguments = std::make_shared<Arguments>();
  MaskOptions& options = arguments->options;
  Flags flags = program.command("masks", "Assemble instance masks from prototypes",
                                [arguments] { run(*arguments); });
  flags.add("--prototypes", arguments->prototypes, "[B,P,H,W]").required();
  flags.add("--coefficients", arguments->coefficients, "[B,N,P], of every box").required();
  flags.add("--indices", arguments->indices, "[B,K], as NMS writes them").required();
  flags.add("--boxes", arguments->boxes, "[B,K,4] corners in the network's frame").required();
  flags.add("--count", arguments->count, "[B]: later slots get empty masks");
  flags.add("--threshold", options.threshold, "A pixel is set above this (default: 0.5)");
  flags
      .add("--scale-x", options.scale_x, "Prototype columns to a unit of the boxes (default: 0.25)")
      .sets({"scale"});
  flags.add("--scale-y", options.scale_y, "Prototype rows to a unit of the boxes (default: 0.25)")
      .sets({"scale"});
  const auto take_size = [&options](const std::string& text) { options.size = parse_size(text); };
  flags.add("--size", "W,H", take_size,
            "Of a mask (default: the prototypes', or the largest photo's)");
  flags.add("--letterbox", arguments->letterbox,
            "[B,6] scale x, y, pad x, y, width, height: make masks of the photo");
  flags.add("--packed", options.packed, "Eight pixels to a byte, as from numpy.packbits");
  flags.add("--channels-last", arguments->channels_last, "The prototypes are [B,H,W,P]");
  declare_quantization(flags, "--prototype-quantization", arguments->prototype_quantization,
                       "Of 8-bit prototypes");
  declare_quantization(flags, "--coefficient-quantization", arguments->coefficient_quantization,
                       "Of 8-bit coefficients");
  arguments->command.declare(flags);
}

}  // namespace cldet::cli
