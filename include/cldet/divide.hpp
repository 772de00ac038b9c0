#pragma once

#include <memory>
#include <optional>

#include "cldet/device.hpp"
#include "cldet/enqueue.hpp"
#include "cldet/tensor.hpp"

namespace cldet {

/// How eps keeps the divisor g from zero. NaN in y gives NaN either way.
enum class EpsGuard {
  max,  ///< g = max(y, eps)
  add,  ///< g = y + eps
};

enum class DivideForm {
  plain,  ///< x / g
  sqrt,   ///< x / sqrt(g)
  power,  ///< x * pow(g, exponent)
};

enum class EpsPolicy {
  clamp,  ///< eps is raised to the smallest normal value of y's type: 2^-14 or 2^-126.
  exact,  ///< eps stays as given.
};

struct DivideOptions {
  /// Not negative. Rounded to the nearest FP32, and never stored in FP16.
  double eps = 0;

  EpsGuard guard = EpsGuard::max;
  EpsPolicy eps_policy = EpsPolicy::clamp;
  DivideForm form = DivideForm::plain;

  /// Of `DivideForm::power`; negative.
  double exponent = -1;

  /// Results past the output type's largest finite value become that value. NaN stays NaN.
  bool saturate = false;

  /// f16 or f32. Absent: x's type.
  std::optional<Type> output_type;
};

/// The shape of x and y broadcast together, as in NumPy. Throws if there is none.
CLDET_API Dims divide_shape(const Dims& x, const Dims& y);

/// Elementwise division by a guarded divisor, in FP32. It needs no scratch, so runs may have any
/// shapes and may overlap on the device. One thread at a time may use a plan.
class CLDET_API DividePlan {
 public:
  /// `x` and `y` fix the types, each f16 or f32.
  DividePlan(const Device& device, const Tensor& x, const Tensor& y,
             const DivideOptions& options = {});
  DividePlan(DividePlan&& other) noexcept;
  DividePlan& operator=(DividePlan&& other) noexcept;
  ~DividePlan();

  /// Runs once on blank tensors of the planned shapes, on a queue of its own, and waits. Drivers
  /// that compile or load a kernel at its first launch then do not delay the first real run.
  void warm_up();

  /// Checks the arguments, then enqueues the run. Never allocates, compiles, blocks or reads back.
  /// `output` may be the very view `x` or `y`, and must not overlap them otherwise.
  void enqueue(cl_command_queue queue, const Tensor& x, const Tensor& y, const Tensor& output,
               const EnqueueOptions& options = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cldet
