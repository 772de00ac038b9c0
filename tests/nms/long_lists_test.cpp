// The paths that only long lists take: grids for decay, chains in bands, tallies of classes,
// joining many lists.
#include "nms/random_inputs.hpp"

namespace cldet::test {
namespace {

Problem one_class(Boxes boxes, Scores scores, std::int64_t count) {
  Random random(6);
  return drawn(random, boxes, scores, {1, 1, count});
}

TEST_CASE("Soft-NMS and Matrix NMS find their neighbours in the grid", "[nms]") {
  const auto [boxes, scores] = GENERATE(table<Boxes, Scores>({{Boxes::clustered, Scores::uniform},
                                                              {Boxes::clustered, Scores::odd},
                                                              {Boxes::multiscale, Scores::levels},
                                                              {Boxes::identical, Scores::uniform},
                                                              {Boxes::raster, Scores::tied},
                                                              {Boxes::chain, Scores::falling}}));
  // The grid starts at 16 boxes for each item of a group.
  Problem problem = one_class(boxes, scores, device().info().is_gpu ? 9000 : 1500);
  problem.options.method = GENERATE(NmsMethod::soft_linear, NmsMethod::matrix_linear);
  problem.options.iou_threshold = .1;
  if (scores != Scores::odd) problem.options.decayed_threshold = .01;
  problem.tolerance = 1e-12;  // Decay does not keep the sign of zero.
  CAPTURE(boxes, scores, problem.options.method);
  CHECK(!kept(problem).empty());
}

TEST_CASE("Soft-NMS and Matrix NMS go on from launch to launch", "[nms]") {
  Problem problem = one_class(Boxes::chain, Scores::uniform, 9000);
  problem.options.method = GENERATE(NmsMethod::soft_linear, NmsMethod::matrix_linear);
  CHECK(run_checked(problem, "specialize=0,compute_units=1").count->get(0) == 9000);
}

// Rounds finish the shortest, run out on the next, and give up early on the longest.
TEST_CASE("a band settles chains of any length", "[nms]") {
  const std::int64_t length = GENERATE(10, 50, 1000);
  Problem problem = one_class(Boxes::chain, Scores::falling, 1000);
  Values ids;
  for (std::int64_t i = 0; i < 1000; ++i) ids.push_back(static_cast<double>(i / length % 2));
  set_classes(problem, ids);
  CAPTURE(length);
  CHECK(run_checked(problem, gpu_shaped + ",algorithm=3").count->get(0) == 500);
}

TEST_CASE("a limit for each of many class ids", "[nms]") {
  Problem problem = one_class(Boxes::clustered, Scores::levels, 3000);
  Random random(7);
  Values ids(3000);
  for (double& id : ids) id = static_cast<double>((random.below(200) - 100) * 0x1000000);
  ids[0] = -1;
  set_classes(problem, ids);
  problem.options.max_per_class = 3;
  problem.options.class_mode = GENERATE(ClassMode::compare, ClassMode::agnostic);
  CHECK(kept(problem).size() > 300);
}

TEST_CASE("more classes and images than there are groups to join them", "[nms]") {
  const auto [images, classes] = GENERATE(table<int, int>({{2, 5000}, {5000, 1}}));
  Random random(8);
  Problem problem = drawn(random, Boxes::clustered, Scores::levels, {images, classes, 3});
  problem.options.score_threshold = .5;
  problem.options.batch_layout = GENERATE(BatchLayout::packed, BatchLayout::merged);
  CHECK(run_checked(problem, general_tuning).count->size() == images);
  if (is_exhaustive()) run_checked(problem, gpu_shaped);
}

}  // namespace
}  // namespace cldet::test
