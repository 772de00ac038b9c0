#include <memory>

#include "cli/commands.hpp"
#include "cli/nms_command.hpp"
#include "cli/nms_flags.hpp"
#include "cli/nms_shapes.hpp"

namespace cldet::cli {
namespace {

struct Arguments {
  NmsCommand nms;
  InputFile records;
  std::int64_t coord_start = 0;
  std::int64_t score_index = 0;
  std::int64_t id_index = -1;
};

/// `count` columns of the records, from the one that `flag` gives.
HostTensor columns(const HostTensor& records, const std::string& flag, std::int64_t start,
                   std::int64_t count) {
  if (start < 0 || start > records.shape[2] - count) {
    throw Error(flag + ": expected room for " + counted(count, "value") + " in records of width " +
                std::to_string(records.shape[2]) + ", got column " + std::to_string(start));
  }
  return records.slice(2, start, count);
}

/// A column with two meanings would give plausible results that are wrong.
void check_columns_apart(const Arguments& args, std::int64_t values) {
  const auto in_box = [&](std::int64_t column) {
    return column >= args.coord_start && column < args.coord_start + values;
  };
  if (in_box(args.score_index)) {
    throw Error("--score-index: expected a column outside the box, got " +
                std::to_string(args.score_index));
  }
  if (in_box(args.id_index) || args.id_index == args.score_index) {
    throw Error("--id-index: expected a column outside the box and the score, got " +
                std::to_string(args.id_index));
  }
}

void run(Arguments& args) {
  NmsCommand& nms = args.nms;
  const HostTensor records = with_batch_axis(nms.hold(nms.command.read_floats(args.records)), 3);
  if (records.shape.size() != 3) {
    throw Error("--records: expected shape [B,N,W], got " + to_string(records.shape));
  }
  const std::int64_t values = box_values(nms.options.box_format);
  HostNmsInputs inputs{columns(records, "--coord-start", args.coord_start, values),
                       columns(records, "--score-index", args.score_index, 1).select(2, 0)};
  if (args.id_index != -1) {
    inputs.classes = columns(records, "--id-index", args.id_index, 1).select(2, 0);
  }
  check_columns_apart(args, values);
  inputs.records = records;
  nms.record_box_start = args.coord_start;
  nms.run(inputs);
}

}  // namespace

void add_packed_nms(Flags& program) {
  const auto args = std::make_shared<Arguments>();
  Flags flags = program.command("packed-nms", "NMS on rows of any width, as MXNet's box_nms",
                                [args] { run(*args); });
  declare_like(flags, args->nms.options);
  flags.add("--records", args->records, "[B,N,W]; kept rows go whole to records.npy")
      .required()
      .sets({"boxes", "scores", "classes"});
  flags.add("--coord-start", args->coord_start, "The box's first column").required();
  flags.add("--score-index", args->score_index, "The score's column").required();
  flags.add("--id-index", args->id_index, "The class id's column (default: -1, no classes)");
  declare_thresholds(flags, args->nms.options);
  declare_box_formats(flags, args->nms.options);
  args->nms.command.declare(flags);
  args->nms.declare_rest(flags);
}

}  // namespace cldet::cli
