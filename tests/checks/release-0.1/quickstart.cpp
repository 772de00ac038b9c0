// Multiclass NMS on host arrays: four boxes and two classes in, three detections out.
#include <cldet/cldet.hpp>
#include <iostream>
#include <vector>

int main() try {
  // Three boxes around one object, and one elsewhere, as (x1, y1, x2, y2).
  const std::vector<float> boxes = {10, 10, 50, 50, 12, 11, 52, 49, 9, 12, 49, 52, 70, 20, 95, 60};
  const std::vector<float> scores = {0.9F, 0.8F, 0.6F, 0.1F,   // class 0
                                     0.1F, 0.4F, 0.3F, 0.7F};  // class 1

  const cldet::Device device;
  cldet::NmsOptions options;
  options.iou_threshold = 0.45;
  options.score_threshold = 0.25;
  const cldet::HostNmsInputs inputs{{boxes.data(), cldet::Type::f32, {1, 4, 4}},
                                    {scores.data(), cldet::Type::f32, {1, 2, 4}}};
  const std::vector<cldet::Detection> detections = cldet::nms(device, inputs, options);

  std::cout << detections.size() << " detections on " << device.info().name << '\n';
  for (const cldet::Detection& detection : detections) {
    const auto [x1, y1, x2, y2] = detection.box;
    std::cout << "class " << detection.class_id << ", score " << detection.score << ", box "
              << detection.index << " at (" << x1 << ", " << y1 << ", " << x2 << ", " << y2
              << ")\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
