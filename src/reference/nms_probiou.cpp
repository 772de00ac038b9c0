// ProbIoU: one minus the Hellinger distance between Gaussians that stand for the boxes.
#include "reference/nms_overlap.hpp"

namespace cldet::reference {
namespace {

constexpr float epsilon = 1e-7F;

struct Covariance {
  float xx, yy, xy;

  [[nodiscard]] float determinant() const { return xx * yy - xy * xy; }
  [[nodiscard]] float spread() const { return std::sqrt(std::max(determinant(), 0.0F)); }
};

/// That of points spread evenly over the box.
Covariance covariance_of(const Shape& box) {
  const float along = box.values[2] * box.values[2] / 12;
  const float across = box.values[3] * box.values[3] / 12;
  const float cosine = std::cos(box.angle);
  const float sine = std::sin(box.angle);
  return {along * (cosine * cosine) + across * (sine * sine),
          along * (sine * sine) + across * (cosine * cosine), (along - across) * cosine * sine};
}

}  // namespace

Overlap probiou(const Shape& a, const Shape& b) {
  if (a.empty || b.empty) return {};
  const Covariance first = covariance_of(a);
  const Covariance second = covariance_of(b);
  const Covariance sum{first.xx + second.xx, first.yy + second.yy, first.xy + second.xy};
  const float determinant = sum.determinant();
  const float dx = a.values[0] - b.values[0];
  const float dy = a.values[1] - b.values[1];

  const float by_position =
      (sum.xx * (dy * dy) + sum.yy * (dx * dx)) / (4 * (determinant + epsilon)) -
      sum.xy * dx * dy / (2 * (determinant + epsilon));
  const float own = first.spread() * second.spread();
  const float by_shape = std::log(determinant / (4 * own + epsilon) + epsilon) / 2;
  const float bhattacharyya = std::clamp(by_position + by_shape, epsilon, 100.0F);
  const float value = 1 - std::sqrt(1 - std::exp(-bhattacharyya) + epsilon);
  return value > 0 ? Overlap{value, 1} : Overlap{};
}

}  // namespace cldet::reference
