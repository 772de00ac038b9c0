#include "api/head_reading.hpp"

#include <algorithm>

#include "api/elements.hpp"
#include "spec/checks.hpp"

namespace cldet::api {
namespace {

/// A scale of 0 stands for none, as TFLite has it for tensors of floats.
Quantization quantization_of(const HeadReading& reading, std::size_t output, bool is_prototypes) {
  const std::vector<Quantization>& given = reading.settings.quantization;
  const OutputShape& shape = reading.shapes[output];
  Quantization own{0, 0};
  if (given.size() == reading.shapes.size()) own = given[output];
  if (given.size() == 1 && !is_prototypes) own = given[0];
  if (is_quantized(shape.type)) {
    require(own.scale > 0, "quantization: expected a scale and a zero point for the ", shape.type,
            is_prototypes ? " 'prototypes' " : " output ", shape.shape, ", got none",
            given.empty() ? "; for values as they are stored, state 1 and 0"
                          : "; give a pair for each output");
    return own;
  }
  require(is_float(shape.type) || own.scale == 0 || is_identity(own),
          "quantization: expected it only for integers of 8 or 16 bits, got it for ", shape.type);
  return {};
}

}  // namespace

HeadReading::HeadReading(const OptionSet& options, std::vector<OutputShape> its_shapes)
    : shapes(std::move(its_shapes)), quantizations(shapes.size()), settings(options.settings()) {
  roles = read_outputs(settings.layout, settings.model, shapes,
                       [&](std::string_view name) { return options.states(name); });
  settings.model = roles.model;
  if (options.states("input_size")) check_input_size(roles, settings.model.input_size);
  if (settings.model.final_rows && !options.states("method")) {
    settings.nms.method = options.states("iou_threshold") ? NmsMethod::greedy : NmsMethod::none;
  }

  if (settings.layout && settings.model.rotated && options.states("angles")) {
    const std::optional<AngleUnit> own = head_options(*settings.layout).angles;
    require(!own || own == settings.nms.angles,
            "angles: expected the unit of the model's own outputs, got another; convert the "
            "results, or describe the model with options");
  }

  const std::size_t pairs = settings.quantization.size();
  require(pairs <= 1 || pairs == shapes.size(),
          "quantization: expected one scale and zero point, or one for each of ", shapes.size(),
          " outputs, got ", pairs);
  for (const OutputRole& role : roles.tensors) {
    quantizations[role.output] = quantization_of(*this, role.output, false);
  }
  if (const auto& role = roles.prototypes) {
    quantizations[role->output] = quantization_of(*this, role->output, true);
  }
}

bool HeadReading::suits(const NamedViews<const void*>& outputs) const {
  return std::equal(shapes.begin(), shapes.end(), outputs.begin(), outputs.end(),
                    [](const OutputShape& known, const Named<const void*>& output) {
                      return known.type == output.view.type && known.shape == output.view.shape &&
                             known.name == output.name;
                    });
}

MaskOptions HeadReading::mask_options(const Dims& prototypes, const Model& model,
                                      bool is_of_photo) const {
  require(!settings.model.rotated, "prototypes: expected upright boxes beside them, got rotated");
  require(prototypes.size() == 4, "prototypes: expected shape [B,P,H,W], got ", prototypes);
  const auto scale = [&](std::size_t axis) {
    return settings.mask_scales[axis].value_or(static_cast<double>(prototypes[3 - axis]) /
                                               model.input_size[axis]);
  };
  MaskOptions options = settings.masks;
  options.resizes_twice = model.resizes_masks_twice && is_of_photo;
  options.per_box = model.masks_per_box;
  const std::int64_t boxes = roles.levels.size() == 1 ? roles.levels[0].boxes : prototypes[1];
  require(!options.per_box || prototypes[1] == boxes, "prototypes: expected a mask for each of ",
          boxes, " boxes, got ", prototypes);
  options.scale_x = scale(0);
  options.scale_y = scale(1);
  options.prototype_quantization = quantizations[roles.prototypes->output];
  // Those of levels are floats by then.
  const OutputRole& first = roles.tensors.front();
  if (first.part == HeadPart::head) options.coefficient_quantization = quantizations[first.output];
  return options;
}

void check_mask_size(InputSize size, InputSize photo) {
  require(size[0] >= photo[0] && size[1] >= photo[1], "mask_size: expected at least the photo's ",
          photo[0], " x ", photo[1], ", got ", size[0], " x ", size[1],
          "; for smaller masks, set masks to 'input'");
}

void HeadReading::check_needs(const OptionSet& options, const Source& source) const {
  const std::vector<Quantization>& given = settings.quantization;
  const bool uses_quantization =
      std::any_of(shapes.begin(), shapes.end(), [](auto& one) { return is_quantized(one.type); }) ||
      std::all_of(given.begin(), given.end(),
                  [](auto& pair) { return pair.scale == 0 || is_identity(pair); });
  const InputFacts facts{source, false, roles.prototypes.has_value(), uses_quantization};
  options.check_needs(settings, &facts);
}

}  // namespace cldet::api
