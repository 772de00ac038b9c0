// The words for enumerators, each list in the order of its enumeration.
#pragma once

#include <array>
#include <string_view>

#include "cldet/cldet.hpp"

namespace cldet::named {

enum class Operation { nms, detect, gather_nd, divide, masks, device };

template <class... Texts>
constexpr auto list_of(Texts... texts) {
  return std::array<std::string_view, sizeof...(Texts)>{texts...};
}

template <class Enum>
inline constexpr auto words = list_of();

// clang-format off
template <> inline constexpr auto words<Operation> = list_of(
    "nms", "detect", "gather_nd", "divide", "masks", "device");
template <> inline constexpr auto words<Type> = list_of(
    "f16", "f32", "f64", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64");
template <> inline constexpr auto words<Scratch> = list_of("own", "caller");

template <> inline constexpr auto words<Peer> = list_of(
    "onnx", "torchvision", "detectron2", "tensorflow", "tensorflow_combined", "openvino",
    "openvino_multiclass", "tensorrt", "opencv", "glow", "mxnet", "ultralytics", "sahi",
    "mediapipe");
template <> inline constexpr auto words<BoxFormat> = list_of(
    "corner", "center", "corner_size", "rotated");
template <> inline constexpr auto words<AngleUnit> = list_of("radians", "degrees", "degrees_ccw");
template <> inline constexpr auto words<OverlapMeasure> = list_of("iou", "ios", "diou", "probiou");
template <> inline constexpr auto words<ClassMode> = list_of("compare", "offset", "agnostic");
template <> inline constexpr auto words<NmsMethod> = list_of(
    "greedy", "none", "soft_linear", "soft_gaussian", "matrix_linear", "matrix_gaussian", "fast");
template <> inline constexpr auto words<BoxMerge> = list_of("none", "enclose", "weighted");
template <> inline constexpr auto words<MergedScore> = list_of("owner", "area_weighted");
template <> inline constexpr auto words<NmsOrder> = list_of("by_score", "by_class");
template <> inline constexpr auto words<Padding> = list_of("min_score", "minus_one", "zero");
template <> inline constexpr auto words<BatchLayout> = list_of("blocks", "packed", "merged");

template <> inline constexpr auto words<HeadLayout> = list_of(
    "yolov8", "yolov5", "yolov7", "yolov8-pose", "yolov8-seg", "yolov8-obb", "yolov8-levels",
    "yolox", "nanodet", "yunet", "scrfd", "detr", "rt-detr");
template <> inline constexpr auto words<Fit> = list_of("centered", "top_left", "stretched");
template <> inline constexpr auto words<BoxCoding> = list_of(
    "center", "corner", "offsets", "distances", "anchors");
template <> inline constexpr auto words<ScoreCoding> = list_of(
    "probabilities", "logits", "softmax");
template <> inline constexpr auto words<KeypointCoding> = list_of(
    "decoded", "offsets", "doubled_offsets");
template <> inline constexpr auto words<HeadPart> = list_of(
    "head", "boxes", "scores", "objectness", "keypoints");

template <> inline constexpr auto words<NegativeIndex> = list_of("wrap", "zero");
template <> inline constexpr auto words<PostFunction> = list_of(
    "relu", "leaky_relu", "clamp", "sigmoid", "tanh", "silu", "hard_sigmoid", "hard_swish", "elu",
    "gelu", "softplus", "mish", "abs", "exp", "log", "sqrt", "scale_shift", "add", "subtract",
    "multiply", "divide", "min", "max", "quantize");
template <> inline constexpr auto words<EpsGuard> = list_of("max", "add");
template <> inline constexpr auto words<DivideForm> = list_of("plain", "sqrt", "power");
template <> inline constexpr auto words<EpsPolicy> = list_of("clamp", "exact");
// clang-format on

/// The place of `word` in a list, where a hyphen and an underscore are the same letter. If it has
/// none, throws a message that begins with `name`.
std::size_t place_of(std::string_view name, std::string_view word, const std::string_view* list,
                     std::size_t count);

template <class Enum>
Enum enumerator_of(std::string_view name, std::string_view word) {
  return static_cast<Enum>(place_of(name, word, words<Enum>.data(), words<Enum>.size()));
}

template <class Enum>
std::string_view word_of(Enum value) {
  return words<Enum>[static_cast<std::size_t>(value)];
}

}  // namespace cldet::named
