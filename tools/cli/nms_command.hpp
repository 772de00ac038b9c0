#pragma once

#include <deque>
#include <optional>
#include <string>

#include "cldet/nms.hpp"
#include "cli/command.hpp"
#include "cli/nms_panel.hpp"
#include "cli/plot.hpp"

namespace cldet::cli {

/// The batch size of the inputs, which may not have been checked yet.
std::int64_t images_of(const HostNmsInputs& inputs);

/// The tensors of a finished run, on the device.
struct NmsRun {
  NmsInputs inputs;
  NmsOutputs outputs;
};

/// What the NMS subcommands share: the optional inputs, the run and its result files.
class NmsCommand {
 public:
  /// Declares `--boxes`, `--scores`, and the flags that say how to read them.
  void declare_tensors(Flags& flags, const std::string& scores_help);

  /// Declares all that follows a subcommand's own flags.
  void declare_rest(Flags& flags);

  /// The files of `declare_tensors`, as they were saved.
  HostTensor read_boxes();
  HostTensor read_scores();

  /// Keeps an array alive for as long as the command.
  HostTensor hold(Array array) { return arrays_.emplace_back(std::move(array)).view(); }

  /// The three steps below.
  void run(HostNmsInputs inputs);

  void add_optional_inputs(HostNmsInputs& inputs);
  NmsRun compute(const HostNmsInputs& inputs, bool with_network_boxes = false);

  /// Writes the results and prints the summary.
  void finish(const NmsRun& run, std::optional<MaskImages> masks = {});

  Command command;
  NmsOptions options;

  /// Where the box lies in the inputs' `records`, if they have any.
  std::int64_t record_box_start = 0;

 private:
  HostTensor read_tiles();
  NmsOutputs allocate_outputs(const NmsInputs& inputs, const NmsOutputs& shapes);
  void save_outputs(const NmsOutputs& outputs);

  InputFile boxes_, scores_, objectness_, anchors_, keypoints_;
  InputFile valid_boxes_, class_thresholds_, image_sizes_, letterbox_, tiles_;
  std::optional<Quantization> box_quantization_, score_quantization_;
  std::optional<Type> row_type_, output_type_;
  std::int64_t count_copies_ = 0;
  bool write_batch_count_ = false;
  PlotRequest plot_;
  std::deque<Array> arrays_;
};

}  // namespace cldet::cli
