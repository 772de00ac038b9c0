// Owners, merged boxes and tiles, worked out by hand.
#include <cmath>

#include "nms/problem.hpp"
#include "support/random.hpp"
#include "support/scene.hpp"

namespace cldet::test {
namespace {

Ints owners_of(Problem problem) {
  problem.options.find_owners = true;
  const std::vector<std::int32_t> owners = checked_result(problem).owners;
  return {owners.begin(), owners.end()};
}

TEST_CASE("the owner is the best kept box that suppresses, not the nearest", "[nms][quick]") {
  Problem problem =
      one_image({{0, 0, 10, 10}, {4, 0, 14, 10}, {3, 0, 13, 10}, {6, 0, 16, 10}, {0, 0, 10, 10}},
                {{.9, .8, .7, .6, .1}});
  problem.options.score_threshold = .25;
  CHECK(owners_of(problem) == Ints{0, 1, 0, 1, -1});
  problem.options.max_total = 1;
  CHECK(owners_of(problem) == Ints{0, -1, 0, -1, -1});
  problem.options.max_total = no_limit;
  problem.options.max_candidates = 3;
  CHECK(owners_of(problem) == Ints{0, 1, 0, -1, -1});
}

TEST_CASE("owners have a row for each class, unless a box is one candidate", "[nms]") {
  Problem problem = one_image(Table(2, {0, 0, 10, 10}), {{.9, .8}, {.6, .85}});
  CHECK(owners_of(problem) == Ints{0, 0, 1, 1});
  problem.options.class_mode = ClassMode::agnostic;
  CHECK(owners_of(problem) == Ints{0, 0, 0, 0});
  problem.options.class_mode = ClassMode::compare;
  problem.options.best_class_only = true;
  CHECK(owners_of(problem) == Ints{0, 1});
}

/// Box 0 owns box 1, and box 2 stands alone. Each has one keypoint.
Problem cluster() {
  Problem problem = one_image({{0, 0, 10, 10}, {2, 0, 12, 8}, {50, 50, 60, 60}}, {{.75, .25, .5}});
  problem.inputs.keypoints =
      problem.hold({Type::f32, {1, 3, 1, 3}, {4, 4, 1, 8, 0, 0, 55, 55, .5}});
  problem.tolerance = 1e-6;
  return problem;
}

TEST_CASE("a merged box encloses its members, and keeps the owner's keypoints", "[nms][quick]") {
  Problem problem = cluster();
  problem.options.merge = BoxMerge::enclose;
  CHECK(kept_boxes(problem) == Values{0, 0, 12, 10, 50, 50, 60, 60});
  CHECK(kept_keypoints(problem) == Values{4, 4, 1, 55, 55, .5});
  CHECK(kept_scores(problem) == Values{.75, .5});
}

TEST_CASE("MediaPipe weighs corners and keypoints by score", "[nms][quick]") {
  Problem problem = cluster();
  problem.options = peer_options(Peer::mediapipe);
  CHECK(kept_boxes(problem) == Values{.5, 0, 10.5, 9.5, 50, 50, 60, 60});
  CHECK(kept_keypoints(problem) == Values{5, 3, .75, 55, 55, .5});
  CHECK(kept_scores(problem) == Values{.75, .5});
}

TEST_CASE("logits are weighed as probabilities", "[nms]") {
  Problem problem = cluster();
  problem.inputs.scores = problem.hold({Type::f32, {1, 3}, {std::log(3.0), -std::log(3.0), 0}});
  problem.options.logits = true;
  problem.options.merge = BoxMerge::weighted;
  problem.tolerance = 1e-5;
  CHECK_THAT(box_of(detections(problem).at(0)), close_to({.5, 0, 10.5, 9.5}));
}

TEST_CASE("a score that is weighted by area leaves the order to the owners' scores", "[nms]") {
  Problem problem = cluster();
  problem.inputs.scores = problem.hold({Type::f32, {1, 3}, {.9, .45, .8}});
  problem.options.merge = BoxMerge::enclose;
  problem.options.merged_score = MergedScore::area_weighted;
  CHECK(kept(problem) == Ints{0, 2});
  CHECK_THAT(kept_scores(problem), close_to({(100 * .9 + 80 * .45) / 180, .8}));
}

TEST_CASE("members that weigh nothing leave the owner as it is", "[nms]") {
  Problem problem = one_image({{0, 0, 10, 10}, {2, 0, 12, 8}}, {{0, 0}});
  problem.options.merge = BoxMerge::weighted;
  CHECK(kept_boxes(problem) == Values{0, 0, 10, 10});
}

TEST_CASE("SAHI drops a member that no longer matches the grown box", "[nms]") {
  // Box 2 holds all of box 0, but less than half of what box 1 makes of it.
  Problem problem = one_image({{0, 0, 10, 10}, {0, 0, 40, 10}, {0, 0, 10, 50}});
  problem.options = peer_options(Peer::sahi);
  CHECK(kept_boxes(problem) == Values{0, 0, 40, 10});
  CHECK(owners_of(problem) == Ints{0, 0, 0});
  problem.options.rules = Peer::onnx;
  CHECK(kept_boxes(problem) == Values{0, 0, 40, 50});
}

TEST_CASE("merging comes before the letterbox and the output format", "[nms]") {
  Problem problem = cluster();
  problem.options.merge = BoxMerge::enclose;
  problem.options.max_total = 1;
  problem.options.output_format = BoxFormat::center;
  problem.inputs.letterbox = problem.hold({Type::f32, {1, 6}, {.5, .5, 0, 0, 22, 100}});
  CHECK(kept_boxes(problem) == Values{11, 10, 22, 20});
  CHECK(checked_result(problem).network_boxes.at(2) == 12);
}

TEST_CASE("merged means have the same bits with every tuning", "[nms]") {
  const support::Scene scene = support::make_scene({2, 2, 300});
  const Array keypoints = support::Random(1).array(Type::f32, {2, 300, 3, 2}, 0, 640);
  Problem problem{scene.multiclass(), peer_options(Peer::mediapipe), 1e-5};
  problem.inputs.keypoints = keypoints.view();
  problem.options.score_threshold = .05;
  problem.options.merged_score = MergedScore::area_weighted;
  const support::NmsArrays first = run_checked(problem, general_tuning);
  CHECK(first.count->get(0) < 100);
  for (const std::string& tuning : every_algorithm()) {
    CAPTURE(tuning);
    const support::NmsArrays got = run_checked(problem, tuning);
    CHECK(got.boxes == first.boxes);
    CHECK(got.scores == first.scores);
    CHECK(got.keypoints == first.keypoints);
  }
}

TEST_CASE("a sweep finds the first owner among any number of kept boxes", "[nms]") {
  // Each of the last boxes lies between two of the first, matches both, and widens the better.
  constexpr int pairs = 300;
  Table boxes;
  for (int i = 0; i < 2 * pairs; ++i) boxes.push_back({10.0 * i, 0, 10.0 * i + 8, 8});
  for (int i = 0; i < 2 * pairs; i += 2) boxes.push_back({10.0 * i + 4, 0, 10.0 * i + 14, 8});
  support::Random random(1);
  Values scores;
  for (int i = 0; i < 3 * pairs; ++i) scores.push_back(random.uniform(0, i < 2 * pairs ? 1 : .5));
  Problem problem = one_image(boxes, {scores});
  problem.options.iou_threshold = .2;
  problem.options.merge = BoxMerge::enclose;
  for (const std::string& tuning : every_algorithm()) {
    CAPTURE(tuning);
    CHECK(run_checked(problem, tuning).count->get(0) > 500);
  }
}

TEST_CASE("an oriented box grows along its own axes", "[nms]") {
  Problem problem;
  // The third lies across the first, and the last stays alone.
  problem.inputs.boxes =
      problem.hold({Type::f32, {1, 4, 5}, {500, 300, 80, 20, 30,  534.641, 320, 120, 20, 30,
                                           500, 300, 30, 10, 120, 9,       9,   4,   2,  7}});
  problem.inputs.scores = problem.hold({Type::f32, {1, 4}, {.9, .8, .7, .6}});
  problem.options = peer_options(Peer::sahi);
  problem.options.box_format = BoxFormat::rotated;
  problem.options.angles = AngleUnit::degrees;
  const auto check = [](const std::vector<Detection>& found) {
    REQUIRE(found.size() == 2);
    const std::array<float, 4> expected{525.98F, 315, 140, 30};
    for (std::size_t i = 0; i < 4; ++i) CHECK(std::abs(found[0].box[i] - expected[i]) < 0.01);
    CHECK(found[0].angle == 30);
    CHECK(found[1].box == std::array<float, 4>{9, 9, 4, 2});
  };
  check(reference::nms(problem.inputs, problem.options).detections);
  check(nms(device(), problem.inputs, problem.options));
}

TEST_CASE("tiles become one list for the photo", "[nms][quick]") {
  // The second tile starts at x = 60, and the third shows the whole photo at half its size.
  Problem problem;
  HostNmsInputs& inputs = problem.inputs;
  inputs.boxes = problem.hold(
      {Type::f32, {3, 2, 4}, {80, 0, 110, 40, 0,  0,  10, 10,  // Cut at its tile's edge
                              20, 0, 60,  40, 0,  0,  99, 99,  // One valid box
                              0,  0, 5,   5,  10, 30, 20, 40}});
  inputs.scores = problem.hold({Type::f32, {3, 2}, {.9, .5, .8, 1, .6, .7}});
  inputs.valid_boxes = problem.hold({Type::i32, {3}, {2, 1, 2}});
  inputs.image_sizes = problem.hold({Type::f32, {2}, {100, 100}}).expand(0, 3);
  inputs.tiles = problem.hold({Type::f32, {3, 4}, {0, 0, 1, 1, 60, 0, 1, 1, 0, 0, 2, 2}});
  inputs.keypoints = problem.hold({Type::f32, {2}, {1, 2}}).expand(0).expand(0, 2).expand(0, 3);
  inputs.records = inputs.boxes;
  problem.options = peer_options(Peer::sahi);
  CHECK(kept(problem) == Ints{0, 5, 4});
  CHECK(kept_boxes(problem) == Values{80, 0, 120, 40, 20, 60, 40, 80, 0, 0, 10, 10});
  CHECK(kept_keypoints(problem) == Values{1, 2, 2, 4, 2, 4});
  CHECK(owners_of(problem) == Ints{0, 4, 0, -1, 4, 5});

  problem.options.score_threshold = 1;
  CHECK(checked_result(problem).padding.at(0).box == std::array<float, 4>{80, 0, 100, 40});
  inputs.valid_boxes = problem.hold({Type::i32, {3}, {0, 1, 2}});
  CHECK(checked_result(problem).padding.at(0).index == -1);
}

}  // namespace
}  // namespace cldet::test
