#include "nms/data.hpp"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <utility>

#include "cldet/error.hpp"
#include "support/npy.hpp"
#include "support/scene.hpp"

namespace cldet::bench {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> data_folder() {
  const char* variable = std::getenv("CLDET_DATA");
  const fs::path folder = variable != nullptr ? variable : "../shared/data";
  return fs::is_directory(folder) ? std::optional(folder) : std::nullopt;
}

DataSet generate(const Dims& shape, Type score_type, double confident, double extent) {
  support::SceneOptions options;
  options.images = shape[0];
  options.classes = shape[1];
  options.boxes = shape[2];
  options.confident = confident;
  options.extent = extent;
  support::Scene scene = support::make_scene(options);
  // As from a real detector, only one background score in 200 passes 0.001.
  auto* scores = scene.scores.data<float>();
  for (std::int64_t i = 0, count = scene.scores.size(); i < count; ++i) {
    if (scores[i] < 0.01F) scores[i] = 0.01F * std::pow(scores[i] / 0.0099F, 460.F);
  }
  return {std::move(scene.boxes), scene.scores.as(score_type)};
}

DataSet load(const char* name, const Dims& shape, Type score_type, double confident,
             double extent) {
  const std::optional<fs::path> folder = data_folder();
  if (!folder) return generate(shape, score_type, confident, extent);
  DataSet set{support::read_npy(*folder / name / "boxes.npy").as(Type::f32),
              support::read_npy(*folder / name / "scores.npy").as(score_type)};
  if (set.scores.shape() != shape || set.boxes.shape() != Dims{shape[0], shape[2], 4}) {
    throw Error(std::string(name) + ": expected scores " + to_string(shape) +
                " and their boxes, got " + to_string(set.scores.shape()) + " and " +
                to_string(set.boxes.shape()));
  }
  return set;
}

}  // namespace

const DataSet& coco_yolox() {
  static const DataSet set = load("coco_yolox", {4, 80, 8400}, Type::f16, 0.02, 640);
  return set;
}

const DataSet& faces_1280() {
  static const DataSet set = load("faces_1280", {1, 1, 70500}, Type::f32, 0.2, 1280);
  return set;
}

const DataSet& proposals_mtcnn() {
  static const DataSet set = load("proposals_mtcnn", {1, 1, 12000}, Type::f32, 1, 720);
  return set;
}

const DataSet& stage2_mtcnn() {
  static const DataSet set = load("stage2_mtcnn", {1, 1, 2000}, Type::f32, 0.5, 720);
  return set;
}

bool has_real_data() {
  return data_folder().has_value();
}

support::Array real_array(const std::string& name) {
  return support::read_npy(data_folder().value() / name);
}

std::string data_source() {
  return data_folder() ? "real detector output" : "generated scenes (CLDET_DATA names no folder)";
}

}  // namespace cldet::bench
