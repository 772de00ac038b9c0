// From a network's outputs, as an engine hands them over, to the head that they make up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cldet/head.hpp"
#include "core/check.hpp"
#include "core/integers.hpp"
#include "spec/grids.hpp"

namespace cldet {

struct OutputShape {
  Dims shape;
  Type type = Type::f32;

  /// Empty, the export's own, a word of `HeadPart`, or "prototypes".
  std::string name{};
};

/// What one output is for.
struct OutputRole {
  std::size_t output = 0;  ///< Its place among those given.
  HeadPart part = HeadPart::head;
  bool lacks_batch_axis = false;
  bool lacks_channel_axis = false;    ///< Only a part of one channel may.
  bool moves_channels_first = false;  ///< Only prototypes may.
  bool swaps_last_axes = false;
  bool joins_channel_axes = false;  ///< Keypoints [B,P,values,N].

  /// Of an output that holds several parts.
  struct Channels {
    std::size_t axis;
    std::int64_t first, count;
  };
  std::optional<Channels> channels{};

  /// The output with the axes that a head or `MaskInputs::prototypes` needs.
  template <class Memory>
  [[nodiscard]] View<Memory> arrange(View<Memory> view) const {
    if (lacks_batch_axis) view = view.expand(0);
    if (lacks_channel_axis) view = view.expand(view.shape.size());
    if (swaps_last_axes) view = view.transpose(1, 2);
    if (joins_channel_axes) {
      require(view.shape.size() == 4 &&
                  view.strides[1] == saturating_multiply(view.shape[2], view.strides[2]),
              "keypoints: expected their values without gaps between them, got strides ",
              view.strides);
      const std::int64_t values = saturating_multiply(view.shape[1], view.shape[2]);
      view = view.select(1, 0);
      view.shape[1] = values;
    }
    if (channels) view = view.slice(channels->axis, channels->first, channels->count);
    return moves_channels_first ? view.transpose(1, 3).transpose(2, 3) : view;
  }
};

/// An output that has no role is passed over.
struct OutputReading {
  /// The form of the model that the outputs have, with `input_size` as it was given.
  Model model;

  std::vector<OutputRole> tensors;  ///< In the order of `Head::tensors`.
  std::optional<OutputRole> prototypes{};

  /// The input sizes that fit the shapes, among multiples of 32. None if the shapes tell nothing.
  std::vector<InputSize> input_sizes{};

  /// For `check_input_size`: any other size fits if it gives these levels on one of these grids.
  std::vector<LevelShape> levels{};
  std::vector<Grid> grids{};

  /// The place of the output that counts each image's final rows: [B] or [B,1].
  std::optional<std::size_t> row_count{};
};

/// Whether the user has set the option with this name, even if only to its default.
using IsStated = std::function<bool(std::string_view name)>;

/// `model` is `model_of(*layout)` with what the user has changed, which is believed. Without a
/// layout it has one form, and the outputs need only be put in order. `model.input_size` need not
/// be right unless it is stated. A refusal says what was received, and
/// which models that would fit.
OutputReading read_outputs(std::optional<HeadLayout> layout, const Model& model,
                           const std::vector<OutputShape>& outputs, const IsStated& is_stated = {});

/// Refuses a size that the shapes contradict, and names those that fit.
void check_input_size(const OutputReading& reading, InputSize size);

/// The end of a refusal, such as "; these shapes would fit 'yolov5' or 'yolox'". It leaves out
/// `refused`, and is empty if no other model fits.
std::string models_that_fit(const std::vector<OutputShape>& outputs,
                            std::optional<HeadLayout> refused);

}  // namespace cldet
