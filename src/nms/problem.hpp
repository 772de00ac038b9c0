#pragma once

#include <cstdint>

#include "cldet/nms.hpp"
#include "nms/rules.hpp"

namespace cldet::engine {

/// The sizes of valid inputs, and what kind they are.
struct Problem {
  std::int64_t images = 0;
  std::int64_t classes = 0;  ///< Along the scores' class axis; 1 if they have none.
  std::int64_t boxes = 0;
  std::int64_t slots = 0;  ///< K
  bool has_ids = false;

  [[nodiscard]] bool is_single_class() const { return classes <= 1 && !has_ids; }
};

inline bool is_soft(NmsMethod method) {
  return method == NmsMethod::soft_linear || method == NmsMethod::soft_gaussian;
}

inline bool is_matrix(NmsMethod method) {
  return method == NmsMethod::matrix_linear || method == NmsMethod::matrix_gaussian;
}

inline bool decays_scores(NmsMethod method) {
  return is_soft(method) || is_matrix(method);
}

inline bool adapts_threshold(const NmsOptions& options) {
  return static_cast<float>(options.eta) < 1;
}

inline std::int64_t box_values(const NmsOptions& options) {
  return options.box_format == BoxFormat::rotated ? 5 : 4;
}

inline std::int64_t class_limit(const NmsOptions& options) {
  const bool means_all = options.max_per_class == 0 && rules_of(options.rules).static_class_slots;
  return means_all ? no_limit : options.max_per_class;
}

/// Whether scores pass through the sigmoid before they are compared. Otherwise logits are compared
/// as they are, which is exact on every device.
inline bool applies_sigmoid_on_load(const NmsInputs& inputs, const NmsOptions& options) {
  return options.logits &&
         (inputs.objectness || inputs.class_thresholds || decays_scores(options.method));
}

/// Whether the image's classes never affect each other before the limit on the total.
inline bool has_independent_classes(const Problem& problem, const NmsOptions& options) {
  return problem.classes > 1 && options.class_mode == ClassMode::compare &&
         options.max_candidates == no_limit;
}

}  // namespace cldet::engine
