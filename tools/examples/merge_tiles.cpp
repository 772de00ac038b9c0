// From the heads of a large photo's tiles to one list of detections, as SAHI does it. One plan
// finds each tile's detections, and a second merges them where they lie: nothing is read back.
#include <CL/opencl.hpp>
#include <array>
#include <cldet/cldet.hpp>
#include <iostream>
#include <vector>

namespace {

using cldet::Type;

constexpr std::int64_t tiles = 2;
constexpr std::int64_t anchors = 8400;
constexpr std::int64_t channels = 4 + 80;
constexpr std::int64_t slots = 100;

/// Stands in for a YOLOv8 network on two tiles of 640 pixels, the second from x = 512 on.
std::vector<float> network_output() {
  std::vector<float> head(tiles * channels * anchors);
  const auto plant = [&](int tile, int anchor, std::array<float, 4> centre_box, float score) {
    float* column = &head[tile * channels * anchors + anchor];
    for (int i = 0; i < 4; ++i) column[i * anchors] = centre_box[i];
    column[4 * anchors] = score;
  };
  plant(0, 10, {570, 120, 140, 40}, 0.9F);  // An object from x = 500 to 700, cut off at the right,
  plant(0, 11, {571, 120, 138, 40}, 0.6F);  // seen twice,
  plant(1, 20, {94, 120, 188, 40}, 0.8F);   // and cut off at the left.
  plant(1, 30, {400, 400, 50, 50}, 0.7F);   // Another.
  return head;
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
  const auto output = [&](Type type, const cldet::Dims& shape) {
    std::size_t bytes = size_of(type);
    for (const std::int64_t size : shape) bytes *= size;
    return cldet::Tensor(buffers.emplace_back(context, CL_MEM_READ_WRITE, bytes)(), type, shape);
  };
  const cldet::Device device(context(), gpu());

  // Once: a plan for the tiles, as a batch of images.
  const cldet::Tensor head(buffer_of(network_output()), Type::f32, {tiles, channels, anchors});
  const cldet::NmsInputs heads = head_inputs(head, cldet::HeadLayout::yolov8);
  cldet::NmsOptions options = cldet::head_options();
  options.score_threshold = 0.25;
  options.max_total = slots;
  cldet::NmsPlan detect(device, heads, options);
  cldet::NmsOutputs in_tiles;
  in_tiles.count = output(Type::i32, {tiles});
  in_tiles.classes = output(Type::i32, {tiles, slots});
  in_tiles.scores = output(Type::f32, {tiles, slots});
  in_tiles.boxes = output(Type::f32, {tiles, slots, 4});

  // And one whose inputs are those outputs. The counts keep the padding out.
  cldet::NmsInputs pieces{*in_tiles.boxes, *in_tiles.scores, in_tiles.classes, in_tiles.count};
  const std::array<float, tiles* 4> origins_and_scales = {0, 0, 1, 1, 512, 0, 1, 1};
  pieces.tiles = {buffer_of(origins_and_scales), Type::f32, {tiles, 4}};
  cldet::NmsPlan merge(device, pieces, cldet::peer_options(cldet::Peer::sahi));
  cldet::NmsOutputs in_photo;
  in_photo.count = output(Type::i32, {1});
  in_photo.boxes = output(Type::f32, {1, merge.slots(), 4});

  // For each photo.
  detect.enqueue(queue(), heads, in_tiles);
  merge.enqueue(queue(), pieces, in_photo);

  cl_int found = 0;
  std::vector<std::array<float, 4>> boxes(merge.slots());
  queue.enqueueReadBuffer(cl::Buffer(in_photo.count->data, true), CL_FALSE, 0, sizeof found,
                          &found);
  queue.enqueueReadBuffer(cl::Buffer(in_photo.boxes->data, true), CL_TRUE, 0,
                          boxes.size() * sizeof boxes[0], boxes.data());
  boxes.resize(found);
  for (const auto& [x1, y1, x2, y2] : boxes) {
    std::cout << '(' << x1 << ", " << y1 << ", " << x2 << ", " << y2 << ")\n";
  }
  return boxes == decltype(boxes){{500, 100, 700, 140}, {887, 375, 937, 425}} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
