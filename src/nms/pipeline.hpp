#pragma once

#include <array>

#include "nms/each_input.hpp"
#include "nms/scratch.hpp"
#include "runtime/launcher.hpp"

namespace cldet::engine {

/// What a plan has prepared for all its runs.
struct Setup {
  NmsOptions options;
  Tuning tuning;
  Schedule schedule;
  Kernels kernels;
  ScratchMap scratch;
};

/// The launches of one run: filter, order, suppress, order again, write.
class Pipeline {
 public:
  Pipeline(const Setup& setup, const Problem& problem, const NmsInputs& inputs,
           const NmsOutputs& outputs, cl_mem scratch, cl_mem state, runtime::Launcher& launcher);

  /// Zeroes the counters of `images` images, which a run that was cut short may have left dirty.
  void reset_state(std::int64_t images);

  void enqueue();

 private:
  using InputBuffers = std::array<cl_mem, input_count>;

  /// Key lists with their longest possible length, and a second array to sort them with.
  struct Lists {
    KeyLists keys;
    unsigned spare;
    std::int64_t longest;
  };

  /// Each buffer of a launch costs NVIDIA's driver 0.3 us, so a kernel gets only those it reads.
  template <class... Arguments>
  void launch(const runtime::Kernel& kernel, const InputBuffers& reads, runtime::Groups groups,
              const Arguments&... more) {
    launcher_.launch(kernel, groups, reads, scratch_, state_, params_, more...);
  }

  [[nodiscard]] runtime::Groups per_segment(std::int64_t groups) const;
  [[nodiscard]] std::int64_t spread(std::int64_t units, std::int64_t units_per_group) const;
  [[nodiscard]] std::int64_t filter_units() const;
  [[nodiscard]] std::int64_t sweep_filter_groups() const;
  [[nodiscard]] bool sweep_writes() const;

  void filter();
  void sort(Lists& lists);
  void sort_candidates();
  void stage_boxes(std::int64_t count);
  void decay_scores();
  std::int64_t decide_bands();
  Lists order_results();
  void write(const Lists& lists);

  const Setup& setup_;
  const Kernels& kernels_;
  const Problem& problem_;
  runtime::Launcher& launcher_;
  Schedule schedule_;
  Params params_;
  WriteParams write_params_;
  InputBuffers all_inputs_;
  InputBuffers ids_;
  InputBuffers geometry_;  ///< With the ids.
  InputBuffers scoring_;   ///< Likewise.
  std::array<cl_mem, 8> outputs_{};
  cl_mem scratch_;
  cl_mem state_;
};

}  // namespace cldet::engine
