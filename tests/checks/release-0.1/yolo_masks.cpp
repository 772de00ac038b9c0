// From a YOLO segmentation head to instance masks, on the caller's own context and queue.
// Events order the work, and the host waits once, at the very end.
#include <CL/opencl.hpp>
#include <algorithm>
#include <array>
#include <cldet/cldet.hpp>
#include <cldet/masks.hpp>
#include <iostream>
#include <vector>

namespace {

using cldet::Type;

constexpr std::int64_t anchors = 8400;
constexpr std::int64_t classes = 80;
constexpr std::int64_t extras = 32;  // Mask coefficients.
constexpr std::int64_t channels = 4 + classes + extras;
constexpr std::int64_t side = 160;
constexpr std::int64_t pixels = side * side;
constexpr std::int64_t slots = 10;

/// Stands in for a network that sees two objects, the first of them twice.
struct NetworkOutput {
  NetworkOutput() {
    // Prototype 0 is positive everywhere, and prototype 1 on the top 40 rows.
    std::fill_n(prototypes.begin(), pixels + 40 * side, 1.0F);
    plant(100, {160, 160, 160, 160}, 0, 0.9F, 1);
    plant(101, {164, 160, 160, 160}, 0, 0.8F, 1);
    plant(5000, {480, 400, 80, 200}, 17, 0.7F, 0);
  }

  void plant(int anchor, std::array<float, 4> box, int class_id, float score, int prototype) {
    for (int i = 0; i < 4; ++i) head[i * anchors + anchor] = box[i];
    head[(4 + class_id) * anchors + anchor] = score;
    head[(4 + classes + prototype) * anchors + anchor] = 3;
  }

  std::vector<float> head = std::vector<float>(channels * anchors);
  std::vector<float> prototypes = std::vector<float>(extras * pixels);
};

}  // namespace

int main() try {
  // What an application already has.
  const cl::Device gpu(cldet::Device().info().id, true);
  const cl::Context context(gpu);
  const cl::CommandQueue queue(context, gpu);
  const auto buffer = [&](std::size_t bytes) {
    return cl::Buffer(context, CL_MEM_READ_WRITE, bytes);
  };
  const cl::Buffer head = buffer(channels * anchors * 4);
  const cl::Buffer prototypes = buffer(extras * pixels * 4);

  // Once: describe the tensors, and plan.
  const cldet::Device device(context(), gpu());
  const cldet::Tensor head_view(head(), Type::f32, {1, channels, anchors});
  const cldet::NmsInputs inputs = head_inputs(head_view, cldet::HeadLayout::yolov8, extras);
  cldet::NmsOptions options = cldet::head_options();
  options.iou_threshold = 0.45;
  options.score_threshold = 0.25;
  options.max_total = slots;
  cldet::NmsPlan nms(device, inputs, options);

  const cl::Buffer count = buffer(4);
  const cl::Buffer indices = buffer(slots * 4);
  const cl::Buffer boxes = buffer(slots * 4 * 4);
  const cl::Buffer masks = buffer(slots * pixels);
  cldet::NmsOutputs kept;
  kept.count = {count(), Type::i32, {1}};
  kept.indices = {indices(), Type::i32, {1, slots}};
  kept.boxes = {boxes(), Type::f32, {1, slots, 4}};
  const cldet::MaskInputs mask_inputs{{prototypes(), Type::f32, {1, extras, side, side}},
                                      head_view.slice(1, 4 + classes, extras).transpose(1, 2),
                                      *kept.indices,
                                      *kept.boxes,
                                      kept.count};
  cldet::MaskPlan assemble(device, mask_inputs);

  // For each frame: nothing here blocks.
  const NetworkOutput frame;
  cl::Event head_ready;
  cl::Event prototypes_ready;
  queue.enqueueWriteBuffer(head, CL_FALSE, 0, frame.head.size() * 4, frame.head.data(), nullptr,
                           &head_ready);
  queue.enqueueWriteBuffer(prototypes, CL_FALSE, 0, frame.prototypes.size() * 4,
                           frame.prototypes.data(), nullptr, &prototypes_ready);
  cl::Event detected;
  std::vector<cl::Event> masked(1);
  nms.enqueue(queue(), inputs, kept, {{head_ready()}, &detected()});
  assemble.enqueue(queue(), mask_inputs, {masks(), Type::u8, {1, slots, side, side}},
                   {{detected(), prototypes_ready()}, &masked[0]()});

  cl_int found = 0;
  std::vector<cl_uchar> bitmaps(slots * pixels);
  cl::Event found_read;
  cl::Event bitmaps_read;
  queue.enqueueReadBuffer(count, CL_FALSE, 0, sizeof found, &found, &masked, &found_read);
  queue.enqueueReadBuffer(masks, CL_FALSE, 0, bitmaps.size(), bitmaps.data(), &masked,
                          &bitmaps_read);
  cl::Event::waitForEvents({found_read, bitmaps_read});

  std::vector<std::int64_t> areas;
  for (int slot = 0; slot < found; ++slot) {
    const auto first = bitmaps.begin() + slot * pixels;
    areas.push_back(std::count(first, first + pixels, 1));
    std::cout << "mask " << slot << " covers " << areas.back() << " pixels\n";
  }
  // The top half of a box of 40 x 40 mask pixels, and all of one of 20 x 50.
  return areas == std::vector<std::int64_t>{800, 1000} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
