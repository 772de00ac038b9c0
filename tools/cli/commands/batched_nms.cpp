#include <memory>

#include "cli/commands.hpp"
#include "cli/nms_command.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  NmsCommand nms;
  InputFile classes;
};

void run(Arguments& args) {
  NmsCommand& nms = args.nms;
  const HostTensor boxes = nms.read_boxes();
  const HostTensor scores = nms.read_scores();
  const HostTensor classes = nms.hold(nms.command.read_int32(args.classes));
  nms.run(batched_inputs(boxes, scores, classes, nms.options.box_format));
}

}  // namespace

void add_batched_nms(Flags& program) {
  const auto args = std::make_shared<Arguments>();
  Flags flags = program.command("batched-nms", "NMS on boxes that have one class id each",
                                [args] { run(*args); });
  declare_like(flags, args->nms.options);
  flags.add("--classes", args->classes, "[B,N] class ids").required();
  args->nms.declare_tensors(flags, "[B,N]");
  args->nms.declare_rest(flags);
}

}  // namespace cldet::cli
