#include "masks/checks.hpp"

#include <limits>

#include "runtime/check.hpp"
#include "runtime/views.hpp"
#include "strided/walk.hpp"

namespace cldet::masking {

using runtime::require;

template <class Memory>
Dims check_arguments(const MaskViews<Memory>& inputs, const MaskOptions& options) {
  const auto check_view = [](const char* name, const View<Memory>& view, const char* axes,
                             std::size_t rank, std::initializer_list<Type> types) {
    runtime::check_layout(name, view);
    runtime::check_type(name, view.type, types);
    require(view.shape.size() == rank, name, ": expected shape ", axes, ", got ", view.shape);
  };
  const auto check_shape = [](const char* name, const View<Memory>& view, const Dims& shape) {
    require(view.shape == shape, name, ": expected shape ", shape, ", got ", view.shape);
  };
  check_view("prototypes", inputs.prototypes, "[B,P,H,W]", 4, {Type::f16, Type::f32});
  check_view("coefficients", inputs.coefficients, "[B,N,P]", 3, {Type::f16, Type::f32});
  check_view("indices", inputs.indices, "[B,K]", 2, {Type::i32, Type::i64});
  check_view("boxes", inputs.boxes, "[B,K,4]", 3, {Type::f16, Type::f32});

  const Dims& prototypes = inputs.prototypes.shape;
  const std::int64_t images = prototypes[0];
  const std::int64_t slots = inputs.indices.shape[1];
  require(prototypes[1] > 0, "prototypes: expected at least one for an image, got ", prototypes);
  check_shape("coefficients", inputs.coefficients,
              {images, inputs.coefficients.shape[1], prototypes[1]});
  check_shape("indices", inputs.indices, {images, slots});
  check_shape("boxes", inputs.boxes, {images, slots, 4});
  if (inputs.count) {
    check_view("count", *inputs.count, "[B]", 1, {Type::i32, Type::i64});
    check_shape("count", *inputs.count, {images});
  }

  require(options.threshold >= 0 && options.threshold <= 1,
          "threshold: expected a number from 0 to 1, got ", options.threshold);
  for (const double scale : {options.scale_x, options.scale_y}) {
    require(scale > 0 && scale <= std::numeric_limits<float>::max(),
            "scale: expected a finite FP32 number above 0, got ", scale);
  }
  const Dims shape{images, slots, prototypes[2], prototypes[3]};
  strided::check_walkable("prototypes", prototypes);
  strided::check_walkable("masks", shape);
  return shape;
}

template Dims check_arguments(const MaskInputs&, const MaskOptions&);
template Dims check_arguments(const HostMaskInputs&, const MaskOptions&);

}  // namespace cldet::masking
