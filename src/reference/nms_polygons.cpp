// The intersection of rotated boxes.
#include <cmath>
#include <complex>
#include <vector>

#include "reference/nms_overlap.hpp"

namespace cldet::reference {
namespace {

using Point = std::complex<double>;
using Polygon = std::vector<Point>;

double cross(Point a, Point b) {
  return a.real() * b.imag() - a.imag() * b.real();
}

Point centre_of(const Shape& box) {
  return {box.values[0], box.values[1]};
}

/// From the centre to a corner, before the rotation.
Point half_size_of(const Shape& box) {
  return {box.values[2] / 2.0, box.values[3] / 2.0};
}

/// Counter-clockwise, relative to `origin`.
Polygon corners_of(const Shape& box, Point origin) {
  const double angle = box.angle;
  const Point turn(std::cos(angle), std::sin(angle));
  const Point half = half_size_of(box);
  Polygon corners = {half, -std::conj(half), -half, std::conj(half)};
  for (Point& corner : corners) corner = corner * turn + (centre_of(box) - origin);
  return corners;
}

/// The part of a convex polygon to the left of the line through `from` and `to`.
Polygon left_of(const Polygon& polygon, Point from, Point to) {
  Polygon part;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point here = polygon[i];
    const Point next = polygon[(i + 1) % polygon.size()];
    const double here_side = cross(to - from, here - from);
    const double next_side = cross(to - from, next - from);
    if (here_side >= 0) part.push_back(here);
    if ((here_side >= 0) != (next_side >= 0)) {
      part.push_back(here + (next - here) * (here_side / (here_side - next_side)));
    }
  }
  return part;
}

double area_of(const Polygon& polygon) {
  double twice = 0;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    twice += cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return twice / 2;
}

}  // namespace

Overlap rotated_overlap(const Shape& a, const Shape& b, OverlapMeasure measure) {
  const double reach =
      std::sqrt(std::norm(half_size_of(a))) + std::sqrt(std::norm(half_size_of(b)));
  const bool within_reach = std::norm(centre_of(a) - centre_of(b)) < reach * reach;
  if (a.empty || b.empty || !within_reach) return {};

  const Polygon first = corners_of(a, centre_of(a));
  const Polygon second = corners_of(b, centre_of(a));
  Polygon shared = first;
  for (std::size_t i = 0; i < 4; ++i) shared = left_of(shared, second[i], second[(i + 1) % 4]);
  const double intersection = area_of(shared);
  if (intersection <= 0) return {};
  const double whole = measure == OverlapMeasure::ios
                           ? std::min(area_of(first), area_of(second))
                           : area_of(first) + area_of(second) - intersection;
  return {static_cast<float>(intersection / whole), 1};
}

}  // namespace cldet::reference
