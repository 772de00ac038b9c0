#include <future>

#include "harness/test.hpp"
#include "support/queue.hpp"

namespace cldet::test {
namespace {

constexpr std::int64_t grid_boxes = 84;  // Of an input of 64 x 64.

/// A pose head with one class and one keypoint: two guesses at one object, and one at another.
std::vector<float> pose_head() {
  const std::array<std::array<float, 8>, 3> guesses = {{{20, 30, 10, 8, 0.75F, 21, 31, 1},
                                                        {21, 30, 10, 8, 0.5F, 9, 9, 1},
                                                        {50, 40, 4, 4, 0.3F, 50, 40, 0}}};
  std::vector<float> head(8 * grid_boxes);
  for (std::size_t box = 0; box < guesses.size(); ++box) {
    for (std::size_t i = 0; i < 8; ++i) head[i * grid_boxes + box] = guesses[box][i];
  }
  return head;
}

void check_in_photo(const std::vector<Detections>& images) {
  REQUIRE(images.size() == 1);
  const Detections& found = images[0];
  REQUIRE(found.size() == 2);
  CHECK(found[0].box == std::array<float, 4>{30, 20, 50, 36});
  CHECK(found[1].index == 2);
  REQUIRE(found.keypoints->shape() == Dims{2, 1, 3});
  CHECK(found.keypoints->data<float>()[1] == 30);
}

TEST_CASE("a detector takes host arrays and device buffers, from any thread", "[host][quick]") {
  const Detector detector("yolov8-pose", {{"keypoint_count", 1}});
  const std::vector<float> values = pose_head();
  const HostTensor head(values.data(), Type::f32, {1, 8, grid_boxes});
  auto other = std::async(std::launch::async, [&] { return detector({head}, {128, 64}); });
  check_in_photo(detector({{"output0", head}}, {128, 64}));
  check_in_photo(other.get());

  Photos own_fit;
  own_fit.letterboxes = {letterbox_of({128, 64}, {64, 64}, Fit::centered)};
  check_in_photo(detector({head}, own_fit));

  support::Queue queue(device());
  const Tensor buffer = queue.upload(head);
  for (int frame = 0; frame < 2; ++frame)
    check_in_photo(detector(queue.get(), {buffer}, {128, 64}));
}

TEST_CASE("masks outlive a device's buffers, and go through selections and merges", "[host]") {
  const Detector detector("yolov8-seg", {{"input_size", 8}, {"extra_channels", 1}});
  const std::vector<float> head{4, 4, 6, 6, 0.5F, 1}, planes{3, -1, 3, -1};
  const HostTensor prototypes(planes.data(), Type::f32, {1, 1, 2, 2});
  support::Queue queue(device());
  const Tensor buffer = queue.upload(prototypes);
  const Tensor rows = queue.upload(HostTensor(head.data(), Type::f32, {1, 6, 1}));
  const Detections found = detector(queue.get(), {rows, buffer}).at(0);
  queue.fill(buffer.data, 0);
  CHECK(found.masks->area(0) == 24);
  CHECK(found.masks->polygons(0) == std::vector<Outline>{{{1, 1}, {1, 6}, {4, 6}, {4, 1}}});
  CHECK(select(found, {0, 0}).masks->frames(true).shape() == Dims{2, 8, 1});
  CHECK(to_coco(found, 7, {3}) ==
        R"([{"image_id": 7, "category_id": 3, "score": 0.5, "bbox": [1, 1, 6, 6], )"
        R"("segmentation": {"size": [8, 8], "counts": "96200000g0"}}])");

  const Detections merged = merge({{found, {0, 0}}, {found, {2, 0}}});
  REQUIRE(merged.size() == 1);
  CHECK(merged[0].box == std::array<float, 4>{1, 1, 9, 7});
  CHECK(merged.masks->frame() == Masks::Size{10, 8});
  CHECK(merged.masks->area(0) == 36);

  const Masks again = masks_for_boxes(prototypes, {&head[5], Type::f32, {1, 1}},
                                      {found[0].box.data(), Type::f32, {1, 4}}, {});
  CHECK(again.rle(0) == found.masks->rle(0));
  const std::uint8_t stored = 130;
  const auto from_integers = [&](Quantization quantization) {
    MaskOptions options;
    options.coefficient_quantization = quantization;
    return masks_for_boxes(prototypes, {&stored, Type::u8, {1, 1}},
                           {found[0].box.data(), Type::f32, {1, 4}}, {}, options);
  };
  CHECK(from_integers({0.5F, 128}).rle(0) == again.rle(0));
  CHECK_THAT(error_of([&] { from_integers({}); }), mentions("coefficient_quantization"));
  CHECK_THAT(error_of([&] { Masks({4, 8}, again.crops()); }), mentions("inside the frame"));
}

TEST_CASE("a detector is set up from an export's metadata", "[host][quick]") {
  const std::map<std::string, std::string> metadata = {
      {"task", "pose"}, {"imgsz", "[64, 64]"}, {"kpt_shape", "[1, 3]"}, {"names", "{0: 'hand'}"}};
  const std::vector<float> values = pose_head();
  const HostTensor head(values.data(), Type::f32, {1, 8, grid_boxes});
  const std::vector<Detections> images = Detector::from_metadata(metadata)({head}, {128, 64});
  check_in_photo(images);
  CHECK(*images[0].class_names == std::vector<std::string>{"hand"});
  CHECK(Detector::from_metadata(metadata, {{"max_total", 1}})({head})[0].size() == 1);
  CHECK_THAT(error_of([] { Detector::from_metadata({}); }),
             mentions("metadata: expected the 'task'"));
}

TEST_CASE("a detector's options are checked when it is made", "[host][quick]") {
  const auto refusal = [](const std::vector<Option>& options) {
    return error_of([&] { Detector("yolov8", options); });
  };
  CHECK_THAT(refusal({{"iou", 0.5}}), mentions("did you mean 'iou_threshold'"));
  CHECK_THAT(refusal({{"max_total", -1}}), mentions("max_total: expected at least 0"));
  CHECK_THAT(refusal({{"input_size", {640, 384, 3}}}), mentions("input_size: expected 2 numbers"));
  CHECK_THAT(refusal({{"soft_sigma", 0.3}}), mentions("only with the method soft_gaussian"));
  CHECK_NOTHROW(Detector("", {{"method", "fast"},
                              {"max_total", 0},
                              {"quantization", {0.5, 3}},
                              {"score_threshold", std::nullopt}}));
}

}  // namespace
}  // namespace cldet::test
