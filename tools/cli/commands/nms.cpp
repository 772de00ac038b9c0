#include <memory>

#include "cli/commands.hpp"
#include "cli/nms_command.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  NmsCommand nms;
  InputFile roisnum;
  bool classes_last = false;
};

void run(Arguments& args) {
  NmsCommand& nms = args.nms;
  const HostTensor boxes = nms.read_boxes();
  const HostTensor scores = nms.read_scores();
  if (!args.roisnum.given()) {
    nms.run(multiclass_inputs(boxes, scores, nms.options.box_format, args.classes_last));
  } else if (nms.options.rules == Peer::openvino_multiclass && !args.classes_last) {
    nms.run(roi_inputs(boxes, scores, nms.hold(nms.command.read_int32(args.roisnum))));
  } else {
    throw Error("--roisnum: expected it with --like openvino-multiclass and no --classes-last");
  }
}

void add(Flags& program, const std::string& name, const std::string& help,
         void (*adapt)(NmsOptions&)) {
  const auto args = std::make_shared<Arguments>();
  Flags flags = program.command(name, help, [args] { run(*args); });
  declare_like(flags, args->nms.options, adapt);
  args->nms.declare_tensors(flags, "[B,C,N]; boxes may then be [B,N,C,4], one for each class");
  flags.add("--classes-last", args->classes_last, "The scores are [B,N,C]");
  flags
      .add("--best-class", args->nms.options.best_class_only,
           "A box is a candidate only for its best class")
      .sets({"best_class_only"});
  flags.add("--roisnum", args->roisnum,
            "[B]: each image's share of OpenVINO's boxes [C,R,4] and scores [C,R]");
  args->nms.declare_rest(flags);
}

}  // namespace

void add_nms(Flags& program) {
  add(program, "nms", "NMS for each class, ordered by class as in ONNX",
      [](NmsOptions& options) { options.order = NmsOrder::by_class; });
}

void add_multiclass_nms(Flags& program) {
  add(program, "multiclass-nms", "NMS for each class, ordered by score", [](NmsOptions& options) {
    if (options.rules == Peer::openvino) options = peer_options(Peer::openvino_multiclass);
  });
}

}  // namespace cldet::cli
