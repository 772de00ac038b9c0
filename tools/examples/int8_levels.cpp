// A YOLOv8 head as NPU tool chains cut it, six int8 tensors, to boxes in the photo's pixels: one
// plan, on the caller's own context and queue.
#include <CL/opencl.hpp>
#include <array>
#include <cldet/cldet.hpp>
#include <cmath>
#include <iostream>
#include <vector>

namespace {

using cldet::HeadPart;
using cldet::Type;

constexpr std::int32_t side = 256;
constexpr std::int64_t bins = 16;
constexpr std::int64_t classes = 80;
constexpr std::int64_t slots = 10;

/// Stands in for one [1,H,W,channels] output. At stride 16, the cell in column 5 and row 8 sees an
/// object of class 17 that reaches 2 cells to each side.
std::vector<std::int8_t> network_output(HeadPart part, std::int32_t stride, std::int64_t channels) {
  const std::int64_t cells = side / stride;
  std::vector<std::int8_t> values(cells * cells * channels, -128);
  if (stride != 16) return values;
  const std::int64_t cell = (8 * cells + 5) * channels;
  if (part == HeadPart::scores) {
    values[cell + 17] = 40;
  } else {
    for (int edge = 0; edge < 4; ++edge) values[cell + edge * bins + 2] = 127;
  }
  return values;
}

}  // namespace

int main() try {
  // What an application already has.
  const cl::Device gpu(cldet::Device().info().id, true);
  const cl::Context context(gpu);
  const cl::CommandQueue queue(context, gpu);
  std::vector<cl::Buffer> buffers;
  const auto buffer_of = [&](auto values) {
    return buffers.emplace_back(queue, values.begin(), values.end(), false)();
  };

  // Once: describe the tensors, and plan.
  cldet::Head head{cldet::model_of(cldet::HeadLayout::yolov8_levels)};
  head.model.input_size = {side, side};
  head.model.channels_last = true;
  for (const std::int32_t stride : head.model.strides) {
    const auto add = [&](HeadPart part, std::int64_t channels, cldet::Quantization quantization) {
      const cldet::Tensor level(buffer_of(network_output(part, stride, channels)), Type::i8,
                                {1, side / stride, side / stride, channels});
      head.tensors.push_back({level, part, quantization});
    };
    add(HeadPart::boxes, 4 * bins, {0.2F, 11});
    add(HeadPart::scores, classes, {0.1F, 20});
  }
  cldet::NmsInputs inputs;
  inputs.head = head;
  const auto letterbox = cldet::letterbox_of({1024, 768}, {side, side}, cldet::Fit::centered);
  inputs.letterbox = {buffer_of(letterbox), Type::f32, {1, 6}};

  cldet::NmsOptions options = cldet::head_options(cldet::HeadLayout::yolov8_levels);
  options.iou_threshold = 0.45;
  options.score_threshold = 0.25;
  options.max_total = slots;
  cldet::NmsPlan plan(cldet::Device(context(), gpu()), inputs, options);

  const cl::Buffer count(context, CL_MEM_READ_WRITE, 4);
  const cl::Buffer ids(context, CL_MEM_READ_WRITE, slots * 4);
  const cl::Buffer boxes(context, CL_MEM_READ_WRITE, slots * 4 * 4);
  cldet::NmsOutputs outputs;
  outputs.count = {count(), Type::i32, {1}};
  outputs.classes = {ids(), Type::i32, {1, slots}};
  outputs.boxes = {boxes(), Type::f32, {1, slots, 4}};

  // For each frame, after the network's kernels.
  plan.enqueue(queue(), inputs, outputs);

  cl_int found = 0;
  cl_int class_id = 0;
  std::array<float, 4> box{};
  queue.enqueueReadBuffer(count, CL_FALSE, 0, sizeof found, &found);
  queue.enqueueReadBuffer(ids, CL_FALSE, 0, sizeof class_id, &class_id);
  queue.enqueueReadBuffer(boxes, CL_TRUE, 0, sizeof box, box.data());
  std::cout << found << " found: class " << class_id << " at (" << box[0] << ", " << box[1] << ", "
            << box[2] << ", " << box[3] << ")\n";

  // (56, 104, 120, 168) in the input, below a band of 32 pixels and at a quarter of the size.
  const std::array<float, 4> expected = {224, 288, 480, 544};
  bool right = found == 1 && class_id == 17;
  for (int i = 0; i < 4; ++i) right = right && std::abs(box[i] - expected[i]) < 0.01F;
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
