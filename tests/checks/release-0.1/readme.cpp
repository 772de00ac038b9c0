#include <cldet/cldet.hpp>
#include <iostream>

int main() {
  const float boxes[] = {10, 10, 50, 50, 12, 11, 52, 49, 70, 20, 95, 60};  // [1,3,4]
  const float scores[] = {0.9F, 0.8F, 0.7F};                               // [1,1,3]

  const cldet::Device device;
  cldet::NmsOptions options;
  options.iou_threshold = 0.45;
  const cldet::HostNmsInputs inputs{{boxes, cldet::Type::f32, {1, 3, 4}},
                                    {scores, cldet::Type::f32, {1, 1, 3}}};
  for (const cldet::Detection& found : cldet::nms(device, inputs, options)) {
    std::cout << "box " << found.index << ", score " << found.score << '\n';  // Boxes 0 and 2.
  }
}
