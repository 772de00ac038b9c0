#pragma once

#include <deque>
#include <optional>
#include <string>

#include "cldet/nms.hpp"
#include "cli/job.hpp"
#include "cli/plot.hpp"

namespace cldet::cli {

/// What the NMS subcommands share: the optional inputs, the run and its result files.
class NmsJob {
 public:
  /// Declares `--boxes`, `--scores`, and the flags that say how to read them.
  void declare_tensors(Flags& flags, const std::string& scores_help);

  /// Declares all that follows a subcommand's own flags.
  void declare_rest(Flags& flags);

  /// The files of `declare_tensors`, as they were saved.
  HostTensor read_boxes();
  HostTensor read_scores();

  /// As floats, or as 8-bit integers if there is a `quantization`.
  HostTensor read_values(const InputFile& file, const std::optional<Quantization>& quantization);

  /// Keeps an array alive for as long as the job.
  HostTensor hold(Array array) { return arrays_.emplace_back(std::move(array)).view(); }

  /// Adds the optional inputs, runs, writes the results and prints the summary, with any `note`.
  void run(HostNmsInputs inputs, const std::string& note = "");

  Job job;
  NmsOptions options;

  /// Where the box lies in the inputs' `records`, if they have any.
  std::int64_t record_box_start = 0;

 private:
  void add_optional_inputs(HostNmsInputs& inputs);
  NmsOutputs allocate_outputs(const NmsInputs& inputs, std::int64_t slots);
  void save_outputs(const NmsOutputs& outputs);

  InputFile boxes_, scores_, objectness_, anchors_;
  InputFile valid_boxes_, class_thresholds_, image_sizes_, letterbox_;
  std::optional<Quantization> box_quantization_, score_quantization_;
  std::optional<Type> row_type_, output_type_;
  std::int64_t count_copies_ = 0;
  bool write_batch_count_ = false;
  PlotRequest plot_;
  std::deque<Array> arrays_;
};

}  // namespace cldet::cli
