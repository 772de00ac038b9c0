#include "cldet/reference/masks.hpp"

#include <cmath>

#include "masks/checks.hpp"
#include "reference/elements.hpp"
#include "reference/positions.hpp"
#include "runtime/views.hpp"

namespace cldet::reference {
namespace {

bool is_set(const HostMaskInputs& inputs, const MaskOptions& options, const Dims& pixel) {
  const std::int64_t image = pixel[0];
  const std::int64_t slot = pixel[1];
  const std::int64_t box = integer_at(inputs.indices, {image, slot});
  if (box < 0 || box >= inputs.coefficients.shape[1]) return false;
  if (inputs.count && slot >= integer_at(*inputs.count, {image})) return false;

  const auto inside = [&](std::int64_t at, std::int64_t axis, double scale) {
    const auto edge = [&](std::int64_t value) {
      return float_at(inputs.boxes, {image, slot, value}) * static_cast<float>(scale);
    };
    return edge(axis) <= static_cast<float>(at) && static_cast<float>(at) < edge(axis + 2);
  };
  if (!inside(pixel[3], 0, options.scale_x) || !inside(pixel[2], 1, options.scale_y)) return false;

  double sum = 0;
  for (std::int64_t p = 0; p < inputs.prototypes.shape[1]; ++p) {
    sum += double{float_at(inputs.coefficients, {image, box, p})} *
           float_at(inputs.prototypes, {image, p, pixel[2], pixel[3]});
  }
  return sum > std::log(options.threshold / (1 - options.threshold));
}

}  // namespace

Output masks(const HostMaskInputs& inputs, const MaskOptions& options) {
  const Dims shape = masking::check_arguments(inputs, options);
  runtime::check_memory("prototypes", inputs.prototypes);
  runtime::check_memory("coefficients", inputs.coefficients);
  runtime::check_memory("indices", inputs.indices);
  runtime::check_memory("boxes", inputs.boxes);
  if (inputs.count) runtime::check_memory("count", *inputs.count);
  Output output = zeros(Type::u8, shape);
  for_each_position(output.shape, [&](std::size_t index, const Dims& pixel) {
    store(output, index, is_set(inputs, options, pixel) ? 1 : 0);
  });
  return output;
}

}  // namespace cldet::reference
