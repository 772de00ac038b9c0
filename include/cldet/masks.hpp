#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "cldet/device.hpp"
#include "cldet/enqueue.hpp"
#include "cldet/tensor.hpp"

namespace cldet {

namespace masking {
struct Gemm;
}

/// The inputs for B images with P prototypes of H x W pixels, N boxes and K detection slots.
template <class Memory>
struct MaskViews {
  /// [B,P,H,W], f16 or f32. Read in place if f32 with each prototype dense, else copied first.
  View<Memory> prototypes;

  /// [B,N,P], f16 or f32: for every box, before NMS.
  View<Memory> coefficients;

  /// [B,K] i32 or i64, as in `NmsOutputs`. A slot whose index is outside [0, N) gets an empty mask.
  View<Memory> indices;

  /// [B,K,4], f16 or f32: x1, y1, x2, y2 of each slot.
  View<Memory> boxes;

  /// [B] i32 or i64: the slots from here on get empty masks.
  std::optional<View<Memory>> count{};
};

using MaskInputs = MaskViews<cl_mem>;
using HostMaskInputs = MaskViews<const void*>;

struct MaskOptions {
  /// In [0, 1]. A pixel is set if the sigmoid of its weighted sum of prototypes is above this.
  double threshold = 0.5;

  /// Prototype pixels to a unit of the boxes. Column x is inside if x1 * scale_x <= x <
  /// x2 * scale_x, and rows likewise. YOLO's prototypes are a quarter of its input's size.
  double scale_x = 0.25;
  double scale_y = 0.25;
};

/// Instance masks from prototypes, through CLBlast. Link `cldet::masks`.
/// One thread at a time may use a plan, and its runs must not overlap on the device.
class CLDET_API MaskPlan {
 public:
  /// `largest` fixes the types, the largest B, P, H, W and K, and whether prototypes can be copied.
  /// Runs a tiny product on a queue of its own, so that CLBlast compiles now.
  MaskPlan(const Device& device, const MaskInputs& largest, const MaskOptions& options = {},
           Scratch scratch = Scratch::own);
  MaskPlan(MaskPlan&& other) noexcept;
  MaskPlan& operator=(MaskPlan&& other) noexcept;
  ~MaskPlan();

  [[nodiscard]] std::size_t scratch_bytes() const;

  /// Checks the arguments, then enqueues the run. Never allocates device memory, blocks or reads
  /// back. `masks` is [B,K,H,W] u8, and each element becomes 0 or 1.
  void enqueue(cl_command_queue queue, const MaskInputs& inputs, const Tensor& masks,
               const EnqueueOptions& options = {});

 private:
  MaskPlan(const Device& device, const MaskInputs& largest, const MaskOptions& options,
           Scratch scratch, const masking::Gemm& gemm);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cldet
