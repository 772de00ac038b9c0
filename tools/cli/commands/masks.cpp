#include "cldet/masks.hpp"

#include <memory>

#include "cli/commands.hpp"
#include "cli/job.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  Job job;
  InputFile prototypes, coefficients, indices, boxes, count;
  MaskOptions options;
};

void run(Arguments& arguments) {
  Job& job = arguments.job;
  // A missing batch axis is one image.
  const auto upload = [&job](const Array& array, std::size_t rank) {
    const Tensor tensor = job.queue().upload(array);
    return tensor.shape.size() + 1 == rank ? tensor.expand(0) : tensor;
  };
  MaskInputs inputs{upload(job.read_floats(arguments.prototypes), 4),
                    upload(job.read_floats(arguments.coefficients), 3),
                    upload(job.read_int32(arguments.indices), 2),
                    upload(job.read_floats(arguments.boxes), 3)};
  if (arguments.count.given()) inputs.count = upload(job.read_int32(arguments.count), 1);

  MaskPlan plan(job.device(), inputs, arguments.options);
  Dims shape = inputs.prototypes.shape;
  shape[1] = inputs.indices.shape[1];
  const Tensor masks = job.queue().allocate(Type::u8, shape);
  plan.enqueue(job.queue().get(), inputs, masks, job.timed());
  job.save("masks", job.queue().download(masks));
  job.finish("made masks " + to_string(shape) + " from " +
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
  flags.add("--boxes", arguments->boxes, "[B,K,4] corners, as NMS writes them").required();
  flags.add("--count", arguments->count, "[B]: later slots get empty masks");
  flags.add("--threshold", options.threshold, "A pixel is set above this (default: 0.5)");
  flags.add("--scale-x", options.scale_x, "Mask columns to a unit of the boxes (default: 0.25)")
      .sets({"scale"});
  flags.add("--scale-y", options.scale_y, "Mask rows to a unit of the boxes (default: 0.25)")
      .sets({"scale"});
  arguments->job.declare(flags);
}

}  // namespace cldet::cli
