#include <algorithm>
#include <memory>

#include "cli/audit_report.hpp"
#include "cli/choices.hpp"
#include "cli/command.hpp"
#include "cli/commands.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  Command command;
  InputFile boxes, scores, classes;
  bool classes_last = false;
  NmsOptions options;
  PlotRequest plot;
};

/// cldet's own detections on the tensors in FP16.
support::NmsArrays run_in_fp16(Command& command, HostNmsInputs inputs, const NmsOptions& options) {
  const Array boxes = Array(inputs.boxes).as(Type::f16);
  const Array scores = Array(inputs.scores).as(Type::f16);
  inputs.boxes = boxes.view();
  inputs.scores = scores.view();
  const NmsInputs on_device = support::upload(command.queue(), inputs);
  NmsPlan plan(command.device(), on_device, options);
  const Dims slots = {scores.shape()[0], plan.slots()};
  const NmsOutputs outputs = {command.queue().allocate(Type::i32, {slots[0]}),
                              command.queue().allocate(Type::i32, slots),
                              command.queue().allocate(Type::i32, slots)};
  plan.enqueue(command.queue().get(), on_device, outputs, command.timed());
  return support::download(command.queue(), outputs);
}

/// The verdict rests on a model, so it stands only if the device does what the model says.
void confirm(const support::NmsArrays& found, std::int64_t image,
             const std::vector<support::Pair>& modelled) {
  std::int64_t slot = image * found.indices.value().shape()[1];
  const auto is_next = [&](const support::Pair& pair) {
    const std::int64_t at = slot++;
    return found.indices.value().get(at) == pair.index &&
           found.classes.value().get(at) == pair.class_id;
  };
  if (found.count.value().get(image) != static_cast<double>(modelled.size()) ||
      !std::all_of(modelled.begin(), modelled.end(), is_next)) {
    throw Error("image " + std::to_string(image) +
                ": the device and the CPU disagree with FP16 storage; run cldet selftest");
  }
}

void run(Arguments& args) {
  Command& command = args.command;
  const BoxFormat format = args.options.box_format;
  const Array boxes = command.read_floats(args.boxes);
  const Array scores = command.read_floats(args.scores);
  const Array classes = args.classes.given() ? command.read_int32(args.classes) : Array();
  const HostNmsInputs inputs =
      args.classes.given()
          ? batched_inputs(boxes.view(), scores.view(), classes.view(), format)
          : multiclass_inputs(boxes.view(), scores.view(), format, args.classes_last);
  const std::int64_t images = inputs.scores.shape[0];
  args.plot.check_image(images);

  const support::NmsArrays found = run_in_fp16(command, inputs, args.options);
  AuditReport report(args.options);
  for (std::int64_t image = 0; image < images; ++image) {
    const bool plot = args.plot.wanted() && image == args.plot.image;
    confirm(found, image, report.add_image(inputs, image, plot));
  }
  std::string text = report.text();
  if (boxes.type() == Type::f16) {
    text +=
        "\nThe boxes are FP16 already: to see what storing them so has cost, dump them in FP32.";
  }
  if (!command.out().empty()) command.save_text(command.out() / "audit.txt", text + '\n');
  if (args.plot.wanted()) command.save_text(args.plot.path, draw_svg(report.panels()));
  command.finish(text);
}

}  // namespace

void add_audit(Flags& program) {
  const auto args = std::make_shared<Arguments>();
  Flags flags = program.command("audit", "Tell whether FP16 is safe for these boxes and scores",
                                [args] { run(*args); });
  flags.add("--boxes", args->boxes, "[B,N,4] or [B,N,C,4], best in FP32").required();
  flags.add("--scores", args->scores, "[B,C,N], or [B,N] beside --classes").required();
  flags.add("--classes", args->classes, "[B,N] class ids");
  flags.add("--classes-last", args->classes_last, "The scores are [B,N,C]")
      .idle_without("scores by class", [args] { return !args->classes.given(); });
  declare_thresholds(flags, args->options);
  flags.choose("--box-format", args->options.box_format,
               choices_of({BoxFormat::corner, BoxFormat::center}),
               "The form of the boxes (default: corner)");
  args->plot.declare(flags);
  args->command.declare(flags, false);
}

}  // namespace cldet::cli
