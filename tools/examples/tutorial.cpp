// The tutorial's program: DETR's outputs for a photo, on the caller's own queue, to boxes on it.
#include <CL/opencl.hpp>
#include <array>
#include <cldet/cldet.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <vector>

namespace {

using cldet::Type;
using Box = std::array<float, 4>;

/// Stands in for the network. The header of these .npy files takes 128 bytes.
std::vector<float> saved_output(const std::filesystem::path& path) {
  std::vector<float> values((std::filesystem::file_size(path) - 128) / sizeof(float));
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.seekg(128).read(reinterpret_cast<char*>(values.data()),
                       static_cast<std::streamsize>(values.size() * sizeof(float)));
  return values;
}

/// Writes detections.svg, beside a copy of the photo that it shows.
void draw(const std::filesystem::path& photo, const std::vector<Box>& boxes,
          const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  copy_file(photo, folder / "photo.jpg", std::filesystem::copy_options::overwrite_existing);
  std::ofstream picture(folder / "detections.svg");
  picture.exceptions(std::ios::failbit | std::ios::badbit);
  picture << "<svg xmlns='http://www.w3.org/2000/svg' width='600' height='400'>\n"
          << "<image href='photo.jpg'/>\n";
  for (const auto& [x1, y1, x2, y2] : boxes) {
    picture << "<path d='M" << x1 << ' ' << y1 << 'H' << x2 << 'V' << y2 << 'H' << x1
            << "Z' fill='none' stroke='cyan' stroke-width='3'/>\n";
  }
  picture << "</svg>" << std::flush;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: cldet_tutorial DATA_FOLDER OUTPUT_FOLDER");
  const std::filesystem::path data = argv[1];

  const cl::Device gpu(cldet::Device().info().id, true);
  const cl::Context context(gpu);
  const cl::CommandQueue queue(context, gpu);
  const auto upload = [&](auto values) {
    return cl::Buffer(queue, values.begin(), values.end(), true);
  };
  const cl::Buffer raw_boxes = upload(saved_output(data / "detr_boxes.npy"));
  const cl::Buffer logits = upload(saved_output(data / "detr_logits.npy"));

  const cldet::HeadLayout detr = cldet::HeadLayout::detr;
  cldet::Head head{cldet::model_of(detr)};
  head.model.input_size = {1200, 800};
  head.tensors = {{{raw_boxes(), Type::f32, {1, 100, 4}}, cldet::HeadPart::boxes},
                  {{logits(), Type::f32, {1, 100, 92}}, cldet::HeadPart::scores}};
  const cl::Buffer letterbox =
      upload(cldet::letterbox_of({600, 400}, head.model.input_size, cldet::fit_of(detr)));
  cldet::NmsInputs inputs;
  inputs.head = head;
  inputs.letterbox = {letterbox(), Type::f32, {1, 6}};

  constexpr std::int64_t slots = 20;
  cldet::NmsOptions options = cldet::head_options(detr);
  options.score_threshold = 0.5;
  options.max_total = slots;
  cldet::NmsPlan plan(cldet::Device(context(), gpu()), inputs, options);

  const cl::Buffer count(context, CL_MEM_READ_WRITE, sizeof(cl_int));
  const cl::Buffer classes(context, CL_MEM_READ_WRITE, slots * sizeof(cl_int));
  const cl::Buffer boxes(context, CL_MEM_READ_WRITE, slots * sizeof(Box));
  cldet::NmsOutputs outputs;
  outputs.count = {count(), Type::i32, {1}};
  outputs.classes = {classes(), Type::i32, {1, slots}};
  outputs.boxes = {boxes(), Type::f32, {1, slots, 4}};

  plan.enqueue(queue(), inputs, outputs);

  cl_int found = 0;
  std::vector<cl_int> ids(slots);
  std::vector<Box> corners(slots);
  queue.enqueueReadBuffer(count, CL_FALSE, 0, sizeof found, &found);
  queue.enqueueReadBuffer(classes, CL_FALSE, 0, slots * sizeof(cl_int), ids.data());
  queue.enqueueReadBuffer(boxes, CL_TRUE, 0, slots * sizeof(Box), corners.data());
  corners.resize(found);

  draw(data / "coffee.jpg", corners, argv[2]);
  for (cl_int i = 0; i < found; ++i) {
    std::cout << "class " << ids[i] << " at";
    for (const float value : corners[i]) std::cout << ' ' << static_cast<int>(value);
    std::cout << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
