#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace cldet {

/// Functions of a value x and arguments a, b, c, d, e, in FP32 with one rounding an operation.
/// NaN in x gives NaN.
enum class PostFunction {
  relu,          ///< max(x, 0)
  leaky_relu,    ///< x < 0 ? x * a : x. With an operand for a, PReLU.
  clamp,         ///< min(max(x, a), b)
  sigmoid,       ///< 1 / (1 + exp(-x))
  tanh,          ///< tanh(x)
  silu,          ///< x * sigmoid(x)
  hard_sigmoid,  ///< clamp(x * a + b, 0, 1)
  hard_swish,    ///< x * clamp(x + 3, 0, 6) / 6
  elu,           ///< x < 0 ? (exp(x) - 1) * a : x
  gelu,          ///< x * 0.5 * erfc(-x / sqrt(2))
  softplus,      ///< log(1 + exp(x))
  mish,          ///< x * tanh(softplus(x))
  abs,           ///< |x|
  exp,           ///< exp(x)
  log,           ///< log(x)
  sqrt,          ///< sqrt(x)
  scale_shift,   ///< x * a + b
  add,           ///< x + a
  subtract,      ///< x - a
  multiply,      ///< x * a
  divide,        ///< x / a
  min,           ///< min(x, a), NaN if either is
  max,           ///< max(x, a), NaN if either is

  /// FakeQuantize from the range [a, b] to e levels over [c, d], halves to even.
  /// e is a constant whole number of at least 2.
  quantize,
};

/// A constant, or a tensor that is broadcast to the output's shape.
struct PostArgument {
  /// Rounded to the nearest FP32.
  PostArgument(double value) : constant(value) {}  // NOLINT(google-explicit-constructor)

  /// Entry `index` of the run's `operands`.
  static PostArgument operand(std::size_t index) {
    PostArgument argument(0);
    argument.operand_index = index;
    return argument;
  }

  double constant;
  std::optional<std::size_t> operand_index;
};

/// One step of a chain, such as `{PostFunction::clamp, {0, 6}}`.
struct PostOp {
  PostFunction function = PostFunction::relu;
  std::vector<PostArgument> arguments{};
};

}  // namespace cldet
