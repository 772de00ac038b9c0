#include "cli/detect/head_files.hpp"

#include <algorithm>

#include "cli/nms_flags.hpp"

namespace cldet::cli {
namespace {

using Tensors = std::vector<HeadTensor<const void*>>;

bool is_quantized(const HeadTensor<const void*>& tensor) {
  return size_of(tensor.view.type) == 1;
}

/// Objectness without an axis for its one channel is [N] or [B,N].
HostTensor with_all_axes(HostTensor view, HeadPart part) {
  const std::size_t rank = view.shape.size();
  if (part == HeadPart::objectness && (rank == 1 || (rank == 2 && view.shape[1] != 1))) {
    view = view.expand(rank);
  }
  return view.shape.size() == 2 ? view.expand(0) : view;
}

/// The library takes the levels of a part, and objectness with the scores, in one type only.
void widen_mixed_floats(NmsCommand& nms, Tensors& tensors) {
  const auto group_of = [](HeadPart part) {
    return part == HeadPart::objectness ? HeadPart::scores : part;
  };
  for (auto& tensor : tensors) {
    const auto is_wider = [&](const auto& other) {
      return group_of(other.part) == group_of(tensor.part) && other.view.type == Type::f32;
    };
    if (tensor.view.type == Type::f16 && std::any_of(tensors.begin(), tensors.end(), is_wider)) {
      tensor.view = nms.hold(Array(tensor.view).as(Type::f32));
    }
  }
}

void set_quantizations(const std::vector<Quantization>& quantizations, Tensors& tensors) {
  if (quantizations.empty()) return;
  if (std::none_of(tensors.begin(), tensors.end(), is_quantized)) {
    throw Error("--quantization: expected i8 or u8 to go with a quantization, got " +
                to_string(tensors.front().view.type));
  }
  const std::size_t given = quantizations.size();
  if (given != 1 && given != tensors.size()) {
    throw Error("--quantization: expected one for all, or one for each of " +
                counted(static_cast<std::int64_t>(tensors.size()), "file") + ", got " +
                std::to_string(given));
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    tensors[i].quantization = quantizations[given == 1 ? 0 : i];
  }
}

}  // namespace

void HeadFiles::declare(Flags& flags) {
  const Flag all =
      flags.add("--head", all_, "All channels, in one file or one for each level, finest first")
          .sets({"boxes", "scores"})
          .required_if([this] { return boxes_.empty(); });
  const Flag boxes =
      flags
          .add("--boxes", boxes_,
               "In place of --head: the boxes' channels, in one file or one for each level")
          .excludes(all);
  boxes.needs(flags.add("--scores", scores_, "The class scores, likewise").needs(boxes));
  flags.add("--objectness", objectness_, "Multiplies a box's scores; likewise").needs(boxes);
  flags.add("--keypoints", keypoints_, "The keypoints' channels, likewise").needs(boxes);
  flags.add_list(
      "--quantization", "SCALE,ZERO",
      [this](const std::string& text) { quantizations_.push_back(parse_quantization(text)); },
      "Of 8-bit files: one for all, or one for every file in the order of the five flags above");
}

Tensors HeadFiles::read(NmsCommand& nms) const {
  Tensors tensors;
  const auto add = [&](const std::vector<InputFile>& files, HeadPart part) {
    for (const InputFile& file : files) {
      Array array = nms.command.read(file);
      const bool stays =
          array.type() == Type::f16 || array.type() == Type::f32 || size_of(array.type()) == 1;
      const HostTensor view = nms.hold(stays ? std::move(array) : array.as(Type::f32));
      tensors.push_back({with_all_axes(view, part), part});
    }
  };
  add(all_, HeadPart::head);
  add(boxes_, HeadPart::boxes);
  add(scores_, HeadPart::scores);
  add(objectness_, HeadPart::objectness);
  add(keypoints_, HeadPart::keypoints);
  widen_mixed_floats(nms, tensors);
  set_quantizations(quantizations_, tensors);
  return tensors;
}

}  // namespace cldet::cli
