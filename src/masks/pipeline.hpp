// All of a MaskPlan but its matrix product. It lies in the core, whose runtime is hidden from other
// libraries, and is exported for cldet::masks alone.
#pragma once

#include <cstdint>

#include "cldet/gather_nd.hpp"
#include "cldet/masks.hpp"
#include "runtime/kernel.hpp"
#include "runtime/launcher.hpp"
#include "runtime/memory.hpp"

namespace cldet::masking {

/// result = left * right: FP32 matrices with dense rows, none of them empty.
struct Product {
  Tensor left;
  Tensor right;
  Tensor result;
};

struct Gemm {
  /// Enough for any product up to [rows, depth] * [depth, columns].
  std::size_t (*workspace_bytes)(cl_command_queue queue, std::int64_t rows, std::int64_t depth,
                                 std::int64_t columns);

  /// `event` may be null.
  void (*enqueue)(cl_command_queue queue, const Product& product, cl_mem workspace,
                  cl_event* event);
};

class CLDET_API Pipeline {
 public:
  Pipeline(const Device& device, const MaskInputs& largest, const MaskOptions& options,
           Scratch scratch, Gemm gemm);

  [[nodiscard]] std::size_t scratch_bytes() const;
  void enqueue(cl_command_queue queue, const MaskInputs& inputs, const Tensor& masks,
               const EnqueueOptions& options);

 private:
  /// Starts in FP32 elements. The product's workspace comes before them.
  struct Regions {
    std::int64_t coefficients, prototypes, logits, bytes;
  };

  [[nodiscard]] Regions lay_out(std::size_t workspace_bytes) const;
  [[nodiscard]] std::size_t prepare_gemm() const;
  void check_run(const MaskInputs& inputs, const Tensor& masks) const;
  void widen(runtime::Launcher& launcher, const Tensor& prototypes, const Tensor& copy) const;
  void crop(runtime::Launcher& launcher, const MaskInputs& inputs, const Tensor& logits,
            const Tensor& masks) const;

  Device device_;
  MaskInputs largest_;
  MaskOptions options_;
  Gemm gemm_;
  Dims largest_masks_;
  Regions regions_;
  runtime::ScratchBuffer scratch_;
  GatherNdPlan gather_;
  runtime::Kernel widen_;
  runtime::Kernel crop_;
};

}  // namespace cldet::masking
