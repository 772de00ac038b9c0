#include <memory>

#include "cldet/head.hpp"
#include "cli/commands.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_job.hpp"
#include "cli/nms_shapes.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  NmsJob nms;
  InputFile head;
  HeadLayout layout = HeadLayout::yolov8;
  std::int64_t extra_channels = 0;
  bool transposed = false;
  std::optional<Quantization> quantization;
};

void adapt_to_heads(NmsOptions& options) {
  const NmsOptions head = head_options();
  options.box_format = head.box_format;
  options.output_format = head.output_format;
  options.best_class_only = head.best_class_only;
}

void run(Arguments& args) {
  NmsJob& nms = args.nms;
  HostTensor head = with_batch_axis(nms.read_values(args.head, args.quantization), 3);
  if (args.transposed && head.shape.size() == 3) head = head.transpose(1, 2);
  if (args.quantization) {
    nms.options.box_quantization = nms.options.score_quantization = *args.quantization;
  }
  const HostNmsInputs inputs = head_inputs(head, args.layout, args.extra_channels);
  const bool suspect = inputs.scores.shape[1] > inputs.scores.shape[2];
  nms.run(inputs,
          suspect ? "\nnote: more classes than boxes; check --layout and --transposed" : "");
}

}  // namespace

void add_detect(Flags& program) {
  const auto args = std::make_shared<Arguments>();
  NmsOptions& options = args->nms.options;
  Flags flags =
      program.command("detect", "Decode a raw YOLO head and run NMS on it", [args] { run(*args); });
  declare_like(flags, options, adapt_to_heads);
  flags.add("--head", args->head, "The detector's output").required();
  flags
      .choose<HeadLayout>("--layout", args->layout,
                          {{"yolov8", HeadLayout::yolov8}, {"yolov5", HeadLayout::yolov5}},
                          "[B,4+C+E,N], or [B,N,5+C+E] with objectness")
      .required();
  declare_thresholds(flags, options, true);
  flags.add("--multi-label", options.best_class_only, "Not only a box's best class is a candidate",
            false);
  args->nms.job.declare(flags);

  flags.section("Decoding");
  flags.add("--extra-channels", args->extra_channels, "E, such as 32 mask coefficients");
  flags.add("--transposed", args->transposed, "The head's last two axes are swapped");
  declare_quantization(flags, "--quantization", args->quantization, "Of an 8-bit head");
  args->nms.declare_rest(flags);
}

}  // namespace cldet::cli
