#pragma once

#include "device/nms/arguments.hpp"
#include "device/runtime/launcher.hpp"

namespace cldet::engine {

/// The launches of one run: filter, order, suppress, find owners, order again, write.
class Pipeline {
 public:
  Pipeline(const Run& run, const HeadTable& table, runtime::Launcher& launcher);

  /// Zeroes the counters of `images` images, which a run that was cut short may have left dirty.
  void reset_state(std::int64_t images);

  void enqueue();

 private:
  /// The groups that a compute unit holds at once.
  static constexpr std::int64_t groups_per_unit = 8;

  /// Key lists with their longest possible length, and a second array to sort them with.
  struct Lists {
    KeyLists keys;
    unsigned spare;
    std::int64_t longest;
    std::int64_t images;
    bool is_full = false;  ///< They are likely to have that length.
  };

  struct Joins {
    std::array<JoinParams, 21> passes;  ///< The most is a CPU's, from 2^11 keys to 2^32.
    std::size_t count = 0;
  };

  /// For a kernel that takes SEGMENT_ARGUMENTS, with `groups` groups for each segment.
  template <class... Arguments>
  void launch_on_segments(const runtime::Kernel& kernel, std::int64_t groups,
                          const Arguments&... more) {
    launcher_.launch(kernel, {groups, spec_.images, schedule_.segments_per_image}, job_, metric_,
                     suppress_, more...);
  }

  [[nodiscard]] SourceArguments source(Reads reads) const;
  [[nodiscard]] std::int64_t spread(std::int64_t units, std::int64_t units_per_group) const;
  [[nodiscard]] runtime::Groups sorters(const Lists& lists, std::int64_t keys) const;
  runtime::Groups share_join(const Lists& lists, const runtime::Kernel& kernel,
                             JoinParams& pass) const;
  [[nodiscard]] std::int64_t groups_for_rows(const runtime::Kernel& kernel) const;
  [[nodiscard]] std::int64_t share_of_lists(std::int64_t lists) const;
  [[nodiscard]] bool needs_sweep(std::int64_t decided) const;

  void find_cutoff();
  void filter();
  Joins sort_pieces(Lists& lists);
  void join(const Lists& lists, const Joins& joins);
  void sort(Lists& lists);
  void order_candidates();
  void judge_entrants();
  void decay_softly();
  void decay_by_matrix();
  std::int64_t decide_bands();
  void sweep(std::int64_t decided);
  void find_owners();
  void order_members();
  Lists order_results();
  unsigned collect_images(const Lists& lists);
  void write(const Lists& lists, unsigned batch_keys);

  const Run& run_;
  const Spec& spec_;
  const Schedule& schedule_;
  const Kernels& kernels_;
  const ScratchMap& scratch_;
  const HeadTable& table_;
  runtime::Launcher& launcher_;
  JobArguments job_;
  MetricParams metric_;
  SuppressParams suppress_;
  unsigned members_ = 0;  ///< Their sorted list.
  unsigned spare_keys_;   ///< An array that nothing needs after suppression.
};

}  // namespace cldet::engine
