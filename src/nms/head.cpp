#include "cldet/head.hpp"

#include "runtime/check.hpp"

namespace cldet {
namespace {

template <class Memory>
NmsViews<Memory> split_head(const View<Memory>& head, HeadLayout layout,
                            std::int64_t extra_channels) {
  const bool has_objectness = layout == HeadLayout::yolov5;
  const char* form = has_objectness ? "[B,N,5+C+E]" : "[B,4+C+E,N]";
  runtime::require(head.shape.size() == 3, "head: expected shape ", form, ", got ", head.shape);
  const View<Memory> by_channel = has_objectness ? head.transpose(1, 2) : head;
  const std::int64_t first_class = has_objectness ? 5 : 4;
  const std::int64_t channels = by_channel.shape[1];
  runtime::require(
      extra_channels >= 0 && channels > first_class && channels - first_class > extra_channels,
      "head: expected shape ", form, " with at least one class and E = ", extra_channels, ", got ",
      head.shape);

  NmsViews<Memory> inputs{
      by_channel.slice(1, 0, 4).transpose(1, 2),
      by_channel.slice(1, first_class, channels - first_class - extra_channels)};
  if (has_objectness) inputs.objectness = by_channel.select(1, 4);
  return inputs;
}

}  // namespace

NmsInputs head_inputs(const Tensor& head, HeadLayout layout, std::int64_t extra_channels) {
  return split_head(head, layout, extra_channels);
}

HostNmsInputs head_inputs(const HostTensor& head, HeadLayout layout, std::int64_t extra_channels) {
  return split_head(head, layout, extra_channels);
}

NmsOptions head_options() {
  NmsOptions options;
  options.box_format = BoxFormat::center;
  options.output_format = BoxFormat::corner;
  options.best_class_only = true;
  return options;
}

}  // namespace cldet
