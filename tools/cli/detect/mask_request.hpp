#pragma once

#include <optional>

#include "cldet/masks.hpp"
#include "cli/nms_command.hpp"

namespace cldet::cli {

/// `--masks`, and what goes with it.
class MaskRequest {
 public:
  void declare(Flags& flags);
  [[nodiscard]] bool wanted() const { return frame_.has_value(); }

  /// Reads the prototypes, and checks them against inputs that the library has accepted.
  void read(NmsCommand& nms, const HostNmsInputs& inputs);

  /// `run` has network boxes. Only in a build with CLBlast.
  MaskImages assemble(Command& command, const NmsRun& run) const;

 private:
  enum class Frame { input, photo };

  std::optional<Frame> frame_;
  InputFile file_;
  std::optional<Quantization> quantization_;
  MaskOptions options_;
  HostTensor prototypes_;
  std::optional<HostTensor> letterbox_;
};

}  // namespace cldet::cli
