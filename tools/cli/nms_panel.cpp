#include "cli/nms_panel.hpp"

#include <algorithm>

#include "cli/nms_flags.hpp"
#include "support/nms_buffers.hpp"

namespace cldet::cli {
namespace {

float radians_per_unit(AngleUnit unit) {
  constexpr float degree = 3.14159265F / 180;
  if (unit == AngleUnit::radians) return 1;
  return unit == AngleUnit::degrees ? degree : -degree;
}

support::NmsArrays run(Command& command, const NmsInputs& inputs, const NmsOptions& options) {
  NmsOutputs outputs = nms_output_shapes(inputs, options);
  outputs.rows = outputs.records = outputs.network_boxes = outputs.owners = std::nullopt;
  for (auto* output : {&outputs.count, &outputs.batch_count, &outputs.indices, &outputs.classes,
                       &outputs.scores, &outputs.boxes, &outputs.keypoints}) {
    if (*output) *output = command.queue().allocate((*output)->type, (*output)->shape);
  }
  NmsPlan plan(command.device(), inputs, options);
  plan.enqueue(command.queue().get(), inputs, outputs);
  return support::download(command.queue(), outputs);
}

std::vector<PlotBox> boxes_of(const support::NmsArrays& found, std::int64_t image, Role role,
                              AngleUnit angles) {
  std::vector<PlotBox> boxes;
  const std::int64_t values = found.boxes->shape()[2];
  const std::int64_t first = image * found.boxes->shape()[1];
  for (std::int64_t i = 0; i < found.count->data<std::int32_t>()[image]; ++i) {
    const std::int64_t slot = first + i;
    const float* box = found.boxes->data<float>() + slot * values;
    PlotBox& added = boxes.emplace_back(PlotBox{role,
                                                {box[0], box[1], box[2], box[3]},
                                                0,
                                                found.indices->data<std::int32_t>()[slot],
                                                found.classes->data<std::int32_t>()[slot],
                                                found.scores->data<float>()[slot]});
    if (values == 5) {
      const auto [x, y, width, height] = added.corners;
      added.corners = {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
      added.angle = box[4] * radians_per_unit(angles);
    }
    if (role != Role::kept || !found.keypoints) continue;
    const Dims& shape = found.keypoints->shape();
    for (std::int64_t point = 0; point < shape[2]; ++point) {
      const float* at = found.keypoints->data<float>() + (slot * shape[2] + point) * shape[3];
      added.keypoints.push_back({at[0], at[1], shape[3] == 2 || at[2] >= 0.5F});
    }
  }
  return boxes;
}

/// The runs of set pixels in each row of one mask.
std::vector<Corners> strips_of(const MaskImages& masks, std::int64_t image, std::int64_t slot) {
  const Dims& shape = masks.pixels.shape();
  const auto place = [&](std::int64_t pixel, std::int64_t axis) {
    const auto value = static_cast<double>(pixel);
    if (!masks.letterbox) return static_cast<float>(value);
    const auto entry = [&](std::int64_t i) {
      return support::value_at(*masks.letterbox, {image, i});
    };
    return static_cast<float>(
        std::max(std::min((value - entry(2 + axis)) / entry(axis), entry(4 + axis)), 0.0));
  };
  std::vector<Corners> strips;
  for (std::int64_t y = 0; y < shape[2]; ++y) {
    const std::uint8_t* row =
        masks.pixels.data<std::uint8_t>() + ((image * shape[1] + slot) * shape[2] + y) * shape[3];
    const std::uint8_t* last = row + shape[3];
    for (const std::uint8_t* start = std::find(row, last, 1); start != last;) {
      const std::uint8_t* end = std::find(start, last, 0);
      strips.push_back({place(start - row, 0), place(y, 1), place(end - row, 0), place(y + 1, 1)});
      start = std::find(end, last, 1);
    }
  }
  return strips;
}

}  // namespace

Panel nms_panel(Command& command, const NmsInputs& inputs, NmsOptions options, std::int64_t image,
                const std::optional<MaskImages>& masks) {
  if (options.box_format != BoxFormat::rotated) options.output_format = BoxFormat::corner;
  options.batch_layout = BatchLayout::blocks;
  NmsOptions unsuppressed = options;
  unsuppressed.method = NmsMethod::none;
  unsuppressed.eta = 1;
  unsuppressed.max_per_class = no_limit;
  unsuppressed.max_total = most_plotted_candidates;
  unsuppressed.find_owners = false;
  unsuppressed.merge = BoxMerge::none;
  unsuppressed.merged_score = MergedScore::owner;

  const AngleUnit angles = angle_unit(options);
  Panel panel;
  panel.boxes = boxes_of(run(command, inputs, unsuppressed), image, Role::candidate, angles);
  const auto candidates = static_cast<std::int64_t>(panel.boxes.size());
  std::int64_t kept = 0;
  for (PlotBox& box : boxes_of(run(command, inputs, options), image, Role::kept, angles)) {
    if (masks) box.mask = strips_of(*masks, image, kept);
    panel.boxes.push_back(std::move(box));
    ++kept;
  }
  panel.title = "Image " + std::to_string(image) + ": " + std::to_string(kept) + " kept, " +
                (candidates == most_plotted_candidates ? "the best " : "") +
                counted(candidates, "candidate") + " shown";
  return panel;
}

}  // namespace cldet::cli
