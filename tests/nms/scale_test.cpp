// Real detector output, and the inputs that are worst for NMS.
#include "nms/random_inputs.hpp"

namespace cldet::test {
namespace {

std::optional<Problem> real_problem(const std::string& set) {
  const auto boxes = real_data(set + "/boxes.npy");
  const auto scores = real_data(set + "/scores.npy");
  if (!boxes || !scores) return std::nullopt;
  Problem problem;
  problem.inputs = {problem.hold(*boxes), problem.hold(*scores)};
  return problem;
}

struct RealCase {
  std::string set;
  std::optional<double> score_threshold;
  double iou_threshold;
  std::int64_t max_total;
  std::size_t detections;
};

void check_real(const RealCase& row) {
  std::optional<Problem> problem = real_problem(row.set);
  if (!problem) return;
  CAPTURE(row.set, row.iou_threshold);
  problem->options.score_threshold = row.score_threshold;
  problem->options.iou_threshold = row.iou_threshold;
  problem->options.max_total = row.max_total;
  CHECK(detections(*problem).size() == row.detections);
}

TEST_CASE("real tensors give the published numbers of detections", "[nms][data]") {
  check_real({"coco_yolox", .25, .45, 300, 41 + 10 + 5 + 5});
  check_real({"coco_yolox", .001, .65, 300, 1200});
  check_real({"faces_640", .5, .3, no_limit, 105});
  check_real({"faces_1280", .5, .3, 1000, 447});
  check_real({"proposals_mtcnn", .9, .7, no_limit, 413});
  check_real({"proposals_mtcnn", {}, .7, 2000, 2000});
  check_real({"stage2_mtcnn", .9, .3, no_limit, 54});
  check_real({"stage2_mtcnn", .05, .5, 100, 100});
}

TEST_CASE("real tensors without a score threshold", "[nms][data][slow]") {
  check_real({"faces_1280", {}, .5, no_limit, 39952});
  check_real({"coco_yolox", {}, .45, 300, 1200});
}

void check_worst_cases(std::int64_t count) {
  const auto [boxes, scores, threshold] = GENERATE(table<Boxes, Scores, double>({
      {Boxes::identical, Scores::uniform, .5},
      {Boxes::raster, Scores::tied, .5},
      {Boxes::chain, Scores::falling, .5},
      {Boxes::disjoint, Scores::uniform, .5},
      {Boxes::clustered, Scores::uniform, .05},
      {Boxes::multiscale, Scores::levels, .3},
  }));
  CAPTURE(boxes);
  Random random(1);
  Problem problem;
  problem.inputs = {problem.hold(random_boxes(random, boxes, Type::f32, {1, count, 4})),
                    problem.hold(random_scores(random, scores, Type::f32, {1, count}))};
  problem.options.iou_threshold = threshold;
  const auto found = static_cast<std::int64_t>(detections(problem).size());
  if (boxes == Boxes::identical) CHECK(found == 1);
  if (boxes == Boxes::chain) CHECK(found == count / 2);
  if (boxes == Boxes::disjoint) CHECK(found == count);
}

TEST_CASE("worst cases of 10,000 boxes", "[nms]") {
  check_worst_cases(10000);
}

TEST_CASE("worst cases of 100,000 boxes", "[nms][slow]") {
  check_worst_cases(100000);
}

TEST_CASE("many classes, and many images", "[nms]") {
  const auto [images, classes] = GENERATE(table<int, int>({{1, 1203}, {300, 2}}));
  Random random(2);
  Problem problem;
  problem.inputs = {
      problem.hold(random_boxes(random, Boxes::clustered, Type::f32, {images, 24, 4})),
      problem.hold(random_scores(random, Scores::sparse, Type::f32, {images, classes, 24}))};
  problem.options.score_threshold = .01;
  problem.options.max_per_class = 2;
  problem.options.order = NmsOrder::by_class;
  problem.options.batch_layout = GENERATE(BatchLayout::blocks, BatchLayout::merged);
  CHECK(kept(problem).size() > 300);
}

TEST_CASE("scratch grows no faster than the boxes", "[nms]") {
  const std::int64_t count = GENERATE(1128000, 4000000);
  const NmsInputs inputs{{nullptr, Type::f32, {1, count, 4}}, {nullptr, Type::f32, {1, 1, count}}};
  const NmsPlan plan(device(GENERATE(std::string(), gpu_shaped)), inputs, {}, Scratch::caller);
  CHECK(plan.scratch_bytes() <= static_cast<std::size_t>(128 * count));
}

}  // namespace
}  // namespace cldet::test
