// Each part of a `Model`, on heads small enough to work out by hand.
#include <cmath>
#include <map>

#include "nms/problem.hpp"

namespace cldet::test {
namespace {

const double ln2 = std::log(2.0);
const double ln3 = std::log(3.0);

/// The model at an input size, as yet without tensors. The thresholds are 0.45 and 0.25.
Problem problem_of(HeadLayout layout, std::int32_t width, std::int32_t height) {
  Problem problem{{}, head_options(layout), 1e-5};
  problem.inputs.head = HostHead{model_of(layout)};
  problem.inputs.head->model.input_size = {width, height};
  problem.options.iou_threshold = .45;
  problem.options.score_threshold = .25;
  return problem;
}

/// Adds a tensor with a row for each box.
void add(Problem& problem, HeadPart part, const Table& rows) {
  HostHead& head = *problem.inputs.head;
  const HostTensor view = problem.hold(array_of(rows));
  head.tensors.push_back({head.model.boxes_last ? view.transpose(1, 2) : view, part});
}

/// `count` rows of `filler`, but for those that are given.
Table rows_with(std::size_t count, double filler, const std::map<int, Values>& given) {
  Table rows(count, Values(given.begin()->second.size(), filler));
  for (const auto& [index, row] : given) rows.at(index) = row;
  return rows;
}

TEST_CASE("a head that was exported without its grid is decoded", "[nms][quick]") {
  Problem problem = problem_of(HeadLayout::yolox, 32, 32);
  add(problem, HeadPart::head,
      rows_with(21, 0, {{5, {.5, .5, ln2, ln2, .9, 1}}, {15, {.5, .5, ln2, ln2, .8, 1}}}));
  CHECK(kept(problem) == Ints{5, 15});
  CHECK_THAT(kept_boxes(problem), close_to({4, 4, 20, 20, 20, 20, 36, 36}));
}

TEST_CASE("levels follow each other row by row, and round their sides up", "[nms]") {
  // 5 x 3, 3 x 2 and 2 x 1 cells.
  Problem problem = problem_of(HeadLayout::yolox, 40, 17);
  add(problem, HeadPart::head,
      rows_with(23, 0,
                {{13, {0, 0, 0, 0, .9, 1}}, {19, {0, 0, 0, 0, .8, 1}}, {22, {0, 0, 0, 0, .7, 1}}}));
  CHECK_THAT(kept_boxes(problem), close_to({20, 12, 28, 20, 8, 8, 24, 24, 16, -16, 48, 16}));
}

TEST_CASE("the untrained class channel of a one-class YOLOv7 is ignored", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov7, 640, 640);
  SECTION("one class") {
    add(problem, HeadPart::head, {{20, 20, 10, 10, .9, .5}, {60, 20, 10, 10, .4, .5}});
    CHECK_THAT(kept_scores(problem), close_to({.9, .4}));
  }
  SECTION("two classes") {
    add(problem, HeadPart::head, {{20, 20, 10, 10, .9, .5, 0}, {60, 20, 10, 10, .4, .5, 0}});
    CHECK_THAT(kept_scores(problem), close_to({.45}));
  }
}

TEST_CASE("the angle of an oriented head follows its classes", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov8_obb, 100, 100);
  add(problem, HeadPart::head, {{50, 50, 40, 4, .9, .785}, {50, 50, 40, 4, .8, 2.3}});
  problem.inputs.letterbox = problem.hold({Type::f32, {1, 6}, {.5, .5, 0, 10, 200, 160}});
  CHECK(kept(problem) == Ints{0, 1});
  CHECK_THAT(kept_boxes(problem), close_to({100, 80, 80, 8, .785, 100, 80, 80, 8, 2.3}));
}

TEST_CASE("a distance is the mean of its bins, from NanoDet's point", "[nms]") {
  Problem problem = problem_of(HeadLayout::nanodet, 16, 8);
  problem.inputs.head->model.strides = {8};
  problem.inputs.head->model.bins = 3;
  // Left 1, top 1.25, right 2, bottom 0, around (11.5, 3.5).
  add(problem, HeadPart::boxes,
      rows_with(2, 0, {{1, {7, 7, 7, 0, 0, ln2, 0, 0, 200, 90, -90, -90}}}));
  add(problem, HeadPart::scores, {{0}, {.5}});
  CHECK_THAT(kept_boxes(problem), close_to({3.5, -6.5, 27.5, 3.5}));
}

TEST_CASE("SCRFD has two boxes in a cell, each with its keypoints", "[nms]") {
  Problem problem = problem_of(HeadLayout::scrfd, 16, 16);
  problem.inputs.head->model.strides = {8};
  add(problem, HeadPart::boxes, rows_with(8, 0, {{3, {1, .5, 2, 3}}}));
  add(problem, HeadPart::scores, rows_with(8, 0, {{3, {.5}}}));
  add(problem, HeadPart::keypoints, rows_with(8, 0, {{3, {.5, .25, -1, 1}}}));
  CHECK(kept_boxes(problem) == Values{0, -4, 24, 24});
  CHECK(kept_keypoints(problem) == Values{12, 2, 0, 8});
}

TEST_CASE("YOLOv8's raw keypoints are doubled, and their visibility is a logit", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov8_levels, 16, 16);
  problem.inputs.head->model.strides = {8};
  add(problem, HeadPart::boxes, Table(4, Values(64, 0)));
  add(problem, HeadPart::scores, rows_with(4, -9, {{2, {-9, ln3}}}));
  add(problem, HeadPart::keypoints, rows_with(4, 0, {{2, {.5, .25, -ln3}}}));
  CHECK(kept_pairs(problem) == "1:2");
  CHECK_THAT(kept_scores(problem), close_to({.75}));
  CHECK_THAT(kept_boxes(problem), close_to({-56, -48, 64, 72}));
  CHECK_THAT(kept_keypoints(problem), close_to({8, 12, .25}));
}

TEST_CASE("anchor-based levels of 8 bits, each with its own scale", "[nms][quick]") {
  Problem problem = problem_of(HeadLayout::yolov5, 16, 8);
  HostHead& head = *problem.inputs.head;
  head.model.strides = {8, 16};
  head.model.boxes_per_cell = 2;
  head.model.anchor_sizes = {{10, 13}, {16, 30}, {30, 61}, {62, 45}};
  head.model.box_coding = BoxCoding::anchors;
  head.model.score_coding = ScoreCoding::logits;
  // [B,A*6,H,W]. A stored step is ln 3 in the first level, and half of that in the second.
  const Array fine(Type::i8, {1, 12, 1, 2},
                   {0, 0, 0, 0,  0, 0, 0, 0, -9, -9, 0, 0,  // First box of a cell
                    0, 1, 0, -1, 0, 1, 0, 0, -9, 1,  0, 1});
  const Array coarse(Type::i8, {1, 12, 1, 1}, {5, 5, 5, 3, 7, 5, 5, 5, 5, 5, -9, 5});
  head.tensors = {{fine.view(), HeadPart::head, {std::log(3.0F), 0}},
                  {coarse.view(), HeadPart::head, {std::log(3.0F) / 2, 5}}};
  CHECK(kept(problem) == Ints{3, 4});
  CHECK_THAT(kept_scores(problem), close_to({.75 * .75, .75 * .5}));
  CHECK_THAT(kept_boxes(problem), close_to({-2, -15, 34, 15, -7, .375, 23, 15.625}));
}

TEST_CASE("DETR's last score stands for no object, and its boxes are fractions", "[nms]") {
  Problem problem = problem_of(HeadLayout::detr, 200, 100);
  add(problem, HeadPart::boxes, Table(3, {.5, .25, .25, .5}));
  add(problem, HeadPart::scores, {{0, ln2, ln3}, {100, 100, 110}, {ln3, -99, 0}});
  CHECK(kept_pairs(problem) == "0:2 1:0");
  CHECK_THAT(kept_scores(problem), close_to({.75, 1 / 3.0}));
  CHECK(box_of(detections(problem).at(0)) == Values{75, 0, 125, 50});
}

TEST_CASE("RT-DETR gives as many pairs as it has boxes", "[nms]") {
  Problem problem = problem_of(HeadLayout::rt_detr, 640, 640);
  add(problem, HeadPart::boxes, Table(3, {.5, .5, .25, .25}));
  add(problem, HeadPart::scores, {{3, 4}, {1, 0}, {.5, 2}});
  CHECK(kept_pairs(problem) == "1:0 0:0 1:2");
}

TEST_CASE("allowed classes are applied after the best class is chosen", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov8, 640, 640);
  add(problem, HeadPart::head,
      {{10, 10, 4, 4, .9, .8, 0}, {30, 10, 4, 4, .3, .7, 0}, {50, 10, 4, 4, 0, 0, .6}});
  problem.inputs.head->allowed_classes = {2, 1};
  CHECK(kept_pairs(problem) == "1:1 2:2");
  problem.options.best_class_only = false;
  CHECK(kept_pairs(problem) == "1:0 1:1 2:2");
}

TEST_CASE("objectness can be held to the score threshold by itself", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov5, 640, 640);
  add(problem, HeadPart::head, {{10, 10, 4, 4, .25, 2}, {30, 10, 4, 4, .375, 1}});
  CHECK(kept(problem) == Ints{1});
  problem.options.rules = Peer::tensorrt;
  CHECK(kept(problem) == Ints{0, 1});
  problem.options.rules = Peer::onnx;
  problem.options.threshold_objectness = false;
  CHECK(kept(problem) == Ints{0, 1});
}

TEST_CASE("keypoints come back in the photo, clipped, with their visibility untouched", "[nms]") {
  Problem problem = problem_of(HeadLayout::yolov8_pose, 100, 50);
  problem.inputs.head->model.keypoint_count = 2;
  problem.inputs.head->model.normalized = true;
  add(problem, HeadPart::head, {{.5, .5, .5, .25, .9, .25, .5, 700, 1, 0, -3}});
  problem.inputs.letterbox = problem.hold({Type::f32, {1, 6}, {.5, .25, 0, 5, 180, 160}});
  CHECK_THAT(kept_boxes(problem), close_to({50, 55, 150, 105}));
  CHECK_THAT(kept_keypoints(problem), close_to({50, 80, 700, 180, 0, -3}));
  CHECK(run_checked(problem, general_tuning).network_boxes->values() ==
        Values{25, 18.75, 75, 31.25});
}

}  // namespace
}  // namespace cldet::test
