// The tail of Faster R-CNN: NMS on proposals, each pyramid level apart, then on a box per class.
// The proposals and their number go from the first to the second without leaving the device.
#include <CL/opencl.hpp>
#include <cldet/cldet.hpp>
#include <iostream>
#include <vector>

int main() try {
  using cldet::Type;
  using Floats = std::vector<float>;
  using Ints = std::vector<cl_int>;
  constexpr std::int64_t regions = 4;
  constexpr std::int64_t slots = 5;

  const cldet::Device device;
  const cl::Context context(device.context(), true);
  const cl::CommandQueue queue(context, cl::Device(device.info().id, true));
  std::vector<cl::Buffer> buffers;
  const auto tensor = [&](Type type, const cldet::Dims& shape, auto values) {
    buffers.emplace_back(context, CL_MEM_COPY_HOST_PTR, values.size() * 4, values.data());
    return cldet::Tensor(buffers.back()(), type, shape);
  };

  // Anchors 0 to 2 cover one object. Anchor 1 falls to anchor 0, but 2 is of another level.
  // Anchor 3 moves right by half its width, and is clipped to the image.
  cldet::NmsInputs rpn{tensor(Type::f32, {1, 4, 4},
                              Floats{0, 0, 0, 0, 0, 0, 0, 0,  //
                                     0, 0, 0, 0, 0.5, 0, 0, 0}),
                       tensor(Type::f32, {1, 4}, Floats{4, 3, 2, 1})};
  rpn.anchors = tensor(Type::f32, {4, 4},
                       Floats{20, 20, 60, 60, 22, 20, 62, 60,  //
                              20, 22, 60, 62, 150, 40, 190, 80});
  rpn.classes = tensor(Type::i32, {1, 4}, Ints{0, 0, 1, 1});
  rpn.image_sizes = tensor(Type::f32, {1, 2}, Floats{200, 100});
  cldet::NmsOptions options;
  options.box_format = cldet::BoxFormat::center;
  options.anchor_coding.max_log_scale = 4.135F;
  options.iou_threshold = 0.7;
  options.max_total = regions;
  cldet::NmsOutputs proposals;
  proposals.count = tensor(Type::i32, {1}, Ints(1));
  proposals.boxes = tensor(Type::f32, {1, regions, 4}, Floats(regions * 4));
  cldet::NmsPlan propose(device, rpn, options);

  // What the box head would make of each proposal, for the background and two classes. The last
  // proposal is padding, so its high score must not count.
  const cldet::Tensor scores = tensor(Type::f32, {1, regions, 3},
                                      Floats{0.08F, 0.9F, 0.02F, 0.2F, 0.78F, 0.02F,  //
                                             0.38F, 0.02F, 0.6F, 0, 1, 0});
  Floats deltas(regions * 3 * 4);
  deltas[(2 * 3 + 2) * 4 + 1] = 2.5;  // Class 2 moves proposal 2 down by a quarter of its height.
  cldet::NmsInputs head{tensor(Type::f32, {1, regions, 3, 4}, deltas), scores.transpose(1, 2)};
  head.anchors = proposals.boxes;
  head.valid_boxes = proposals.count;
  head.image_sizes = rpn.image_sizes;
  options.anchor_coding.variances = {0.1F, 0.1F, 0.2F, 0.2F};
  options.background_class = 0;
  options.iou_threshold = 0.5;
  options.score_threshold = 0.05;
  options.max_total = slots;
  cldet::NmsOutputs detections;
  detections.count = tensor(Type::i32, {1}, Ints(1));
  detections.classes = tensor(Type::i32, {1, slots}, Ints(slots));
  detections.boxes = tensor(Type::f32, {1, slots, 4}, Floats(slots * 4));
  cldet::NmsPlan detect(device, head, options);

  propose.enqueue(queue(), rpn, proposals);
  // RoIAlign and the box head would be enqueued here.
  detect.enqueue(queue(), head, detections);

  const auto read = [&](const cldet::Tensor& from, auto values) {
    queue.enqueueReadBuffer(cl::Buffer(from.data, true), CL_TRUE, 0, values.size() * 4,
                            values.data());
    return values;
  };
  const std::size_t count = read(*detections.count, Ints(1))[0];
  const Ints classes = read(*detections.classes, Ints(count));
  const Floats boxes = read(*detections.boxes, Floats(count * 4));
  for (std::size_t i = 0; i < count; ++i) {
    std::cout << "class " << classes[i] << " at (" << boxes[4 * i] << ", " << boxes[4 * i + 1]
              << ", " << boxes[4 * i + 2] << ", " << boxes[4 * i + 3] << ")\n";
  }
  return classes == Ints{1, 2} && boxes == Floats{20, 20, 60, 60, 170, 50, 200, 90} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
