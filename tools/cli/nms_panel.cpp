#include "cli/nms_panel.hpp"

#include "cli/job.hpp"

namespace cldet::cli {

Panel nms_panel(const Device& device, const HostNmsInputs& inputs, NmsOptions options,
                std::int64_t image) {
  const bool rotated = options.box_format == BoxFormat::rotated;
  if (!rotated) options.output_format = BoxFormat::corner;
  NmsOptions unsuppressed = options;
  unsuppressed.method = NmsMethod::none;
  unsuppressed.eta = 1;
  unsuppressed.max_per_class = no_limit;
  unsuppressed.max_total = most_plotted_candidates;

  Panel panel;
  const auto add = [&](Role role, const NmsOptions& run) {
    std::int64_t added = 0;
    for (const Detection& found : nms(device, inputs, run)) {
      if (found.image != image) continue;
      const auto [x, y, width, height] = found.box;
      const std::array upright = {x - width / 2, y - height / 2, x + width / 2, y + height / 2};
      panel.boxes.push_back({role, rotated ? upright : found.box, found.angle, found.index,
                             found.class_id, found.score});
      ++added;
    }
    return added;
  };
  const std::int64_t candidates = add(Role::candidate, unsuppressed);
  const std::int64_t kept = add(Role::kept, options);
  panel.title = "Image " + std::to_string(image) + ": " + std::to_string(kept) + " kept, " +
                (candidates == most_plotted_candidates ? "the best " : "") +
                counted(candidates, "candidate") + " shown";
  return panel;
}

}  // namespace cldet::cli
