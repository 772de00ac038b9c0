#include "device/masks/kernels.hpp"

#include <algorithm>
#include <tuple>

#include "core/integers.hpp"
#include "core/views.hpp"
#include "device/runtime/device_state.hpp"
#include "device/runtime/walk.hpp"
#include "spec/masks.hpp"

namespace cldet::masking {
namespace {

using strided::uint;
#include "masks/params.h"

RowsView rows_view(const Tensor& view) {
  const auto stride = [&](std::size_t axis) {
    return static_cast<uint>(axis < view.strides.size() ? view.strides[axis] : 0);
  };
  return {static_cast<uint>(view.offset), stride(0), stride(1), stride(2)};
}

/// Axis 0 is x, and 1 is y.
AxisParams axis_params(int axis, const MaskInputs& inputs, const MaskOptions& options) {
  const AxisScales scales =
      axis_scales(axis, inputs.prototypes.shape, options, inputs.letterbox.has_value());
  return {static_cast<uint>(size_in_pixels(inputs.prototypes.shape, options)[axis]),
          static_cast<uint>(inputs.prototypes.shape[3 - axis]), scales.box, scales.sums};
}

/// SLOT_ARGUMENTS of kernels/masks/slots.cl.
std::tuple<SlotParams, cl_mem, cl_mem, cl_mem, cl_mem> slot_arguments(const MaskInputs& inputs,
                                                                      const MaskOptions& options) {
  const Tensor boxes = options.per_box ? Tensor() : inputs.boxes;
  const Tensor count = inputs.count.value_or(Tensor());
  const Tensor letterbox = inputs.letterbox ? inputs.letterbox->expand(1) : Tensor();
  const std::int64_t box_count =
      (options.per_box ? inputs.prototypes : inputs.coefficients).shape[1];
  const SlotParams params{
      {axis_params(0, inputs, options), axis_params(1, inputs, options)},
      rows_view(boxes),
      rows_view(inputs.indices),
      rows_view(count),
      rows_view(letterbox),
      static_cast<uint>(std::max<std::int64_t>(slots_shape(inputs, options)[1], 1)),
      static_cast<uint>(std::min(box_count, max_extent)),
      static_cast<int>(boxes.type),
      static_cast<int>(inputs.indices.type),
      static_cast<int>(count.type),
      least_sum(options)};
  return {params, boxes.data, inputs.indices.data, count.data, letterbox.data};
}

/// Over [B,K,rows,columns], with the views that params.h names. `order` ranks the axes, the fastest
/// lowest, and `steps` are the slots and the rows from one entry of those axes to the next.
strided::Walk walk_over(const Dims& shape, const Dims& order, std::array<std::int64_t, 2> steps,
                        const Tensor& output, const Tensor& input, const runtime::Tuning& tuning,
                        std::int64_t width) {
  const auto offsets = [&](const Dims& strides) {
    return Tensor(nullptr, Type::i32, shape, strides);
  };
  return strided::WalkBuilder(offsets(order))
      .add(offsets({0, 0, 0, 1}))
      .add_per_row(offsets({0, 0, steps[1], 0}))
      .add_per_row(offsets({1, 0, 0, 0}))
      .add_per_row(offsets({0, steps[0], 0, 0}))
      .add(output)
      .add(input)
      .build(tuning, width);
}

runtime::Defines ribbon_defines(const MaskOptions& options, bool packs) {
  return runtime::Defines()
      .set("RESIZES_TWICE", options.resizes_twice ? 1 : 0)
      .set("PACKS", packs ? 1 : 0);
}

/// Each takes eight registers of a GPU. With fewer, the prototypes are read more often.
std::int64_t slots_per_task(const runtime::Tuning& tuning) {
  return tuning.is_cpu ? 8 : 4;
}

FactorParams factor_params(Quantization quantization) {
  return {static_cast<float>(quantization.zero_point), quantization.scale};
}

}  // namespace

Dims sums_shape(const MaskInputs& inputs, const MaskOptions& options) {
  Dims shape = inputs.prototypes.shape;
  shape[1] = slots_shape(inputs, options)[1];
  return shape;
}

Weigh::Weigh(const Device& device, const MaskInputs& planned, const MaskOptions& options)
    : device_(device),
      options_(options),
      slots_per_task_(options.per_box ? 1 : slots_per_task(runtime::tuning_of(device))),
      kernel_(strided::build_kernel(
          device, "masks/weigh.cl", "weigh",
          runtime::Defines()
              .set("PROTOTYPE_TYPE", planned.prototypes.type)
              .set("COEFFICIENT_TYPE", options.per_box ? Type::f32 : planned.coefficients.type)
              .set("SLOTS", slots_per_task_)
              .set("PER_BOX", options.per_box ? 1 : 0))) {}

void Weigh::launch(runtime::Launcher& launcher, const MaskInputs& inputs, cl_mem sums) const {
  const Tensor coefficients = options_.per_box ? Tensor() : inputs.coefficients;
  Tensor prototypes = inputs.prototypes;
  const WeighParams params{factor_params(options_.prototype_quantization),
                           factor_params(options_.coefficient_quantization),
                           rows_view(coefficients), static_cast<uint>(prototypes.shape[1]),
                           static_cast<uint>(prototypes.strides[1])};
  Tensor blocks(sums, Type::f32, sums_shape(inputs, options_));
  blocks.shape[1] = ceil_div(blocks.shape[1], slots_per_task_);
  blocks.strides[1] *= slots_per_task_;
  prototypes.strides[1] = 0;
  const runtime::Tuning& tuning = runtime::tuning_of(device_);
  const strided::Walk walk = walk_over(blocks.shape, {4, 2, 3, 1}, {slots_per_task_, 1}, blocks,
                                       prototypes, tuning, strided::LANES);
  launcher.launch(kernel_, strided::groups_for(walk, kernel_, tuning), walk,
                  slot_arguments(inputs, options_), params, sums, prototypes.data,
                  coefficients.data);
}

DrawFrames::DrawFrames(const Device& device, const MaskOptions& options)
    : device_(device),
      options_(options),
      kernel_(strided::build_kernel(device, "masks/frames.cl", "draw_frames",
                                    ribbon_defines(options, options.packed))) {}

void DrawFrames::launch(runtime::Launcher& launcher, const MaskInputs& inputs, cl_mem sums,
                        const Tensor& masks) const {
  auto slots = slot_arguments(inputs, options_);
  uint& width = std::get<SlotParams>(slots).axes[0].side;
  uint& height = std::get<SlotParams>(slots).axes[1].side;
  width = std::min(width, static_cast<uint>(masks.shape[3] * (options_.packed ? 8 : 1)));
  height = static_cast<uint>(masks.shape[2]);

  Tensor patches = masks;
  patches.strides[2] *= PATCH_ROWS;
  patches.strides[3] = 0;
  Tensor planes(sums, Type::f32, sums_shape(inputs, options_));
  planes.strides[2] = planes.strides[3] = 0;
  const runtime::Tuning& tuning = runtime::tuning_of(device_);
  const strided::Walk walk =
      walk_over({masks.shape[0], masks.shape[1], ceil_div(height, PATCH_ROWS), width}, {4, 3, 2, 1},
                {1, PATCH_ROWS}, patches, planes, tuning, PATCH_COLUMNS);
  launcher.launch(kernel_, strided::groups_for(walk, kernel_, tuning), walk, slots, sums,
                  masks.data, static_cast<uint>(masks.strides[3]),
                  static_cast<uint>(masks.strides[2]));
}

DrawCrops::DrawCrops(const Device& device, const MaskOptions& options)
    : device_(device),
      options_(options),
      place_(runtime::build_kernel(device, "masks/place.cl", "place", {},
                                   runtime::tuning_of(device).stream_group)),
      draw_(strided::build_kernel(device, "masks/crops.cl", "draw_crops",
                                  ribbon_defines(options, true))) {}

std::int64_t DrawCrops::scratch_bytes(const Dims& slots) {
  return 4 * (element_count(slots) + 1);
}

void DrawCrops::launch(runtime::Launcher& launcher, const MaskInputs& inputs, cl_mem sums,
                       const MaskCrops& crops) const {
  const auto slots = slot_arguments(inputs, options_);
  // A task should span a few rows of the sums, since it loads one or two more than it passes.
  uint enlargement = 1;
  for (const AxisParams& axis : std::get<SlotParams>(slots).axes) {
    enlargement = std::max(enlargement, axis.side / std::max(axis.sums_side, 1U));
  }
  const CropParams params{rows_view(crops.places),
                          static_cast<uint>(element_count(slots_shape(inputs, options_))),
                          static_cast<uint>(crops.bits.offset),
                          static_cast<uint>(crops.bits.shape[0]),
                          static_cast<uint>(crops.needed.offset),
                          static_cast<uint>(element_count(sums_shape(inputs, options_))),
                          std::clamp(4 * enlargement, 16U, 128U)};
  launcher.launch(place_, {1}, slots, params, sums, crops.places.data, crops.needed.data);
  if (params.total_slots == 0) return;
  // Several times as many as a GPU holds at once, so that the last to start leave little to wait
  // for.
  const std::int64_t groups = 28 * runtime::tuning_of(device_).compute_units;
  launcher.launch(draw_, {groups}, slots, params, sums, crops.places.data, crops.bits.data);
}

}  // namespace cldet::masking
