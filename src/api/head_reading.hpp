// What the names, types and shapes of a network's outputs tell, together with the options.
#pragma once

#include "api/elements.hpp"
#include "api/named_views.hpp"
#include "spec/outputs.hpp"

namespace cldet::api {

/// Whether a network's output of this type needs a scale and a zero point.
inline bool is_quantized(Type type) {
  return !is_float(type) && size_of(type) <= 2;
}

class HeadReading {
 public:
  /// Throws if the outputs do not fit the model, or integers lack their scale.
  template <class Memory>
  HeadReading(const OptionSet& options, const NamedViews<Memory>& outputs)
      : HeadReading(options, shapes_of(outputs)) {}

  /// Whether these outputs would be read in the same way.
  [[nodiscard]] bool suits(const NamedViews<const void*>& outputs) const;

  /// Its input size is not yet settled.
  template <class Memory>
  [[nodiscard]] HeadViews<Memory> head(const NamedViews<Memory>& outputs) const {
    require(outputs.size() == shapes.size(), "inputs: expected ", shapes.size(),
            " outputs of a network, as when planning, got ", outputs.size());
    HeadViews<Memory> head{settings.model, {}, settings.allowed_classes};
    head.tensors.reserve(roles.tensors.size());
    for (const OutputRole& role : roles.tensors) {
      head.tensors.push_back(
          {role.arrange(outputs[role.output].view), role.part, quantizations[role.output]});
    }
    return head;
  }

  /// Lets an output that counts the final rows stand for `valid_boxes`, unless those are given.
  template <class Memory>
  void count_rows(const NamedViews<Memory>& outputs, NmsViews<Memory>& inputs) const {
    if (!roles.row_count || inputs.valid_boxes) return;
    const View<Memory>& counts = outputs[*roles.row_count].view;
    inputs.valid_boxes = counts.shape.size() == 2 ? counts.select(1, 0) : counts;
  }

  /// For a head with prototypes of this shape, but for the size of the masks.
  template <class Memory>
  [[nodiscard]] MaskOptions mask_options(const Dims& prototypes,
                                         const NmsViews<Memory>& inputs) const {
    return mask_options(prototypes, inputs.head->model, mask_letterbox(inputs).has_value());
  }

  /// The letterbox that masks are mapped through, if any.
  template <class Memory>
  [[nodiscard]] std::optional<View<Memory>> mask_letterbox(const NmsViews<Memory>& inputs) const {
    require(!inputs.tiles, "tiles: expected none with prototypes, which cover one tile each");
    require(settings.mask_frame != MaskFrame::photo || inputs.letterbox,
            "masks: expected photo_size or letterbox with 'photo', got neither");
    return settings.mask_frame == MaskFrame::input ? std::nullopt : inputs.letterbox;
  }

  /// Refuses an option that has no effect on this source.
  void check_needs(const OptionSet& options, const Source& source) const;

  std::vector<OutputShape> shapes;
  OutputReading roles;
  std::vector<Quantization> quantizations;  ///< Of each output.
  Settings settings;                        ///< With the model in the form that the outputs have.

 private:
  HeadReading(const OptionSet& options, std::vector<OutputShape> its_shapes);

  [[nodiscard]] MaskOptions mask_options(const Dims& prototypes, const Model& model,
                                         bool is_of_photo) const;

  template <class Memory>
  static std::vector<OutputShape> shapes_of(const NamedViews<Memory>& outputs) {
    std::vector<OutputShape> all;
    for (const auto& [name, view] : outputs)
      all.push_back({view.shape, view.type, std::string(name)});
    return all;
  }
};

/// Masks of a photo keep its pixels, so `size` may pad them but not cut them.
void check_mask_size(InputSize size, InputSize photo);

}  // namespace cldet::api
