#pragma once

#include <optional>

#include "cldet/head.hpp"
#include "cli/flags.hpp"

namespace cldet::cli {

/// The heading of the flags that change how a model's values are decoded.
inline constexpr const char* describing_section = "Changing a model, or describing another";

/// The model that `--layout` names, as the other flags have changed it.
struct ModelChoice {
  std::optional<HeadLayout> layout;  ///< Absent for `custom`.
  HostHead head;

  /// Declares `--layout`, which sets the model's own `options`, so declare their flags later.
  void declare_layout(Flags& flags, NmsOptions& options);

  /// Declares the flags that describe a model. Their warnings look at `head.tensors`.
  void declare_description(Flags& flags);
};

/// Sets what `detect` fixes, whatever the peer.
void adapt_to_heads(NmsOptions& options);

/// Whether the boxes are decoded relative to the cells of a grid.
bool has_grid(const Model& model);

}  // namespace cldet::cli
