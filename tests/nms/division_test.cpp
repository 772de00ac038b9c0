// NMS on a device whose division is not correctly rounded.
#include "nms/random_inputs.hpp"
#include "runtime/posing.hpp"

namespace cldet::test {
namespace {

/// Moves the device's own quotients by up to two floats, either way. Counts the programs changed.
void divide_sloppily(StandIn& driver, int& programs) {
  driver.replace(clCreateProgramWithSource,
                 [&programs](cl_context context, cl_uint, const char** texts, auto, cl_int* code) {
                   const std::string division = "guess = a / b;";
                   std::string source = *texts;
                   if (const std::size_t at = source.find(division); at != std::string::npos) {
                     source.replace(at, division.size(),
                                    "own = a / b, guess = !isnormal(own) ? own : "
                                    "as_float(as_uint(own) + as_uint(a) % 5 - 2);");
                     ++programs;
                   }
                   const char* text = source.c_str();
                   return clCreateProgramWithSource(context, 1, &text, nullptr, code);
                 });
}

TEST_CASE("decays, DIoU, means and letterboxes are exact where division is not", "[nms][drivers]") {
  if (is_skipped_on_cuda()) return;
  Random random(9);
  Problem problem;
  Array boxes = random_boxes(random, Boxes::clustered, Type::f32, {1, 300, 4});
  // An overlap just above 1 would turn a Matrix NMS factor negative.
  for (std::int64_t i = 0; i < 200; ++i) boxes.set(1000 + i, boxes.get(i));
  problem.inputs = {problem.hold(boxes),
                    problem.hold(random_scores(random, Scores::uniform, Type::f32, {1, 1, 300}))};
  problem.options.iou_threshold = .3;
  SECTION("soft") {
    problem.options.method = NmsMethod::soft_linear;
    problem.options.overlap = OverlapMeasure::diou;
  }
  SECTION("matrix") {
    problem.options.method = NmsMethod::matrix_linear;
  }
  SECTION("merged") {
    problem.inputs.keypoints = problem.hold(random.array(Type::f32, {1, 300, 2, 3}, -300, 300));
    problem.options.merge = BoxMerge::weighted;
    problem.options.merged_score = MergedScore::area_weighted;
  }
  SECTION("letterbox") {
    problem.inputs.keypoints = problem.hold(random.array(Type::f32, {1, 300, 2, 3}, -300, 300));
    problem.inputs.letterbox = problem.hold({Type::f32, {1, 6}, {.3, .7, 11, 43, 4000, 3000}});
    problem.options.output_format = BoxFormat::center;
  }

  device();  // The shared device must not be made under the stand-in.
  StandIn driver;
  int programs = 0;
  divide_sloppily(driver, programs);
  const Device sloppy = fresh_device({"", "exact_divide=0"});
  NmsPlan plan = plan_for(problem, sloppy);
  CHECK(run_checked(sloppy, plan, problem, problem.expected()).count->get(0) > 10);
  CHECK(programs > 0);
}

}  // namespace
}  // namespace cldet::test
