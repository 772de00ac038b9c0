// Devices differ in the last bits of exp, sin and division. These keep that from deciding a test.
#pragma once

#include <functional>

#include "nms/problem.hpp"

namespace cldet::test {

/// Whether its decisions are clear wherever they are not exact: detections and owners stand if the
/// overlap threshold and sigma move a little, and no two computed scores nearly tie. Where the
/// device does not round division and roots correctly, also whether their errors stay small.
bool has_margin(const Problem& problem);

/// The first such problem that `draw` gives.
Problem draw_with_margin(const std::function<Problem()>& draw);

/// For one image of one class, whose scores are `scores`: gives NaN to each box whose fate changes
/// if the overlap threshold moves by `margin`, until none is left.
void drop_close_calls(const Problem& problem, Array& scores, double margin);

}  // namespace cldet::test
