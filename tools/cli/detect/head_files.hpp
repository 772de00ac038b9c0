#pragma once

#include <vector>

#include "cldet/model.hpp"
#include "cli/nms_command.hpp"

namespace cldet::cli {

/// The files that hold a detector's outputs, and their quantizations.
class HeadFiles {
 public:
  void declare(Flags& flags);

  /// In the order of `--quantization`'s values. Each has a batch axis.
  [[nodiscard]] std::vector<HeadTensor<const void*>> read(NmsCommand& nms) const;

 private:
  std::vector<InputFile> all_, boxes_, scores_, objectness_, keypoints_;
  std::vector<Quantization> quantizations_;
};

}  // namespace cldet::cli
