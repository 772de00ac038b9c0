#pragma once

#include <cstdint>

#include "nms/problem.hpp"

namespace cldet::test {

/// What stays fixed while a problem is drawn: mostly what kernels are compiled for, so that many
/// problems share one build.
struct Recipe {
  std::int64_t boxes = 100;
  Type box_type = Type::f32;
  Type score_type = Type::f32;
  bool class_ids = false;
  bool rotated = false;
  bool objectness = false;
  bool logits = false;
  bool anchors = false;
  NmsMethod method = NmsMethod::greedy;
};

/// Draws the batch, the classes, the kinds and layouts of the inputs, the peer and every other
/// option, in any combination that plans accept. Where exp, sin or an inexact division has a say,
/// no decision of the problem is close.
Problem random_problem(std::uint64_t seed, const Recipe& recipe);

/// Its shapes and options in one line, for the report of a failure.
std::string describe(const Problem& problem);

}  // namespace cldet::test
