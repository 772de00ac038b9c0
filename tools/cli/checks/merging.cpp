#include "cli/checks/compare_nms.hpp"
#include "support/random.hpp"
#include "support/scene.hpp"

namespace cldet::cli {
namespace {

using support::Array;
using support::Scene;

Scene scene_of(std::int64_t images, BoxFormat format = BoxFormat::corner) {
  support::SceneOptions options{images, 3, 151};
  options.format = format;
  return support::make_scene(options);
}

std::string distance_iou(const Device& device) {
  NmsOptions options;
  options.overlap = OverlapMeasure::diou;
  options.score_threshold = 0.05;
  return compare_nms(device, scene_of(2).multiclass(), options);
}

std::string oriented_as_in_ultralytics(const Device& device) {
  NmsOptions options = peer_options(Peer::ultralytics);
  options.box_format = BoxFormat::rotated;
  return compare_nms(device, scene_of(2, options.box_format).multiclass(), options);
}

std::string tiles_as_in_sahi(const Device& device) {
  const Scene scene = scene_of(3);
  const Array tiles(Type::f32, {3, 4}, {0, 0, 1, 1, 400, 0, 1, 1, 100, 300, 0.5, 0.5});
  HostNmsInputs inputs = scene.batched();
  inputs.tiles = tiles.view();
  NmsOptions options = peer_options(Peer::sahi);
  options.find_owners = true;
  return compare_nms(device, inputs, options);
}

std::string weighted_as_in_mediapipe(const Device& device) {
  const Scene scene = scene_of(2);
  const Array keypoints = support::Random(1).array(Type::f32, {2, 151, 6, 2}, 0, 640);
  HostNmsInputs inputs = scene.multiclass();
  inputs.keypoints = keypoints.view();
  NmsOptions options = peer_options(Peer::mediapipe);
  options.score_threshold = 0.25;
  return compare_nms(device, inputs, options, transcendental);
}

}  // namespace

void add_merging_checks(std::vector<Check>& checks) {
  checks.insert(checks.end(),
                {{"NMS by DIoU", distance_iou},
                 {"Fast NMS by ProbIoU", oriented_as_in_ultralytics},
                 {"tiles merged by IoS, with owners", tiles_as_in_sahi},
                 {"boxes and keypoints weighted by score", weighted_as_in_mediapipe}});
}

}  // namespace cldet::cli
