// A run's description as each stage's kernel arguments. A tuple has the order of the macro of the
// same name in kernels/nms, such as JOB_ARGUMENTS.
#pragma once

#include <optional>
#include <tuple>
#include <variant>

#include "device/nms/filter_shape.hpp"
#include "device/nms/head_table.hpp"
#include "device/nms/setup.hpp"

namespace cldet::engine {

using runtime::Buffers;

using JobArguments = std::tuple<Buffers<3>, JobParams>;
using FlatArguments = std::tuple<Buffers<PARTS_OF_A_BOX + 1>, FlatParams>;
using PyramidArguments = std::tuple<Buffers<most_levels * PARTS_OF_A_BOX>, cl_mem, PyramidParams>;
using SourceArguments =
    std::tuple<std::variant<FlatArguments, PyramidArguments>, Buffers<3>, Buffers<1>, SourceParams>;
using FilterArguments = std::tuple<Buffers<2>, FilterParams>;
using SinkArguments = std::tuple<Buffers<7>, SinkParams>;
using ExtraArguments = std::tuple<Buffers<3>, ExtraParams>;

/// The parts that a kernel reads. Each buffer of a launch costs NVIDIA's driver 0.3 us, so the
/// others are left null.
struct Reads {
  bool boxes = false;
  bool scores = false;
  bool keypoints = false;
  bool coefficients = false;
};

JobArguments job_arguments(const Run& run);
SourceArguments source_arguments(const Run& run, const HeadTable& table, Reads reads);
FilterArguments filter_arguments(const Run& run, const HeadTable& table, const FilterShape& shape);

MetricParams metric_params(const Spec& spec);
SuppressParams suppress_params(const Run& run);
SweepParams sweep_params(const Run& run, std::int64_t decided);
DecayParams decay_params(const Spec& spec);
OwnerParams owner_params(const Run& run);
MergeParams merge_params(const Run& run, unsigned members);

SinkArguments sink_arguments(const Run& run);
ExtraArguments extra_arguments(const Run& run, unsigned batch_keys);

inline cl_mem buffer_of(const std::optional<Tensor>& tensor) {
  return tensor ? tensor->data : nullptr;
}

/// A `View2` or a `View3` for the leading axes. A tensor of a lower rank gets strides of 0 after
/// its own.
template <class KernelView>
KernelView view_of(const std::optional<Tensor>& tensor) {
  KernelView view{ABSENT, 0, {}};
  if (!tensor) return view;
  view.type = static_cast<int>(tensor->type);
  view.offset = narrow(tensor->offset);
  for (std::size_t axis = 0; axis < std::min(tensor->shape.size(), std::size(view.stride));
       ++axis) {
    view.stride[axis] = narrow(tensor->strides[axis]);
  }
  return view;
}

inline UntypedView untyped_view_of(const std::optional<Tensor>& tensor) {
  const auto typed = view_of<View2>(tensor);
  return {typed.offset, {typed.stride[0], typed.stride[1]}};
}

/// As in common/key.cl.
unsigned ordered_bits(float value);

/// Swapped corners are put in order before they are measured.
inline bool reorders_corners(const Spec& spec) {
  return spec.rules.reorder_corners && spec.options.box_format == BoxFormat::corner;
}

}  // namespace cldet::engine
