#include "cldet/divide.hpp"

#include <memory>

#include "cli/choices.hpp"
#include "cli/command.hpp"
#include "cli/commands.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  Command command;
  InputFile x, y;
  DivideOptions options;
  std::optional<double> exponent;
};

void run(Arguments& arguments) {
  DivideOptions& options = arguments.options;
  if (arguments.exponent && options.form != DivideForm::power) {
    throw Error("--exponent: expected --form power with it, got another form");
  }
  options.exponent = arguments.exponent.value_or(options.exponent);

  Command& command = arguments.command;
  const Array host_x = command.read_floats(arguments.x);
  const Array host_y = command.read_floats(arguments.y);
  const Dims shape = divide_shape(host_x.shape(), host_y.shape());
  support::Queue& queue = command.queue();
  const Tensor x = queue.upload(host_x);
  const Tensor y = queue.upload(host_y);
  DividePlan plan(command.device(), x, y, options);
  const Tensor output = queue.allocate(options.output_type.value_or(x.type), shape);
  plan.enqueue(queue.get(), x, y, output, command.timed());
  command.save("output", queue.download(output));
  command.finish("divided " + to_string(x.shape) + " by " + to_string(y.shape) + " into " +
                 to_string(output.type) + to_string(shape));
}

}  // namespace

void add_divide(Flags& program) {
  const auto arguments = std::make_shared<Arguments>();
  DivideOptions& options = arguments->options;
  Flags flags = program.command("divide", "Divide by a divisor that eps keeps from zero",
                                [arguments] { run(*arguments); });
  flags.add("--x", arguments->x, "The dividend").required();
  flags.add("--y", arguments->y, "The divisor, broadcast with x").required();
  flags.add("--eps", options.eps, "At least 0").required();
  flags.choose("--guard", options.guard, choices_of<EpsGuard>(),
               "g = max(y, eps) (default) or y + eps");
  flags.choose("--eps-policy", options.eps_policy, choices_of<EpsPolicy>(),
               "Raise eps to the smallest normal value of y's type (default), or not");
  flags.choose("--form", options.form, choices_of<DivideForm>(),
               "x / g (default), x / sqrt(g) or x * g^exponent");
  flags.add("--exponent", arguments->exponent, "Of --form power: below 0 (default: -1)");
  flags.add("--saturate", options.saturate, "Give the largest finite value in place of infinity");
  flags.choose("--output-type", options.output_type, choices_of({Type::f16, Type::f32}),
               "Of the output (default: x's)");
  arguments->command.declare(flags);
}

}  // namespace cldet::cli
