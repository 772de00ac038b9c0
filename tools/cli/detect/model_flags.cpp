#include "cli/detect/model_flags.hpp"

#include <algorithm>

#include "cli/choices.hpp"

namespace cldet::cli {
namespace {

using Layout = std::optional<HeadLayout>;

std::vector<std::int32_t> parse_int32_list(const std::string& text) {
  std::vector<std::int32_t> values;
  for (const std::string& value : split_list(text)) values.push_back(parse_int32(value));
  return values;
}

std::array<float, 2> parse_anchor(const std::string& text) {
  const std::vector<std::string> sides = split_list(text, 2);
  return {static_cast<float>(parse_number(sides[0])), static_cast<float>(parse_number(sides[1]))};
}

/// A condition for `Flag::idle_without`.
template <class Test>
std::function<bool()> any_tensor(const HostHead& head, Test test) {
  return [&head, test] { return std::any_of(head.tensors.begin(), head.tensors.end(), test); };
}

std::function<bool()> has_axes(const HostHead& head, std::size_t rank) {
  return any_tensor(head, [rank](const auto& tensor) { return tensor.view.shape.size() == rank; });
}

std::function<bool()> has_part(const HostHead& head, HeadPart part) {
  return any_tensor(head, [part](const auto& tensor) { return tensor.part == part; });
}

void declare_grid(Flags& flags, Model& model) {
  const auto take_strides = [&model](const std::string& text) {
    model.strides = parse_int32_list(text);
  };
  const auto take_anchor = [&model](const std::string& text) {
    model.anchor_sizes.push_back(parse_anchor(text));
    if (model.strides.empty()) throw Error("expected --strides with it, got none");
    model.boxes_per_cell =
        static_cast<std::int32_t>((model.anchor_sizes.size() - 1) / model.strides.size() + 1);
  };
  const std::string grid = "boxes that are decoded from a grid";
  const auto uses_grid = [&model] { return has_grid(model); };
  flags.add("--strides", "S,S,...", take_strides, "Of the pyramid's levels, finest first")
      .idle_without("boxes or keypoints that are decoded from a grid", [&model] {
        return has_grid(model) || model.keypoint_coding != KeypointCoding::decoded;
      });
  flags
      .add_list("--anchor-sizes", "W,H", take_anchor,
                "In pixels, for each box of a cell, level by level")
      .idle_without("--box-coding anchors",
                    [&model] { return model.box_coding == BoxCoding::anchors; });
  flags.add("--boxes-per-cell", model.boxes_per_cell, "Follows from --anchor-sizes, if given");
  flags.add("--cell-offset", model.cell_offset, "A cell's point is (cell + this) x stride")
      .idle_without(grid, uses_grid);
  flags.add("--pixel-offset", model.pixel_offset, "And this is added to the point")
      .idle_without(grid, uses_grid);
}

void declare_codings(Flags& flags, HostHead& head) {
  Model& model = head.model;
  flags.choose("--box-coding", model.box_coding, choices_of<BoxCoding>(),
               "What a box's values mean");
  flags.add("--bins", model.bins, "Channels for each distance (DFL)");
  flags.add("--rotated", model.rotated, "Boxes have an angle");
  flags.choose("--score-coding", model.score_coding, choices_of<ScoreCoding>(),
               "What the scores are; a softmax's last channel is no class");
  flags.add("--has-objectness", model.has_objectness, "A channel after the box multiplies scores")
      .idle_without("--head", has_part(head, HeadPart::head));
  flags
      .add("--ignores-sole-class", model.ignores_sole_class,
           "With one class, the score is the objectness alone")
      .idle_without("objectness", [&model, in_files = has_part(head, HeadPart::objectness)] {
        return model.has_objectness || in_files();
      });
  flags.add("--limits-pairs-to-boxes", model.limits_pairs_to_boxes,
            "Only the N best (class, box) pairs of N boxes are candidates");

  const auto take_shape = [&model](const std::string& text) {
    const std::vector<std::string> values = split_list(text, 2);
    model.keypoint_count = parse_int32(values[0]);
    model.keypoint_values = parse_int32(values[1]);
  };
  const auto has_keypoints = [&model, in_files = has_part(head, HeadPart::keypoints)] {
    return model.keypoint_count > 0 || in_files();
  };
  flags
      .add("--keypoint-shape", "P,V", take_shape,
           "P keypoints of V values: 2, or 3 with a visibility")
      .sets({"keypoint_count", "keypoint_values"});
  flags
      .choose("--keypoint-coding", model.keypoint_coding, choices_of<KeypointCoding>(),
              "What a keypoint's values mean")
      .idle_without("keypoints", has_keypoints);
}

}  // namespace

void ModelChoice::declare_layout(Flags& flags, NmsOptions& options) {
  const auto take = [this, &options](const Layout& chosen) {
    layout = chosen;
    if (!layout) return;
    head.model = model_of(*layout);
    const NmsOptions own = head_options(*layout);
    options.best_class_only = own.best_class_only;
    options.method = own.method;
    if (!options.angles) options.angles = own.angles;
  };
  Choices<Layout> layouts = {{"custom", std::nullopt}};
  for (const auto& known : choices_of<HeadLayout>()) layouts.insert(layouts.end() - 1, known);
  flags
      .on_choice<Layout>("--layout", take, layouts,
                         "The model. custom starts as rows of a centre box and class scores")
      .sets({"model"})
      .required();
}

void ModelChoice::declare_description(Flags& flags) {
  Model& model = head.model;
  const auto take_classes = [this](const std::string& text) {
    head.allowed_classes = parse_int32_list(text);
  };
  flags.add("--allowed-classes", "C,C,...", take_classes, "Only these classes are candidates");
  flags.add("--normalized", model.normalized, "Boxes and keypoints are fractions of the input")
      .idle_without("boxes that are decoded already", [&model] { return !has_grid(model); });
  flags.add("--extra-channels", model.extra_channels, "To pass over, such as mask coefficients")
      .idle_without("--head", has_part(head, HeadPart::head));
  flags
      .on_switch(
          "--transposed", [&model] { model.boxes_last = !model.boxes_last; },
          "Tensors with three axes have the last two swapped")
      .sets({"boxes_last"})
      .idle_without("a tensor with three axes", has_axes(head, 3));

  flags.section(describing_section);
  declare_grid(flags, model);
  declare_codings(flags, head);
}

void adapt_to_heads(NmsOptions& options) {
  const NmsOptions head = head_options();
  options.box_format = head.box_format;
  options.output_format = head.output_format;
  options.best_class_only = head.best_class_only;
  options.threshold_objectness = head.threshold_objectness;
}

bool has_grid(const Model& model) {
  return model.box_coding != BoxCoding::center && model.box_coding != BoxCoding::corner;
}

}  // namespace cldet::cli
