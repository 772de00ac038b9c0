// The scan must never hide a candidate from the reference.
#include <cmath>

#include "harness/spy.hpp"
#include "host/result.hpp"
#include "nms/random_problem.hpp"

namespace cldet::test {
namespace {

void check_on_host(const Problem& problem) {
  INFO(describe(problem));
  CHECK(difference(nms_on_host(problem.inputs, problem.options), problem, 0) == no_difference);
}

TEST_CASE("the host gives the reference's results on random tensors", "[host][quick]") {
  std::uint64_t seed = 0;
  for (const Type type : {Type::f32, Type::f16, Type::i8, Type::u8}) {
    for (int kind = 0; kind < 32; ++kind) {
      Recipe recipe;
      recipe.score_type = type;
      recipe.boxes = kind % 3 == 0 ? 7 : 70;
      recipe.objectness = (kind & 1) != 0;
      recipe.logits = (kind & 2) != 0;
      recipe.class_ids = (kind & 4) != 0;
      recipe.tiles = (kind & 8) != 0;
      recipe.owners = (kind & 16) != 0;
      check_on_host(random_problem(++seed, recipe));
    }
  }
}

TEST_CASE("the host gives the reference's results on random heads", "[host]") {
  std::uint64_t seed = 0;
  for (const Type type : {Type::f32, Type::f16, Type::i8, Type::u8}) {
    for (const BoxCoding coding : {BoxCoding::center, BoxCoding::distances, BoxCoding::anchors}) {
      for (int kind = 0; kind < 16; ++kind) {
        Recipe recipe;
        recipe.box_type = recipe.score_type = type;
        recipe.head = {coding, 1 + kind % 3, coding != BoxCoding::center && kind >= 4,
                       1 + kind % 4};
        check_on_host(random_problem(++seed, recipe));
      }
    }
  }
}

/// One box for each score, and none overlaps another.
Problem with_scores(Array scores) {
  Problem problem;
  const std::int64_t count = scores.size();
  problem.inputs.boxes = problem.hold(Array(Type::f32, {1, count, 4}));
  problem.inputs.scores = problem.hold(std::move(scores));
  problem.options.method = NmsMethod::none;
  return problem;
}

/// Every value of an 8-bit type, or every 61st of FP16 and all those around its edges.
Array all_values(Type type) {
  std::vector<std::uint16_t> patterns;
  for (int bits = 0; bits < (type == Type::f16 ? 65536 : 256); ++bits) {
    const int from_edge = std::min(bits % 1024, 1024 - bits % 1024);
    if (type != Type::f16 || bits % 61 == 0 || from_edge < 4) {
      patterns.push_back(static_cast<std::uint16_t>(bits));
    }
  }
  Array values(type, {1, static_cast<std::int64_t>(patterns.size())});
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    std::memcpy(values.data() + i * size_of(type), &patterns[i], size_of(type));
  }
  return values;
}

TEST_CASE("the scan lets through scores at the very threshold", "[host]") {
  const Type type = GENERATE(Type::f16, Type::i8, Type::u8, Type::f32);
  Problem problem =
      with_scores(type == Type::f32 ? all_values(Type::f16).as(type) : all_values(type));
  problem.options.score_quantization = {1.0F / 128, 3};
  problem.options.logits = GENERATE(false, true);
  problem.options.rules = GENERATE(Peer::onnx, Peer::tensorrt);
  for (const double threshold : {-inf, -1e6, -0.5, 0.0, 6e-8, 0.25, 0.25011, 0.5, 1.0, 1e6, inf}) {
    problem.options.score_threshold = threshold;
    check_on_host(problem);
  }
}

TEST_CASE("the scan allows for factors that are no probabilities", "[host][quick]") {
  Problem problem = with_scores(Array(Type::f32, {1, 6}, {30, -30, -0.9, 0.9, 0.1, nan}));
  problem.inputs.objectness =
      problem.hold(Array(Type::f32, {1, 6}, {0.02, -0.02, -0.9, 0.2, 9, 1}));
  problem.options.score_threshold = 0.5;
  CHECK(nms_on_host(problem.inputs, problem.options).detections.size() == 4);
  check_on_host(problem);
}

TEST_CASE("the host makes no OpenCL call, and refuses what a plan refuses", "[host][quick]") {
  Problem problem = one_image(apart(3));
  const Spy spy;
  CHECK(nms_on_host(problem.inputs).detections.size() == 3);
  CHECK(spy.calls.empty());
  problem.options.iou_threshold = 2;
  CHECK_THAT(error_of([&] { nms_on_host(problem.inputs, problem.options); }),
             mentions("iou_threshold: expected"));
  problem.inputs.scores.data = nullptr;
  CHECK_THAT(error_of([&] { nms_on_host(problem.inputs); }), mentions("scores: expected memory"));
}

}  // namespace
}  // namespace cldet::test
