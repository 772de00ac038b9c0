// Distance IoU: the IoU, less a penalty for the distance between the centres.
#include "reference/nms_overlap.hpp"

namespace cldet::reference {

Overlap diou(const Shape& a, const Shape& b, float pixel, float exponent) {
  const float plain = iou(a, b, pixel).value();
  if (!(plain > 0)) return {};

  float distance_squared = 0;
  float diagonal_squared = 0;
  for (int low = 0, high = 2; low < 2; ++low, ++high) {
    const float apart =
        (a.values[low] + a.values[high]) * 0.5F - (b.values[low] + b.values[high]) * 0.5F;
    const float side =
        std::max(a.values[high], b.values[high]) - std::min(a.values[low], b.values[low]);
    distance_squared += apart * apart;
    diagonal_squared += side * side;
  }
  if (diagonal_squared == 0) return {plain, 1};
  const float ratio = distance_squared / diagonal_squared;
  const float value = plain - (exponent == 1 ? ratio : std::pow(ratio, exponent));
  return value > 0 ? Overlap{value, 1} : Overlap{};
}

}  // namespace cldet::reference
