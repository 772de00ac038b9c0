// The screen and the grid pass over pairs by what a measure tells them. The reference tests all.
#include <algorithm>
#include <cmath>

#include "nms/margin.hpp"
#include "nms/random_inputs.hpp"

namespace cldet::test {
namespace {

/// Ranges are of the decimal logarithm.
struct Mix {
  const char* name;
  double least_side, most_side;
  double most_aspect;
  double extent;  ///< Of the picture, in its own units.
  bool turned = true;
};

const std::vector<Mix> mixes = {
    {"alike", 1.2, 1.6, .3, 500},     {"specks in huge boxes", -1.5, 3, .5, 1500},
    {"thin", 1.5, 2.3, 2.1, 500},     {"hairlines along the axes", 1, 2.5, 4, 300, false},
    {"normalized", -2.3, -.7, .7, 1}, {"tiny", -3.5, -1.5, 1, .1},
    {"vast", 7, 9, 1, 1e10},
};

/// Two in three boxes are variations on an earlier one, from a near twin to one that is twice its
/// size away, so that every threshold has pairs on both sides.
Array mixed_boxes(Random& random, const Mix& mix, std::int64_t count, bool rotated) {
  const auto power = [&](double low, double high) {
    return std::pow(10, random.uniform(low, high));
  };
  Table originals;
  Table boxes;
  for (std::int64_t i = 0; i < count; ++i) {
    if (i % 3 == 0) {
      const double side = power(mix.least_side, mix.most_side);
      Values& box = originals.emplace_back(Values{
          random.uniform(0, mix.extent), random.uniform(0, mix.extent), side,
          side / power(0, mix.most_aspect), rotated && mix.turned ? random.uniform(-4, 4) : 0});
      if (random.below(2) == 0) std::swap(box[2], box[3]);
    }
    Values box = originals[i % 3 == 0 ? i / 3 : random.below(i / 3 + 1)];
    const double change = i % 3 == 0 ? 0 : power(-2, .3);
    const double along = box[2] * random.uniform(-change, change);
    const double across = box[3] * random.uniform(-change, change);
    box[0] += along * std::cos(box[4]) - across * std::sin(box[4]);
    box[1] += along * std::sin(box[4]) + across * std::cos(box[4]);
    const double growth = power(-change / 2, change / 2);
    for (const int side : {2, 3}) box[side] *= growth * power(-change / 8, change / 8);
    if (rotated && mix.turned) box[4] += random.uniform(-change, change) / 8;
    box.resize(rotated ? 5 : 4);
    boxes.push_back(box);
  }
  return array_of(boxes);
}

void check_pruning(OverlapMeasure measure, bool rotated, NmsMethod method) {
  std::vector<std::string> tunings = {"specialize=0,algorithm=2", gpu_shaped + ",algorithm=3"};
  if (is_exhaustive()) tunings.insert(tunings.end(), {general_tuning, "specialize=0,algorithm=3"});
  const std::int64_t count = is_exhaustive() ? 2400 : 600;
  Random random(static_cast<std::uint64_t>(measure));
  for (const Mix& mix : mixes) {
    // Areas of rotated boxes have an error that is small only beside the larger box.
    if (rotated && measure != OverlapMeasure::probiou && mix.most_aspect > 3) continue;
    const Array boxes = mixed_boxes(random, mix, count, rotated);
    for (const double threshold : {.02, .1, .3, .5, .75, .95}) {
      CAPTURE(measure, rotated, method, mix.name, threshold);
      Array scores = random.array(Type::f32, {1, count});
      Problem problem{{boxes.view(), scores.view()}, {}};
      NmsOptions& options = problem.options;
      options.box_format = rotated ? BoxFormat::rotated : BoxFormat::center;
      options.overlap = measure;
      options.diou_exponent = measure == OverlapMeasure::diou ? pick(random, {1.0, .6, 3.0}) : 1;
      options.iou_threshold = threshold;
      options.method = method;
      options.find_owners = method == NmsMethod::greedy;
      drop_close_calls(problem, scores, rotated ? 4e-3 : 1e-5);

      const reference::NmsResult expected = problem.expected();
      const Values values = scores.values();
      const auto candidates =
          std::count_if(values.begin(), values.end(), [](double score) { return score >= 0; });
      CHECK(candidates > count * 2 / 3);
      if (threshold < .6) CHECK(static_cast<std::int64_t>(expected.detections.size()) < candidates);
      for (const std::string& tuning : tunings) {
        CAPTURE(tuning);
        NmsPlan plan = plan_for(problem, device(tuning));
        run_checked(device(tuning), plan, problem, expected);
      }
    }
  }
}

TEST_CASE("pruning loses no pair under IoU", "[nms]") {
  check_pruning(OverlapMeasure::iou, false, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair under IoS", "[nms]") {
  check_pruning(OverlapMeasure::ios, false, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair under DIoU", "[nms]") {
  check_pruning(OverlapMeasure::diou, false, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair under ProbIoU", "[nms]") {
  check_pruning(OverlapMeasure::probiou, true, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair under ProbIoU in Fast NMS", "[nms]") {
  check_pruning(OverlapMeasure::probiou, true, NmsMethod::fast);
}

TEST_CASE("pruning loses no pair of rotated boxes under IoU", "[nms][slow]") {
  check_pruning(OverlapMeasure::iou, true, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair of rotated boxes under IoS", "[nms][slow]") {
  check_pruning(OverlapMeasure::ios, true, NmsMethod::greedy);
}

TEST_CASE("pruning loses no pair of upright boxes in Fast NMS", "[nms][slow]") {
  check_pruning(GENERATE(OverlapMeasure::iou, OverlapMeasure::ios), false, NmsMethod::fast);
}

}  // namespace
}  // namespace cldet::test
