#pragma once

#include <array>

#include "device/nms/params.hpp"
#include "device/runtime/launcher.hpp"
#include "spec/spec.hpp"

namespace cldet::engine {

/// What kernels need of a head that does not fit their arguments.
class HeadTable {
 public:
  HeadTable(const Device& device, const Spec& spec, const NmsInputs& inputs);

  /// Both are null if the plan needs none. The levels are those of the last `update`.
  [[nodiscard]] cl_mem levels() const { return (is_as_planned_ ? planned_ : other_).buffer.get(); }
  [[nodiscard]] cl_mem allowed_classes() const { return allowed_classes_.get(); }

  /// For a run whose levels lie otherwise than planned, launches `store_level` for each that
  /// differs from the last such run's. A graph may run at any time, so once one has such a run, all
  /// do. `lies_as_planned` spares the comparison where that is known.
  void update(const Source& source, bool lies_as_planned, const runtime::Kernel& store_level,
              runtime::Launcher& launcher);

  /// Makes the next `update` store every level.
  void forget() { must_store_ = true; }

 private:
  struct Levels {
    std::array<Level, most_levels> stored{};
    runtime::Buffer buffer;
  };
  Levels planned_;
  Levels other_;
  bool is_as_planned_ = true;
  bool must_store_ = false;
  bool is_in_a_graph_ = false;
  runtime::Buffer allowed_classes_;
};

PartView view_of(const PartLayout& layout);

/// The table of allowed classes ends with the last of them.
std::int64_t allowed_table_size(const NmsInputs& inputs);

}  // namespace cldet::engine
