// NMS from host arrays to host results: through a device, and on the host.
#include "cldet/host.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "cldet/head.hpp"
#include "harness.hpp"
#include "nms/workloads.hpp"

namespace cldet::bench {
namespace {

using support::Array;

/// FP32 boxes and scores, or a YOLOv8 head, which may have been copied to other memory.
struct Frame {
  Array boxes, scores, head;
  NmsOptions options;

  [[nodiscard]] HostNmsInputs inputs(const void* head_memory = nullptr) const {
    if (head.size() == 0) return {boxes.view(), scores.view()};
    return head_inputs(
        {head_memory != nullptr ? head_memory : head.data(), Type::f32, head.shape()},
        HeadLayout::yolov8);
  }
};

Frame hundred_boxes() {
  const DataSet data = constant_density(100);
  return {data.boxes.as(Type::f32), data.scores.as(Type::f32), {}, {}};
}

Frame yolov8_head() {
  const DataSet image = coco_images(1);
  const std::int64_t boxes = image.boxes.shape()[1];
  Frame frame{{}, {}, Array(Type::f32, {1, 4 + image.scores.shape()[1], boxes}), head_options()};
  for (std::int64_t box = 0; box < boxes; ++box) {
    for (std::int64_t axis = 0; axis < 2; ++axis) {
      const double low = image.boxes.get(4 * box + axis);
      const double high = image.boxes.get(4 * box + axis + 2);
      frame.head.set(axis * boxes + box, (low + high) / 2);
      frame.head.set((axis + 2) * boxes + box, high - low);
    }
  }
  for (std::int64_t i = 0; i < image.scores.size(); ++i) {
    frame.head.set(4 * boxes + i, image.scores.get(i));
  }
  frame.options.score_threshold = 0.25;
  frame.options.iou_threshold = 0.45;
  frame.options.max_total = 300;
  return frame;
}

/// `solve` returns with the results on the host, so the harness's queue stays empty.
template <class Solve>
Run checked(const Frame& frame, const Solve& solve) {
  const std::vector<Detection> wanted = reference::nms(frame.inputs(), frame.options).detections;
  solve();
  const std::vector<Detection> got = solve().detections;
  expect(std::equal(got.begin(), got.end(), wanted.begin(), wanted.end(),
                    [](const Detection& a, const Detection& b) {
                      return a.index == b.index && a.class_id == b.class_id && a.score == b.score &&
                             a.box == b.box;
                    }),
         "the reference has other detections");
  return {[solve](cl_command_queue /*queue*/, const EnqueueOptions& /*options*/) { solve(); },
          {{"kept", static_cast<double>(wanted.size())}}};
}

void add_frame(const std::string& name, Frame (*make)()) {
  add(name, [make](support::Queue& /*queue*/) {
    const auto frame = std::make_shared<Frame>(make());
    const auto plan = std::make_shared<HostNmsPlan>(device(), frame->inputs(), frame->options);
    return checked(*frame, [frame, plan, inputs = frame->inputs()] { return plan->run(inputs); });
  });
  add("no-device/" + name, [make](support::Queue& /*queue*/) {
    const auto frame = std::make_shared<Frame>(make());
    return checked(*frame, [frame] { return nms_on_host(frame->inputs(), frame->options); });
  });
  add("no-plan/" + name, [make](support::Queue& /*queue*/) {
    const auto frame = std::make_shared<Frame>(make());
    return checked(
        *frame, [frame] { return HostNmsResult{nms(device(), frame->inputs(), frame->options)}; });
  });
}

const Suite suite([] {
  add_frame("host-100", hundred_boxes);
  add_frame("host-head", yolov8_head);
  add("pinned/host-head", [](support::Queue& /*queue*/) {
    const auto frame = std::make_shared<Frame>(yolov8_head());
    const auto plan = std::make_shared<HostNmsPlan>(device(), frame->inputs(), frame->options);
    const std::size_t bytes = frame->head.bytes().size();
    std::memcpy(plan->pinned_input(bytes), frame->head.data(), bytes);
    return checked(*frame, [=] { return plan->run(frame->inputs(plan->pinned_input(bytes))); });
  });
});

}  // namespace
}  // namespace cldet::bench
